"""Sets the SQL graph up to find the messages that may be published."""

import pyarrow as pa

from factfold.consolidate.counting import choose_events
from factfold.store.decisions import Decisions
from factfold.store.shard import Shard

_EXCLUDED = "select distinct tenant, subject, message_key from exclusions where kind = 'message'"


def choose_messages(shard: Shard, decisions: Decisions, events: str) -> str:
    """From here on, `publishable_messages` are of these events. Returns the query of those that decide them."""
    withheld = pa.schema(dict.fromkeys(("tenant", "subject", "message_key"), pa.string())).empty_table()
    decisions.apply_to(shard, "events")
    if (requesting := shard.arrow("requesting_subjects")).num_rows:
        shard.give(requesters=requesting)
        choose_events(
            shard, decisions, f"-- materialized\nfrom {events} semi join requesters using (tenant, subject)"
        )
        withheld = shard.arrow(_EXCLUDED)
    shard.give(unpublished_messages=withheld)
    # Any event may show a sensitive value. Otherwise the messages alone decide.
    kinds = "" if shard.sealing.predicates else " where kind in ('user', 'assistant')"
    deciding = f"from {events}{kinds}"
    choose_events(shard, decisions, deciding)
    return deciding
