"""`vocabulary`, `llm` and `mask`: how messages become statements."""

import json
import re
from typing import Any, Literal

from pydantic import Field, field_validator

from factfold.config.phrasing import wordings
from factfold.config.section import Section, TextList


class Term(Section):
    """A predicate that extractors may state. Its `phrasings` assert, and its `endings` retract."""

    phrasings: TextList = ()
    endings: TextList = ()
    sentence: str | None = None
    values: Literal["one", "many"] = "many"
    decay_rate: float | None = Field(default=None, ge=0)
    opposite: str | None = None
    # A value replaces an earlier one that differs only after this word.
    varies_after: str | None = None
    # It replaces none if one of these words comes before that: two prohibitions do not rule each other out.
    varies_unless: TextList = ()
    core: bool = False

    @field_validator("phrasings", "endings")
    @classmethod
    def _check_phrasings(cls, phrasings: tuple[str, ...]) -> tuple[str, ...]:
        for phrasing in phrasings:
            wordings(phrasing)
        return phrasings

    @field_validator("sentence")
    @classmethod
    def _check_sentence(cls, sentence: str) -> str:
        if "{object}" not in sentence or re.search(r"[{}]", re.sub(r"\{(subject|object)\}", "", sentence)):
            raise ValueError("needs {object}, may have {subject}, and can have no other braces")
        return sentence


class Llm(Section):
    """The key is never here: it comes from OPENAI_API_KEY."""

    base_url: str | None = Field(default=None, pattern=r"^https?://\S+$")
    model: str | None = None
    allow_new_predicates: bool = False
    allow_owed_calls: bool = False
    max_calls: int = Field(default=1000, ge=0)
    concurrency: int = Field(default=4, ge=1, le=256)
    retries: int = Field(default=3, ge=0, le=20)
    timeout_seconds: float = Field(default=60, gt=0, le=86_400)
    max_reply_tokens: int = Field(default=2000, ge=1)
    reply_limit_field: Literal["max_completion_tokens", "max_tokens"] = "max_completion_tokens"
    token_budget: int | None = Field(default=None, ge=0)
    temperature: float | None = Field(default=None, ge=0, le=2)
    instructions: str | None = None
    extra_body: dict[str, Any] = {}
    # Part of the cache's key, so that a new one asks about all stored text again.
    revision: str | None = None

    @field_validator("extra_body")
    @classmethod
    def _read_extra_body(cls, fields: dict[str, Any]) -> Any:
        if taken := sorted({"model", "messages", "stream"} & fields.keys()):
            raise ValueError(f"cannot set `{taken[0]}`")
        return _typed(fields)


def _typed(value: Any) -> Any:
    """The file is loaded as plain text, and an endpoint tells `false` from "false"."""
    if isinstance(value, dict):
        return {key: _typed(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [*map(_typed, value)]
    try:
        return json.loads(value, parse_constant=str) if isinstance(value, str) else value
    except ValueError:
        return value


class Mask(Section):
    """Card numbers, IBANs, social security numbers, secrets and keys are always masked."""

    emails: bool = False
    phones: bool = False
