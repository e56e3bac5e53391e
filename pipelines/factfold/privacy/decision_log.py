"""Lists people's decisions: erasures, opt-outs and corrections."""

from typing import Any

from factfold.privacy.subjects import as_id
from factfold.store.decisions import Decisions
from factfold.store.sealing import Sealer
from factfold.store.store import Store

_SHOWN_KEY_LENGTH = 16


def decision_log(location: str, tenant: str, subject: str | None) -> list[dict[str, Any]]:
    """A reason is shown while its correction stands: it may hold personal data, so it goes with it."""
    store = Store(location)
    sealer = store.sealer() if store.key_id and Sealer.from_environment() else None
    decisions = Decisions.load(store)
    reasons = {
        correction.decided_at: correction.opened(sealer).reason
        for correction in decisions.corrections
        if sealer or not correction.is_sealed
    }
    wanted = decisions.all_subject_keys(as_id(tenant), as_id(subject or ""))
    # The trail names the person, who was erased under all their ids.
    wanted |= {each.alias_of for each in decisions.erasures if each.alias_of and each.subject_key in wanted}
    return [
        {**dict(entry), "subject_key": entry.subject_key[:_SHOWN_KEY_LENGTH], "reason": reasons.get(entry.at)}
        for entry in decisions.audit
        if not subject or entry.subject_key in wanted
    ]
