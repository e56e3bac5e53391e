"""The routes that write: evidence to the inbox, and people's decisions."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Header
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, StrictInt

from factfold.errors import ConfigError
from factfold.inbox.episode_log import Envelope
from factfold.privacy.forgetting import Receipt
from factfold.serve.http.access import IN_TURN, Calling
from factfold.serve.http.gate import Json

router = APIRouter(prefix="/v1", tags=["write"])

Id = str | StrictInt
Value = str | bool | int | float
RetryKey = Annotated[str | None, Header(alias="Idempotency-Key", description="Stands in for `id`.")]
# The table says `object`, and the commands say `value`.
_OBJECT = AliasChoices("object", "value")


class About(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    subject: Id
    tenant: Id | None = None


class Record(About):
    id: Id | None = Field(default=None, description="Repeat it in a retry, and the write counts once.")
    episode: Id | None = Field(default=None, description="The conversation or task.")
    time: str | None = Field(default=None, description="ISO 8601. The default is now.")

    def envelope(self, retry_key: str | None) -> Envelope:
        return {"id": retry_key if self.id is None else self.id, "episode": self.episode, "time": self.time}


class Message(Record):
    role: Literal["user", "assistant", "system", "developer", "tool"]
    content: Annotated[str, Field(pattern=r"\S")] | Annotated[list[dict[str, Any]], Field(min_length=1)]


class Event(Record):
    """Its fields stand beside `subject`, or under `fields`."""

    model_config = ConfigDict(extra="allow")

    fields: dict[str, Any] = Field(default_factory=dict)


class Statement(Record):
    predicate: str
    object: Value = Field(validation_alias=_OBJECT)
    op: Literal["assert", "retract"] = "assert"
    confidence: float | None = None
    entity: str | None = None


class Conclusion(Record):
    text: str


class Correction(About):
    predicate: str
    object: Value | None = Field(default=None, validation_alias=_OBJECT)
    action: Literal["pin", "remove", "undo"] = "pin"
    entity: str | None = None
    reason: str | None = None


class Forgetting(About):
    predicate: str | None = None
    episode: str | None = None
    value: str | None = None
    opt_out: bool = False
    dry_run: bool = Field(default=False, description="Only count what would go.")


class Kept(BaseModel):
    id: str


@router.post("/messages")
def messages(caller: Calling, body: Message, retry_key: RetryKey = None) -> Kept:
    """One turn of a conversation."""
    inbox = caller.writer(body.tenant).inbox
    return Kept(id=inbox.message(body.subject, body.role, body.content, **body.envelope(retry_key)))


@router.post("/events")
def events(caller: Calling, body: Event, retry_key: RetryKey = None) -> Kept:
    """Something that the subject did."""
    inbox, beside = caller.writer(body.tenant).inbox, body.model_extra or {}
    if twice := beside.keys() & body.fields.keys():
        raise ConfigError(f"The field {min(twice)!r} is given twice.")
    return Kept(id=inbox.event(body.subject, beside | body.fields, **body.envelope(retry_key)))


@router.post("/statements")
def statements(caller: Calling, body: Statement, retry_key: RetryKey = None) -> Kept:
    """Something that the subject said outright, or took back."""
    record_id = caller.writer(body.tenant).inbox.statement(
        body.subject,
        body.predicate,
        body.object,
        op=body.op,
        confidence=body.confidence,
        entity=body.entity,
        **body.envelope(retry_key),
    )
    return Kept(id=record_id)


@router.post("/conclusions")
def conclusions(caller: Calling, body: Conclusion, retry_key: RetryKey = None) -> Kept:
    """Something that an agent worked out, and that the subject did not say."""
    return Kept(id=caller.writer(body.tenant).conclude(body.subject, body.text, **body.envelope(retry_key)))


@router.post("/corrections", response_model=dict[str, Any], dependencies=IN_TURN)
def corrections(caller: Calling, body: Correction) -> Json:
    """Pin a fact, remove one, or undo that. It is published before the answer, unless `blocked` says why not."""
    summary = caller.writer(body.tenant).correct(
        body.subject, body.predicate, body.object, action=body.action, entity=body.entity, reason=body.reason
    )
    blocked = _for_caller(caller, summary["blocked"])
    return Json({"version": summary["version"], "published": summary["published"], "blocked": blocked})


@router.post("/forget", response_model=Receipt, dependencies=IN_TURN)
def forget(caller: Calling, body: Forgetting) -> Json:
    """Erase the subject, or one thing about them, for good. `owed` names each sink that was not reached."""
    receipt = caller.writer(body.tenant).forget(
        body.subject, **body.model_dump(exclude={"subject", "tenant"})
    )
    return Json(
        vars(receipt) | {name: _for_caller(caller, getattr(receipt, name)) for name in ("blocked", "owed")}
    )


def _for_caller(caller: Calling, reasons: list[str]) -> list[str]:
    """A reason may name another tenant's file or value."""
    return [reason if caller.grant.tenant is None else "The operator can see why." for reason in reasons]
