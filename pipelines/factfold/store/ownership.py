"""Keeps one store from publishing over another's versions on S3, or its sinks. A store is known by its decisions."""

import json
import logging
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from factfold.config.load import load_config
from factfold.config.settings import Config
from factfold.errors import ConfigError, StoreError
from factfold.store.backup import backup_address, catch_up
from factfold.store.status import read_status
from factfold.store.store import Store
from factfold.store.table import VersionedTable

if TYPE_CHECKING:
    from factfold.store.decisions import Decisions

log = logging.getLogger("factfold")

_OWNER = "owner.json"
_ADVICE = (
    "Restore that store, or at least its newest `decisions/`; or give this one another `publish_to`. If it is "
    "lost for good, `factfold adopt` takes over without its erasures, opt-outs and corrections."
)


def config_for(file: Path | str, store: Path | str | None) -> Config:
    """Loads the configuration, and restores its store from `backup_to` if that is due.

    `store` takes the place of its own, unless that would overwrite what its own publishes. A copy of a store has
    its identity too, so only the original's presence gives it away.
    """
    config = load_config(file, store)
    is_shared = config.publish_to or config.sinks or config.backup_to
    if store and is_shared and (own := load_config(file).store) != config.store:
        fed = (copy.get("name", key) for key, copy in read_status(Store(own), "sinks").items())
        taken = [f"the sink `{name}`" for name in fed if name in config.sinks]
        if config.backup_to and backup_address(Store(own)) == config.backup_to:
            taken.insert(0, config.backup_to)
        if config.publish_to and VersionedTable(own).location == config.publish_to.rstrip("/"):
            taken.insert(0, config.publish_to)
        if taken:
            raise ConfigError(
                f"{own} publishes to {taken[0]}, so another store must not. Use `run --dry-run` without "
                "--store, or a configuration without `publish_to`, `backup_to` and `sinks`."
            )
    try:
        catch_up(Store(config.store), config.backup_to)
    except (StoreError, OSError) as error:
        if not Store(config.store).exists():
            raise
        # A command that only reads can do without the copy. One that writes meets the error again.
        log.warning("%s", error)
    return config


def check_owner(store: Store, decisions: "Decisions", address: str | None = None) -> None:
    """Raises unless the store may write there. `address` defaults to where it has published so far."""
    table = _remote(store, address)
    if table is None:
        return
    owner = _owner(table)
    if owner is None:
        # The first release left no mark. Its store points there, or has versions that `publish_at` compares.
        is_known = store.table.location == table.location or store.table.versions()
        if table.versions() and not is_known:
            raise StoreError(f"{table.location} holds the versions of another store. {_ADVICE}")
    elif owner["id"] != decisions.store_id:
        raise StoreError(f"{table.location} holds the versions of another store. {_ADVICE}")
    elif int(owner["decided"]) > len(decisions.audit):
        raise StoreError(
            f"{table.location} was published from newer decisions than this store has. {_ADVICE}"
        )


def claim(
    store: Store, decisions: "Decisions", address: str | None = None, *, take_over: bool = False
) -> None:
    """Notes there whose versions these are, and how many decisions they have met."""
    table = _remote(store, address)
    if table is None:
        return
    mark = {"id": decisions.store_id, "decided": str(len(decisions.audit))}
    owner = None if take_over else _owner(table)
    if owner is None or (owner != mark and owner["id"] == mark["id"]):
        with suppress(FileExistsError):
            table.objects.put(_OWNER, json.dumps(mark).encode(), replace=take_over or owner is not None)
    if owner is None:
        # Of two new stores that race, one is refused here.
        check_owner(store, decisions, address)


def _remote(store: Store, address: str | None) -> VersionedTable | None:
    location = (address or store.table.location).rstrip("/")
    return VersionedTable(location) if location.startswith("s3://") else None


def _owner(table: VersionedTable) -> dict[str, str] | None:
    try:
        found = json.loads(table.objects.read(_OWNER))
        return {"id": found["id"], "decided": str(int(found["decided"]))}
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError):
        raise StoreError(
            f"{table.objects.address(_OWNER)} is damaged. Run `factfold adopt` with the store that publishes there."
        ) from None
