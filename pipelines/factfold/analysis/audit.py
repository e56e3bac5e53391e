"""What a person should review in a version: doubtful facts, protected inferences, and how groups differ."""

from collections.abc import Collection
from difflib import get_close_matches
from typing import Any

import pyarrow as pa

from factfold.engine.graph import session
from factfold.errors import ConfigError
from factfold.privacy.requests import requests_to_forget
from factfold.store.listing import published_rows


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
        requests = requests_to_forget(location, tenant, manifest.as_of)
        report["findings"] = graph.rows("findings", protected=list(protected)) + requests
        report |= {"group_by": group_by, "groups": [], "hidden_groups": 0}
        if group_by is not None:
            _require_facts(facts, group_by)
            exact = [name for name, info in manifest.predicates.items() if info.case_sensitive]
            graph.bind(case_sensitive=exact, group_by=group_by, min_group=min_group)
            report["groups"] = graph.rows("group_rates")
            report["hidden_groups"] = graph.scalar("select count(*) from group_sizes where not is_shown")
    return report


def _require_facts(facts: pa.Table, predicate: str) -> None:
    predicates = facts["predicate"].unique().to_pylist()
    if predicate not in predicates:
        nearest = (f" The nearest is `{name}`." for name in get_close_matches(predicate, predicates, 1, 0))
        raise ConfigError(f"No fact of this tenant has the predicate `{predicate}`.{''.join(nearest)}")
