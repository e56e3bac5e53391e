"""Brings each sink to the newest version, and remembers every place that holds a copy.

A sink is compared with the whole table, and never fed from `changes`. So decay, a rollback, an erasure and
an outage are all one case.
"""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from factfold.common.quoting import Quoting
from factfold.common.warnings import REMEDIES, warn
from factfold.config.serving import Sink
from factfold.config.settings import Config, fingerprint
from factfold.errors import FactfoldError
from factfold.publish.sinks.addresses import address_of, without_secrets
from factfold.publish.sinks.transfer import Transfer
from factfold.store.backup import check_not_overtaken, earlier_backups
from factfold.store.manifest import Manifest
from factfold.store.status import read_status, status_lock, write_status
from factfold.store.store import Store

if TYPE_CHECKING:
    import pyarrow as pa


class _Place(BaseModel):
    """What the store knows of an address that a sink has, or had."""

    name: str
    # Whether anything may have been written there.
    has_copy: bool = False
    # The file or folder that holds the copy, if it is on this machine.
    path: Path | None = None
    version: int | None = None
    # A hash of what it holds. None while that is not known.
    holds: str | None = None
    error: str | None = None
    may_take_over: bool = False


def deliver(config: Config, store: Store, *, even_if_current: bool = False) -> list[str]:
    """Says why each sink that is still behind could not be fed. It needs no lock on the store."""
    if not config.sinks or store.table.latest() is None:
        return []
    # The table is read under this lock, so that a slow delivery cannot bring back what `forget` took out.
    with status_lock(store, "sinks"):
        manifest, places = store.table.manifest(), _places(config, store)
        behind = [
            (sink, place)
            for sink in config.sinks.values()
            if (place := places[address_of(sink)]).holds != _content(sink, manifest) or even_if_current
        ]
        if not behind:
            return []
        newest, save = _newest(store), partial(_save, store, places)
        failures = [_feed(store, sink, place, newest, save, even_if_current) for sink, place in behind]
    return [*filter(None, failures)]


def sink_states(config: Config, store: Store) -> list[dict[str, Any]]:
    """Gives a row for each sink, and for each copy that a sink has left behind."""
    manifest, sinks = store.table.latest(), {address_of(sink): sink for sink in config.sinks.values()}
    states = []
    for address, place in _places(config, store).items():
        if sink := sinks.get(address):
            state = "current" if manifest and place.holds == _content(sink, manifest) else "behind"
        else:
            state = "moved" if place.name in config.sinks else "departed"
        known = {"version": place.version, "error": place.error, "address": address}
        states.append({"sink": place.name, "type": sink and sink.type, "state": state, **known})
    return states


def departed(config: Config, store: Store) -> list[str]:
    """Names each copy that the configuration no longer leads to, and that an erasure so cannot reach."""
    causes = {
        "departed": "The sink `{sink}` has left the configuration, and its copy lies at {address}. Put it back, or",
        "moved": "The sink `{sink}` has left a copy at its earlier address, {address}. To finish,",
    }
    return [
        f"{causes[each['state']].format_map(each)} delete that copy and run `factfold sinks --release {each['sink']}`."
        for each in sink_states(config, store)
        if each["state"] in causes
    ] + [
        f"A backup lies at an earlier `backup_to`, {address}. Delete it."
        for address in earlier_backups(store)
    ]


def release(config: Config, store: Store, name: str) -> None:
    """Stops answering for the copies that this sink has left behind."""
    with status_lock(store, "sinks"):
        places, current = _places(config, store), {*map(address_of, config.sinks.values())}
        if name not in config.sinks and all(place.name != name for place in places.values()):
            raise FactfoldError(f"`{name}` is not a sink, and has left no copy behind.")
        _save(store, {key: place for key, place in places.items() if key in current or place.name != name})


def allow_taking_over(config: Config, store: Store) -> None:
    """Lets the next delivery to each sink replace another store's facts."""
    with status_lock(store, "sinks"):
        places = _places(config, store)
        for sink in config.sinks.values():
            places[address_of(sink)].may_take_over, places[address_of(sink)].holds = True, None
        _save(store, places)


def _feed(
    store: Store,
    sink: Sink,
    place: _Place,
    newest: tuple[Manifest, "pa.Table"],
    save: Callable[[], None],
    must_compare: bool,
) -> str | None:
    """Gives the reason, if the sink is still behind."""

    def note_copy() -> None:
        # A kill or a failure halfway leaves a copy, at no version.
        place.has_copy, place.holds, place.may_take_over = True, None, False
        save()

    manifest, facts = newest
    transfer = Transfer(
        store.table,
        manifest,
        facts,
        store.noted()["id"],
        place.has_copy,
        place.may_take_over,
        must_compare,
        note_copy,
    )
    try:
        check_not_overtaken(store)
        transfer.carry_out(partial(import_module(f"factfold.publish.sinks.{sink.type}").make_equal, sink))
    # Each driver has errors of its own, and none may stop a run.
    except Exception as error:
        said = without_secrets(error, sink)
        # A database's message may quote a row, so only its kind is kept.
        cause = Quoting.either(said, said if isinstance(error, FactfoldError) else type(error).__name__)
        place.holds, place.error = None, cause.impersonal
        save()
        warn("sink_behind", f"The sink `%s` is behind: %s. {REMEDIES['sink_behind']}", place.name, cause)
        return f"The sink `{place.name}` is behind: {cause}. {REMEDIES['sink_behind']}"
    place.version, place.holds, place.error = manifest.version, _content(sink, manifest), None
    save()
    return None


def _places(config: Config, store: Store) -> dict[str, _Place]:
    """Gives the configured places, and then the earlier ones that still hold a copy, by address."""
    known = {}
    for key, entry in read_status(store, "sinks").items():
        if "name" in entry:
            known[key] = _Place.model_validate(entry)
        else:
            # Format 2 knew a sink by its name alone.
            address = (
                address_of(config.sinks[key]) if key in config.sinks else f"the address that `{key}` had"
            )
            known[address] = _Place(
                name=key, has_copy=bool(entry.get("version")), version=entry.get("version")
            )
    places: dict[str, _Place] = {}
    for name, sink in config.sinks.items():
        place = known.pop(address_of(sink), _Place(name=name))
        places.setdefault(address_of(sink), place.model_copy(update={"name": name, "path": _path_of(sink)}))
    left = {
        key: place
        for key, place in known.items()
        if place.has_copy and (not place.path or place.path.exists())
    }
    return places | left


def _save(store: Store, places: dict[str, _Place]) -> None:
    write_status(
        store, "sinks", {address: place.model_dump(mode="json") for address, place in places.items()}
    )


def _path_of(sink: Sink) -> Path | None:
    return sink.path / "collection" / sink.collection if sink.path and sink.type == "qdrant" else sink.path


def _newest(store: Store) -> tuple[Manifest, "pa.Table"]:
    manifest = store.table.manifest()
    while True:
        try:
            return manifest, store.table.read(manifest, "facts")
        except FileNotFoundError:
            failed, manifest = manifest, store.table.manifest()
            if manifest == failed:
                raise


def _content(sink: Sink, manifest: Manifest) -> str:
    """Gives a hash that changes with the table, also when an erasure rewrites it, and with the sink's settings."""
    return fingerprint([manifest.version, manifest.tables["facts"].sha256, sink.model_dump()])
