"""One person, several ids: finds whose each id is, and keeps rows and erasures in step with that."""

from factfold.ingest.people.step import cover_other_ids, follow_people

__all__ = ["cover_other_ids", "follow_people"]
