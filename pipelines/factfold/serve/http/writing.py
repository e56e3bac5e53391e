"""The routes that write: evidence to the inbox, and people's decisions."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Header, HTTPException
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, StrictFloat, StrictInt

from factfold.errors import ConfigError, NotVisibleError
from factfold.inbox.episode_log import Envelope
from factfold.pipeline.forget import Receipt
from factfold.serve.http.access import IN_TURN, Caller, Calling
from factfold.serve.http.gate import Json
from factfold.serve.memory_writer import MemoryWriter

router = APIRouter(prefix="/v1", tags=["write"])

Id = str | StrictInt
Value = str | bool | int | float
Objects = Annotated[list[dict[str, Any]], Field(min_length=1)]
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
    time: str | StrictFloat | None = Field(
        default=None, description="ISO 8601 or Unix time. The default is now."
    )
    wait: bool = Field(
        default=False, description="Answer once readers see the write, or say why they do not."
    )

    def envelope(self, retry_key: str | None) -> Envelope:
        record_id = retry_key if self.id is None else self.id
        return {"id": record_id, "episode": self.episode, "time": self.time, "wait": self.wait}


class Message(Record):
    role: Literal["user", "assistant", "system", "developer", "tool"] | None = None
    content: Annotated[str, Field(pattern=r"\S")] | Objects | None = None
    messages: Objects | None = Field(default=None, description="As OpenAI's or Anthropic's SDK gives them.")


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
    text: str | None = None
    key: str | None = Field(default=None, description="A later conclusion under this key replaces this one.")
    replaces: str | None = Field(
        default=None, description="The key, id, `fact_id` or text of an earlier one."
    )
    withdraw: str | None = Field(
        default=None, description="In place of `text`: the one to end, named likewise."
    )


class Correction(About):
    predicate: str
    object: Value | None = Field(default=None, validation_alias=_OBJECT)
    action: Literal["pin", "remove", "undo"] = "pin"
    entity: str | None = None
    reason: str | None = None
    replaces: str | None = Field(default=None, description="The value that a pin takes the place of.")


class Forgetting(About):
    fact_id: str | None = None
    predicate: str | None = None
    entity: str | None = None
    episode: str | None = None
    value: str | None = None
    opt_out: bool = False
    dry_run: bool = Field(default=False, description="Only list what would go.")


class Kept(BaseModel):
    id: str
    visible: bool | None = Field(default=None, description="With `wait`: whether readers see the write.")
    reason: str | None = Field(default=None, description="Why they do not. The status is then 202.")


@router.post("/messages", response_model=Kept)
async def messages(caller: Calling, body: Message, retry_key: RetryKey = None) -> Json:
    """One message, or a whole turn with its tool calls and their results."""

    def write(writer: MemoryWriter, envelope: Envelope) -> str:
        if body.messages is not None and body.role is None and body.content is None:
            return writer.inbox.messages(body.subject, body.messages, **envelope)
        if body.messages is None and body.role is not None and body.content is not None:
            return writer.inbox.message(body.subject, body.role, body.content, **envelope)
        raise HTTPException(422, "Give either `messages`, or `role` and `content`.")

    return await _kept(caller, body, retry_key, write)


@router.post("/events", response_model=Kept)
async def events(caller: Calling, body: Event, retry_key: RetryKey = None) -> Json:
    """Something that the subject did."""

    def write(writer: MemoryWriter, envelope: Envelope) -> str:
        beside = body.model_extra or {}
        if twice := beside.keys() & body.fields.keys():
            raise ConfigError(f"The field {min(twice)!r} is given twice.")
        return writer.inbox.event(body.subject, beside | body.fields, **envelope)

    return await _kept(caller, body, retry_key, write)


@router.post("/statements", response_model=Kept)
async def statements(caller: Calling, body: Statement, retry_key: RetryKey = None) -> Json:
    """Something that the subject said outright, or took back."""

    def write(writer: MemoryWriter, envelope: Envelope) -> str:
        options = body.model_dump(include={"op", "confidence", "entity"})
        return writer.inbox.statement(body.subject, body.predicate, body.object, **options, **envelope)

    return await _kept(caller, body, retry_key, write)


@router.post("/conclusions", response_model=Kept)
async def conclusions(caller: Calling, body: Conclusion, retry_key: RetryKey = None) -> Json:
    """Something that an agent worked out, and that the subject did not say; or the end of such a thing."""

    def write(writer: MemoryWriter, envelope: Envelope) -> str:
        if body.text is not None and body.withdraw is None:
            return writer.conclude(body.subject, body.text, key=body.key, replaces=body.replaces, **envelope)
        if body.withdraw is not None and (body.text, body.key, body.replaces) == (None, None, None):
            return writer.withdraw(body.subject, body.withdraw, **envelope)
        raise HTTPException(422, "Give either `text`, perhaps with `key` or `replaces`, or else `withdraw`.")

    return await _kept(caller, body, retry_key, write)


async def _kept(
    caller: Caller, body: Record, retry_key: str | None, write: Callable[[MemoryWriter, Envelope], str]
) -> Json:
    def work() -> str:
        return write(caller.writer(body.tenant), body.envelope(retry_key))

    # A write that waits must not take one of the readers' threads.
    threads = CapacityLimiter(1) if body.wait else None
    try:
        record_id = await to_thread.run_sync(work, limiter=threads)
    except NotVisibleError as error:
        (reason,) = caller.may_see([error.reason])
        return Json({"id": error.record_id, "visible": False, "reason": reason}, 202)
    return Json({"id": record_id} | ({"visible": True} if body.wait else {}))


@router.post("/corrections", response_model=dict[str, Any], dependencies=IN_TURN)
def corrections(caller: Calling, body: Correction) -> Json:
    """Pin a fact, remove one, or undo that. It is published before the answer, unless `blocked` says why not."""
    options = body.model_dump(include={"action", "entity", "reason", "replaces"})
    summary = caller.writer(body.tenant).correct(body.subject, body.predicate, body.object, **options)
    blocked = caller.may_see(summary["blocked"])
    return Json({"version": summary["version"], "published": summary["published"], "blocked": blocked})


@router.post("/forget", response_model=Receipt, dependencies=IN_TURN)
def forget(caller: Calling, body: Forgetting) -> Json:
    """Erase the subject, or one thing about them, for good. `owed` names each sink that was not reached."""
    receipt = caller.writer(body.tenant).forget(
        body.subject, **body.model_dump(exclude={"subject", "tenant"})
    )
    return Json(
        vars(receipt) | {name: caller.may_see(getattr(receipt, name)) for name in ("blocked", "owed")}
    )
