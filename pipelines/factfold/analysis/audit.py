"""What a person should review in a version: doubtful facts, protected inferences, and how groups differ."""

import logging
from collections.abc import Collection
from difflib import get_close_matches
from typing import Any

import pyarrow as pa

from factfold.engine.graph import session
from factfold.errors import ConfigError
from factfold.privacy.requests import requests_to_forget
from factfold.store.listing import published_rows

log = logging.getLogger("factfold")


def audit(
    location: str,
    tenant: str,
    version: int | None,
    protected: Collection[str] | None,
    group_by: str | None,
    min_group: int,
) -> dict[str, Any]:
    """Without `protected`, the predicates that were so marked when the version was published."""
    manifest, facts = published_rows(location, version, "facts", tenant=tenant)
    if protected is None:
        protected = [name for name, info in manifest.predicates.items() if info.protected]
    report = {"version": manifest.version, "as_of": manifest.as_of, "tenant": tenant}
    with session() as graph:
        graph.give(checked_facts=facts)
        requests = _request_findings(location, tenant)
        report["findings"] = graph.rows("findings", protected=list(protected)) + requests
        report |= {"group_by": group_by, "groups": [], "hidden_groups": 0}
        if group_by is not None:
            _require_facts(facts, group_by)
            exact = [name for name, info in manifest.predicates.items() if info.case_sensitive]
            graph.bind(case_sensitive=exact, group_by=group_by, min_group=min_group)
            report["groups"] = graph.rows("group_rates")
            report["hidden_groups"] = graph.scalar("select count(*) from group_sizes where not is_shown")
    return report


def _request_findings(location: str, tenant: str) -> list[dict[str, Any]]:
    """The requests to forget whose words are not erased yet. A copy of the versions alone has none."""
    try:
        requests = [] if "://" in location else requests_to_forget(location, tenant)
    except ConfigError as error:
        log.warning("Requests to forget are not listed. %s", error)
        requests = []
    return [
        {
            "finding": "asked to forget",
            "fact_id": None,
            "subject": request["subject"],
            "entity": None,
            "predicate": request["predicate"],
            "object": request["object"],
            "basis": "stated",
            "status": "withheld",
            **dict.fromkeys(("confidence", "evidence_count", "total_count")),
            "last_supported_at": request["asked_at"],
        }
        for request in requests
        if request["status"] in ("waiting", "honoured")
    ]


def _require_facts(facts: pa.Table, predicate: str) -> None:
    predicates = facts["predicate"].unique().to_pylist()
    if predicate not in predicates:
        nearest = (f" The nearest is `{name}`." for name in get_close_matches(predicate, predicates, 1, 0))
        raise ConfigError(f"No fact of this tenant has the predicate `{predicate}`.{''.join(nearest)}")
