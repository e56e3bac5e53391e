"""What erasures need to know of people's ids. It is kept with the decisions, and names no one."""

from pydantic import BaseModel


class ErasedLink(BaseModel, frozen=True):
    """An erased record said that this alias is this subject's. Each key is a `keyed_name`."""

    alias_key: str
    subject_key: str
    # Finds the alias in a file's name.
    name_key: str


class Links(BaseModel):
    erased: list[ErasedLink] = []
    # By source: each `fields.subject` that it has had, the present one last. None is the format's own.
    subject_fields: dict[str, list[str | None]] = {}
    # The sources whose new subjects may include someone who was forgotten under an earlier id.
    unmatched_sources: list[str] = []
