"""The routes that read. Each answers as the reader's call, or the command, of the same name."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field, StrictInt

from factfold.analysis.explain import explanation
from factfold.common.values import compared
from factfold.privacy import export as exporting
from factfold.reader.records import Fact, Hit, Interval, ScoredFact
from factfold.reader.selection import Filters
from factfold.serve.http.access import IN_TURN, Calling
from factfold.serve.http.gate import Json

router = APIRouter(prefix="/v1", tags=["read"])

Subject = Annotated[str, Query(min_length=1, description="Whose, as the logs name them.")]
Words = Annotated[str, Field(description="What to look for, in plain words.")]
Limit = Annotated[int, Field(ge=1, le=1000)]
Time = Annotated[str | None, Field(description="An ISO 8601 date or time.")]
Entity = Annotated[str | None, Field(description="Only this context, or this thing of the subject's.")]
Share = Annotated[float | None, Field(ge=0, le=1)]


class Asked(BaseModel):
    """The arguments of a route, in its query or its body."""

    model_config = ConfigDict(extra="forbid")

    subject: Annotated[str, Field(min_length=1)] | StrictInt
    tenant: str | StrictInt | None = None


class Filtered(Asked):
    status: Literal["active", "contested", "stale", "all"] = "active"
    min_confidence: Share = None
    min_calibrated_confidence: Share = None
    as_of: Time = None

    @property
    def filters(self) -> Filters:
        return {
            "status": None if self.status == "all" else self.status,
            "min_confidence": self.min_confidence,
            "min_calibrated_confidence": self.min_calibrated_confidence,
            "as_of": self.as_of,
        }


class FactsAsked(Filtered):
    predicate: str | None = None
    entity: Entity = None


class ContextAsked(Filtered):
    query: Words | None = ""
    max_chars: int = 2000


class SearchAsked(Filtered):
    query: Words
    limit: Limit = 5


class RecallAsked(Asked):
    query: Words
    limit: Limit = 10
    since: Time = None
    until: Time = None


class Context(BaseModel):
    subject: str
    context: str


@router.get("/facts", response_model=list[Fact])
def facts(caller: Calling, asked: Annotated[FactsAsked, Query()]) -> Json:
    """The facts about the subject and their entities."""
    found = caller.reader.facts(asked.subject, asked.predicate, **asked.filters)
    entity = asked.entity
    return Json([fact for fact in found if entity is None or compared(fact.entity) == compared(entity)])


@router.get("/history", response_model=list[Interval])
def history(
    caller: Calling, subject: Subject, predicate: str | None = None, at: Time = None, entity: Entity = None
) -> Json:
    """When each fact held. With `at`, those that held then."""
    return Json(caller.reader.history(subject, predicate, at, entity=entity))


@router.post("/context", response_model=Context)
def context(caller: Calling, asked: ContextAsked) -> Json:
    """The block for a system prompt. In a body, the user's words stay out of URLs and proxies' logs."""
    reader = caller.also_naming(asked.tenant).reader
    block = reader.context(asked.subject, asked.query, max_chars=asked.max_chars, **asked.filters)
    return Json({"subject": str(asked.subject), "context": block})


@router.post("/search", response_model=list[ScoredFact])
def search(caller: Calling, asked: SearchAsked) -> Json:
    """The subject's facts that best match the query."""
    reader = caller.also_naming(asked.tenant).reader
    return Json(reader.search(asked.subject, asked.query, asked.limit, **asked.filters))


@router.post("/recall", response_model=list[Hit])
def recall(caller: Calling, asked: RecallAsked) -> Json:
    """Messages from the subject's conversations, best first."""
    reader = caller.also_naming(asked.tenant).reader
    return Json(reader.recall(asked.subject, asked.query, asked.limit, since=asked.since, until=asked.until))


@router.get("/context", response_model=Context)
def context_by_query(caller: Calling, asked: Annotated[ContextAsked, Query()]) -> Json:
    """As the POST."""
    return context(caller, asked)


@router.get("/search", response_model=list[ScoredFact])
def search_by_query(caller: Calling, asked: Annotated[SearchAsked, Query()]) -> Json:
    """As the POST."""
    return search(caller, asked)


@router.get("/recall", response_model=list[Hit])
def recall_by_query(caller: Calling, asked: Annotated[RecallAsked, Query()]) -> Json:
    """As the POST."""
    return recall(caller, asked)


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
