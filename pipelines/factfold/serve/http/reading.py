"""The routes that read. Each answers as the reader's call, or the command, of the same name."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query
from pydantic import BaseModel

from factfold.analysis.explain import explanation
from factfold.common.values import compared
from factfold.privacy import export as exporting
from factfold.reader.records import Fact, Hit, Interval, ScoredFact
from factfold.reader.selection import Filters
from factfold.serve.http.access import IN_TURN, Calling
from factfold.serve.http.gate import Json

router = APIRouter(prefix="/v1", tags=["read"])

Subject = Annotated[str, Query(min_length=1, description="Whose, as the logs name them.")]
Words = Annotated[str, Query(description="What to look for, in plain words.")]
Limit = Annotated[int, Query(ge=1, le=1000)]
Time = Annotated[str | None, Query(description="An ISO 8601 date or time.")]
Entity = Annotated[str | None, Query(description="Only this context, or this thing of the subject's.")]
Share = Annotated[float | None, Query(ge=0, le=1)]


class Context(BaseModel):
    subject: str
    context: str


async def _filters(
    status: Literal["active", "contested", "stale", "all"] = "active",
    min_confidence: Share = None,
    min_calibrated_confidence: Share = None,
    as_of: Time = None,
) -> Filters:
    return {
        "status": None if status == "all" else status,
        "min_confidence": min_confidence,
        "min_calibrated_confidence": min_calibrated_confidence,
        "as_of": as_of,
    }


Filtered = Annotated[Filters, Depends(_filters)]


@router.get("/facts", response_model=list[Fact])
def facts(
    caller: Calling, subject: Subject, filters: Filtered, predicate: str | None = None, entity: Entity = None
) -> Json:
    """The facts about the subject and their entities."""
    found = caller.reader.facts(subject, predicate, **filters)
    return Json([fact for fact in found if entity is None or compared(fact.entity) == compared(entity)])


@router.get("/history", response_model=list[Interval])
def history(
    caller: Calling, subject: Subject, predicate: str | None = None, at: Time = None, entity: Entity = None
) -> Json:
    """When each fact held. With `at`, those that held then."""
    return Json(caller.reader.history(subject, predicate, at, entity=entity))


@router.get("/context", response_model=Context)
def context(
    caller: Calling, subject: Subject, filters: Filtered, query: Words = "", max_chars: int = 2000
) -> Json:
    """The block for a system prompt."""
    block = caller.reader.context(subject, query, max_chars=max_chars, **filters)
    return Json({"subject": subject, "context": block})


@router.get("/search", response_model=list[ScoredFact])
def search(caller: Calling, subject: Subject, query: Words, filters: Filtered, limit: Limit = 5) -> Json:
    """The subject's facts that best match the query."""
    return Json(caller.reader.search(subject, query, limit, **filters))


@router.get("/recall", response_model=list[Hit])
def recall(
    caller: Calling, subject: Subject, query: Words, limit: Limit = 10, since: Time = None, until: Time = None
) -> Json:
    """Messages from the subject's conversations, best first."""
    return Json(caller.reader.recall(subject, query, limit, since=since, until=until))


@router.get("/explain", response_model=dict[str, Any], dependencies=IN_TURN)
def explain(
    caller: Calling,
    subject: Subject,
    predicate: str,
    version: Annotated[int | None, Query(ge=1)] = None,
    entity: Entity = None,
) -> Json:
    """A ballot, its episodes, and why it does or does not give a fact. It waits for a run to end."""
    is_alone = caller.grant.tenant is not None
    found = explanation.explain(
        caller.service.folder,
        caller.tenant,
        subject,
        predicate,
        version,
        names_other_tenants=not is_alone,
        entity=entity,
    )
    return Json(found)


@router.get("/export", response_model=dict[str, Any], dependencies=IN_TURN)
def export(caller: Calling, subject: Subject) -> Json:
    """Everything that the store holds about the subject. The trail of decisions notes it."""
    return Json(exporting.export(caller.service.folder, caller.tenant, subject, is_audited=True))
