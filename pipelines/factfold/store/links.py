"""What erasures need to know of people's ids. It is kept with the decisions, and names no one."""

from pydantic import BaseModel, field_serializer


class ErasedLink(BaseModel, frozen=True):
    """An erased record said that this alias is this subject's. Each key is a `keyed_name`."""

    alias_key: str
    subject_key: str
    # Finds the alias in a file's name.
    name_key: str


class SubjectField(BaseModel):
    """A time in which a source took its subjects from one field."""

    # None is the format's own.
    path: str | None
    # What `derive` makes the field from.
    expression: str | None = None
    # How many erasures had been made before. The later ones name people by this field's ids.
    since: int
    # The subject keys of earlier erasures that have followed the change to this field, or need not.
    followed: set[str] = set()
    # Those whose person may be back under a new id.
    at_risk: set[str] = set()

    @property
    def origin(self) -> tuple[str | None, str | None]:
        return self.path, self.expression

    def settle(self, keys: set[str]) -> None:
        self.followed |= keys
        self.at_risk = self.at_risk - keys

    @field_serializer("followed", "at_risk")
    def _in_order(self, keys: set[str]) -> list[str]:
        return sorted(keys)


class Links(BaseModel):
    erased: list[ErasedLink] = []
    # By source, the present one last.
    subject_fields: dict[str, list[SubjectField]] = {}

    @property
    def unmatched_sources(self) -> list[str]:
        """The sources whose new subjects may include someone who was forgotten under an earlier id."""
        return [source for source, fields in self.subject_fields.items() if fields[-1].at_risk]

    def accept(self) -> None:
        for *_, present in self.subject_fields.values():
            present.settle(present.at_risk)
