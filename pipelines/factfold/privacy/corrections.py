"""Pins a fact, removes one, or takes a correction back."""

import logging
from datetime import UTC, datetime
from difflib import get_close_matches
from typing import Any, Literal

import pyarrow.compute as pc

from factfold.common.names import COHORT_SUBJECT
from factfold.common.values import compared, trimmed
from factfold.errors import ConfigError, FactfoldError
from factfold.pipeline import Pipeline
from factfold.publish.rollback import rollback
from factfold.store.decisions import AuditEntry, Correction
from factfold.store.listing import published_rows

log = logging.getLogger("factfold")

Action = Literal["pin", "remove", "undo"]


def correct(
    pipeline: Pipeline,
    action: Action,
    tenant: str,
    subject: str,
    predicate: str,
    value: str | None,
    entity: str | None,
    reason: str | None,
) -> dict[str, Any]:
    """Record the decision, and publish it at the last version's time. Returns that run's summary."""
    tenant, subject, predicate = map(trimmed, (tenant, subject, predicate))
    value, entity = trimmed(value) or None, trimmed(entity) or None
    if subject in ("", COHORT_SUBJECT) or not predicate or (action == "pin" and value is None):
        raise ConfigError("Name a subject, a predicate and the value to pin, or pass --remove or --undo.")
    store, decisions, now = pipeline.store, pipeline.decisions, datetime.now(UTC)
    key = decisions.subject_keys(tenant, [subject])[subject]
    if any(erasure.subject_key == key and erasure.is_opt_out for erasure in decisions.erasures):
        raise FactfoldError(
            "The subject has opted out, so nothing is kept about them. See `factfold opt-in`."
        )
    manifest, facts = published_rows(str(store.root), None, "facts", tenant=tenant, predicate=predicate)
    is_case_sensitive = manifest.predicate(predicate).case_sensitive

    def is_named(correction: Correction, value: str | None) -> bool:
        return (
            (correction.tenant, correction.subject, correction.predicate) == (tenant, subject, predicate)
            and compared(correction.opened(store.sealer()).entity) == compared(entity)
            and (
                value is None
                or compared(correction.opened(store.sealer()).object, is_case_sensitive)
                == compared(value, is_case_sensitive)
            )
        )

    earlier = [correction for correction in decisions.corrections if is_named(correction, value)]
    if action == "undo" and not earlier:
        raise FactfoldError("There is no such correction to undo.")
    if action != "undo" and not (earlier or facts.num_rows or predicate in pipeline.config.rules):
        nearest = get_close_matches(predicate, pipeline.config.rules, n=1, cutoff=0)
        raise ConfigError(f"No rule or fact has the predicate `{predicate}`. The nearest is `{nearest[0]}`.")
    rule = pipeline.config.rules.get(predicate, pipeline.config.undeclared_rule)
    own = facts.filter(pc.field("subject") == subject)["entity"].to_pylist()
    if action != "undo" and rule.per and entity is None and None not in own:
        raise ConfigError(
            f"`{predicate}` has a ballot for each `{rule.per}`. Name the one to correct with --entity."
        )
    decisions.corrections = [correction for correction in decisions.corrections if correction not in earlier]
    if action != "undo":
        _, history = published_rows(str(store.root), None, "history", tenant=tenant, subject=subject)
        if not history.num_rows:
            log.warning("The subject has never had a fact. If the id is mistyped, repeat this with --undo.")
        correction = Correction(
            tenant=tenant,
            subject=subject,
            predicate=predicate,
            entity=entity,
            object=value,
            is_pin=action == "pin",
            reason=reason,
            decided_at=now,
        )
        if correction.is_pin and rule.values == "one":
            decisions.corrections = [
                other for other in decisions.corrections if not (other.is_pin and is_named(other, None))
            ]
        decisions.corrections.append(correction.sealed(store.sealer()))
    decisions.audit.append(
        AuditEntry(at=now, action=f"correct: {action}", subject_key=key, predicate=predicate)
    )
    decisions.save(store)
    if manifest.restored_from is None and not pipeline.is_held:
        return pipeline.finish(manifest.as_of)
    # Publishing from the evidence would undo the rollback, or break the hold, for everyone.
    kept = store.table.versions()
    # The version that was restored still has what a correction has overruled since.
    while manifest.restored_from in kept:
        manifest = store.table.manifest(manifest.restored_from)
    pipeline.published = rollback(pipeline.warehouse, decisions, manifest.version)
    return pipeline.summary()
