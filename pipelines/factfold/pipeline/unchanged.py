"""Spares a run the count, where the last one published from the very same inputs."""

from datetime import datetime

from factfold.config.settings import Config, fingerprint
from factfold.consolidate.state import counting_code
from factfold.store.decisions import Decisions
from factfold.store.manifest import Manifest
from factfold.store.warehouse import Warehouse

_PUBLISHED = ("facts", "history", "changes", "publishable_messages", "ordered_messages")


def inputs_of(config: Config, warehouse: Warehouse, decisions: Decisions, as_of: datetime) -> str | None:
    """Gives a hash of all that the newest version and the next depend on. None if there is work to do anyway."""
    newest = warehouse.store.table.latest()
    # The model that embeds may be at hand next time.
    if not newest or (config.embed_messages and _lacks_vectors(newest)):
        return None
    inputs: list[object] = [
        config.model_dump(exclude={"as_of"}),
        config.rules,
        decisions.model_dump(exclude={"secret"}),
        as_of,
        repr(newest),
        [warehouse.store.table.file_stamps(file) for file in newest.tables.values()],
    ]
    if config.embed_messages and newest.tables["messages"].rows:
        from factfold.text.embedding import model_name

        inputs.append(model_name())
    for number in warehouse.shards:
        with warehouse.open(number) as shard:
            if shard.scalar("select exists (from stale_subjects)"):
                return None
            inputs += [shard.segments, shard.setting("settled_read_id")]
            if number == 0:
                inputs += [counting_code(shard, decisions), shard.fingerprint(_PUBLISHED)]
    return fingerprint(inputs)


def _lacks_vectors(version: Manifest) -> bool:
    parts = version.tables["messages"].files
    return any(part.rows and (part.lacks_vectors or not version.embedding_model) for part in parts)


def is_unchanged(config: Config, warehouse: Warehouse, decisions: Decisions, as_of: datetime) -> bool:
    finished = warehouse.setting("finished_inputs")
    # The time settles nearly every case, and cheaply.
    is_same_time = finished is not None and finished[0] == as_of.isoformat()
    return is_same_time and finished[1] == inputs_of(config, warehouse, decisions, as_of)


def note_inputs(warehouse: Warehouse, as_of: datetime, inputs: str | None) -> None:
    with warehouse.open() as shard, shard.transaction():
        shard.save_settings(finished_inputs=inputs and [as_of.isoformat(), inputs])
