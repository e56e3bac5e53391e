"""The console's decisions. Each waits for the store's lock, and can be cancelled until it has that."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from threading import Lock
from typing import Literal

from cachetools import LRUCache
from fastapi import APIRouter, HTTPException
from pydantic import BaseModel

from factfold.common.values import trimmed
from factfold.config.settings import fingerprint
from factfold.errors import FactfoldError
from factfold.pipeline import Pipeline, open_pipeline
from factfold.pipeline.forget import Receipt, Request, correct, dismiss_request, forget_in
from factfold.privacy.requests import requests_to_forget
from factfold.serve.console.hiding import hider_for
from factfold.serve.http.access import IN_TURN, Caller, Calling
from factfold.serve.http.gate import Json

router = APIRouter()

# By its ticket, whether a decision began or was cancelled, whichever came first.
_FATES: LRUCache[str, str] = LRUCache(1000)
_FATES_LOCK = Lock()


class Decision(BaseModel, extra="forbid"):
    # The page makes it up, and cancels the decision by it.
    ticket: str


class Correction(Decision):
    subject: str
    predicate: str
    action: Literal["pin", "remove", "undo"]
    object: str | None = None
    entity: str | None = None
    reason: str | None = None
    replaces: str | None = None


class Erasure(Decision):
    subject: str
    fact_id: str | None = None
    predicate: str | None = None
    entity: str | None = None
    value: str | None = None
    opt_out: bool = False
    reveal: bool = False
    # The `digest` of the preview that was confirmed.
    previewed: str | None = None

    def request(self, tenant: str) -> Request:
        named = self.predicate, None, self.opt_out, self.value, self.entity, self.fact_id
        return Request([self.subject], tenant, *named, is_one_row=self.value is not None)


class Dismissal(Decision):
    request_id: str


@router.post("/cancel")
async def cancel(caller: Calling, body: Decision) -> Json:
    """Whether the decision was stopped. One that has begun is carried out."""
    caller.writer()
    return Json(_fate(body.ticket, "cancelled") == "cancelled")


@router.post("/correct", dependencies=IN_TURN)
def correct_fact(caller: Calling, body: Correction) -> Json:
    with _deciding(caller, body) as pipeline:
        named = caller.tenant, body.subject, body.predicate, body.object, body.entity
        summary = correct(pipeline, body.action, *named, body.reason, replaces=body.replaces)
    return Json({"owed": caller.may_see(summary["blocked"])})


@router.post("/preview", dependencies=IN_TURN)
def preview(caller: Calling, body: Erasure) -> Json:
    with _deciding(caller, body, is_preview=True) as pipeline:
        receipt = forget_in(pipeline, body.request(caller.tenant), confirmed=False)
    hider = hider_for(caller, body.subject, body.reveal)
    for fact in receipt.listed_facts:
        hider.learn(fact["predicate"], [fact])
    listed = {
        name: [*map(hider.row, getattr(receipt, name))] for name in ("listed_facts", "listed_sentences")
    }
    return Json(asdict(receipt) | listed | {"digest": _digest(receipt)})


@router.post("/erase", dependencies=IN_TURN)
def erase(caller: Calling, body: Erasure) -> Json:
    request = body.request(caller.tenant)
    with _deciding(caller, body, is_erasure=True) as pipeline:
        # All that a whole person has is meant, also what came after the preview.
        if (
            request.scope != "subject"
            and _digest(forget_in(pipeline, request, confirmed=False)) != body.previewed
        ):
            raise FactfoldError(
                "Nothing was erased: the evidence has changed since the preview. Start again."
            )
        receipt = forget_in(pipeline, request, confirmed=True)
    return Json({"owed": caller.may_see([*receipt.blocked, *receipt.owed])})


@router.post("/dismiss", dependencies=IN_TURN)
def dismiss(caller: Calling, body: Dismissal) -> Json:
    caller.writer()
    if trimmed(body.request_id) not in {
        each["id"] for each in requests_to_forget(caller.service.folder, caller.tenant)
    }:
        raise FactfoldError("This tenant has no such request.")
    with _deciding(caller, body) as pipeline:
        summary = dismiss_request(pipeline, body.request_id)
        is_held = pipeline.is_held
    return Json({"owed": caller.may_see(summary["blocked"]), "is_held": is_held})


@contextmanager
def _deciding(
    caller: Caller, decision: Decision, *, is_preview: bool = False, is_erasure: bool = False
) -> Iterator[Pipeline]:
    caller.writer()
    with open_pipeline(
        caller.service.current_config(), create=False, is_preview=is_preview, is_erasure=is_erasure
    ) as pipeline:
        if _fate(decision.ticket, "begun") == "cancelled":
            raise HTTPException(409, "The decision was cancelled, and nothing has changed.")
        yield pipeline


def _fate(ticket: str, wanted: str) -> str:
    with _FATES_LOCK:
        return _FATES.setdefault(ticket, wanted)


def _digest(receipt: Receipt) -> str:
    return fingerprint([receipt.listed_facts, receipt.listed_sentences])
