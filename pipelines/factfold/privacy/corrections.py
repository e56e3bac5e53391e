"""Records that a fact is pinned or removed, or that a correction is taken back."""

import logging
from datetime import UTC, datetime
from difflib import get_close_matches
from typing import Literal

import pyarrow.compute as pc

from factfold.common.names import COHORT_SUBJECT
from factfold.common.values import compared, trimmed
from factfold.config.settings import Config
from factfold.errors import ConfigError, FactfoldError
from factfold.privacy.subjects import as_id
from factfold.store.decisions import AuditEntry, Correction, Decisions
from factfold.store.listing import published_rows
from factfold.store.people import persons
from factfold.store.warehouse import Warehouse

log = logging.getLogger("factfold")

Action = Literal["pin", "remove", "undo"]


def record_correction(
    config: Config,
    warehouse: Warehouse,
    decisions: Decisions,
    action: Action,
    tenant: str,
    subject: str,
    predicate: str,
    value: str | None,
    entity: str | None,
    reason: str | None,
    replaces: str | None,
) -> None:
    """Save the decision. A pin that `replaces` another value also removes that one."""
    tenant, subject, predicate = as_id(tenant), as_id(subject), trimmed(predicate)
    subject = persons(warehouse, tenant, [subject])[subject]
    replaces = trimmed(replaces) or None
    if replaces and action != "pin":
        raise ConfigError("Only a value that is pinned can replace another.")
    value, entity = trimmed(value) or None, trimmed(entity) or None
    if subject in ("", COHORT_SUBJECT) or not predicate or (action == "pin" and value is None):
        raise ConfigError("Name a subject, a predicate and the value to pin, or pass --remove or --undo.")
    store, now = warehouse.store, datetime.now(UTC)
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
    if action != "undo" and not (earlier or facts.num_rows or predicate in config.rules):
        nearest = get_close_matches(predicate, config.rules, n=1, cutoff=0)
        raise ConfigError(f"No rule or fact has the predicate `{predicate}`. The nearest is `{nearest[0]}`.")
    rule = config.rules.get(predicate, config.undeclared_rule)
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
        elif replaces and not is_named(correction, replaces):
            removal = correction.model_copy(update={"object": replaces, "is_pin": False})
            decisions.corrections = [
                other for other in decisions.corrections if not is_named(other, replaces)
            ]
            decisions.corrections.append(removal.sealed(store.sealer()))
        decisions.corrections.append(correction.sealed(store.sealer()))
    decisions.audit.append(
        AuditEntry(at=now, action=f"correct: {action}", subject_key=key, predicate=predicate)
    )
    decisions.save(store)
