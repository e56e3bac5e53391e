"""What privacy asks of every command that opens a store."""

from factfold.config.settings import Config
from factfold.ingest.people import follow_people
from factfold.privacy.erasure import erase_from_warehouse, finish_erasures
from factfold.privacy.inbox import clear_inbox, protect_inbox
from factfold.privacy.rekey import finish_rekey
from factfold.privacy.sensitive import seal_the_past
from factfold.privacy.upgrade import finish_upgrade
from factfold.store.intake import Intake
from factfold.store.warehouse import Warehouse


def keep_up(config: Config, warehouse: Warehouse, intake: Intake) -> None:
    """Seal what has become sensitive, and finish what was killed halfway or what a restored backup lacks."""
    finish_upgrade(config, warehouse, intake.decisions)
    protect_inbox(config, warehouse.store)
    finish_rekey(warehouse, intake.decisions)
    seal_the_past(warehouse, intake.decisions, config.sensitive_predicates)
    _repeat_missed_erasures(warehouse, intake)
    finish_erasures(warehouse, intake)
    clear_inbox(config, warehouse, intake.decisions)


def follow_links(config: Config, warehouse: Warehouse, intake: Intake) -> None:
    """Put each row under its person, and erase the ids that are newly linked to someone forgotten."""
    follow_people(config, warehouse, intake)
    finish_erasures(warehouse, intake)
    clear_inbox(config, warehouse, intake.decisions)


def _repeat_missed_erasures(warehouse: Warehouse, intake: Intake) -> None:
    """The warehouse alone may be a backup from before some of them."""
    decisions = intake.decisions
    met = warehouse.setting("erased")
    if met is None or met > len(decisions.erasures):
        with warehouse.open() as shard, shard.transaction():
            shard.save_settings(erased=len(decisions.erasures))
    elif met < len(decisions.erasures) and all(erasure.is_done for erasure in decisions.erasures):
        erase_from_warehouse(warehouse, intake)
