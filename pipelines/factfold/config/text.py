"""`vocabulary`, `llm` and `mask`: how messages become statements."""

from typing import Literal

from pydantic import Field

from factfold.config.section import Section, TextList


class Term(Section):
    """A predicate that extractors may state."""

    phrasings: TextList = ()
    sentence: str | None = None
    values: Literal["one", "many"] = "many"
    decay_rate: float | None = Field(default=None, ge=0)
    opposite: str | None = None
    core: bool = False


class Llm(Section):
    base_url: str | None = None
    model: str | None = None
    allow_owed_calls: bool = False


class Mask(Section):
    """Card numbers, secrets and keys are always masked."""

    emails: bool = False
    phones: bool = False
