"""Brings each sink to the newest version, and remembers which are behind.

A sink is compared with the whole table, and never fed from `changes`. So decay, a rollback, an erasure and
an outage are all one case.
"""

import re
from importlib import import_module
from typing import Any

import pyarrow as pa
from filelock import FileLock

from factfold.common.warnings import warn
from factfold.config.serving import Sink
from factfold.config.settings import Config, fingerprint
from factfold.errors import FactfoldError
from factfold.store.manifest import Manifest
from factfold.store.status import read_status, write_status
from factfold.store.store import Store

_PASSWORD = re.compile(r"://[^:/]*:(.+)@|password=([^&\s]+)")


def deliver(config: Config, store: Store, *, even_if_current: bool = False) -> list[str]:
    """Why each sink that is still behind could not be reached. It needs no lock on the store."""
    if not config.sinks or store.table.latest() is None:
        return []
    (store.root / "status").mkdir(exist_ok=True, mode=0o700)
    # The table is read under this lock, so that a slow delivery cannot bring back what `forget` took out.
    with FileLock(store.root / "status" / "sinks.lock", mode=0o600, thread_local=False):
        manifest, status = store.table.manifest(), read_status(store, "sinks")
        behind = {
            name: sink
            for name, sink in config.sinks.items()
            if even_if_current or status.get(name, {}).get("holds") != _content(sink, manifest)
        }
        if behind:
            manifest, facts = _newest(store)
        failures = []
        for name, sink in behind.items():
            # A kill or a failure halfway leaves the sink at no version.
            status[name] = {"version": status.get(name, {}).get("version")}
            write_status(store, "sinks", status)
            try:
                import_module(f"factfold.publish.sinks.{sink.type}").make_equal(sink, manifest, facts)
            # Each driver has errors of its own, and none may stop a run.
            except Exception as error:
                failures.append(f"The sink `{name}` is behind: {_without_secrets(error, sink)}")
                warn("sink_behind", "The sink `%s` is behind: %s", name, _without_secrets(error, sink))
                # A database's message may quote a row, so only its kind is kept.
                status[name]["error"] = type(error).__name__
            else:
                status[name] = {"version": manifest.version, "holds": _content(sink, manifest)}
            write_status(store, "sinks", status)
        return failures


def sink_states(config: Config, store: Store) -> list[dict[str, Any]]:
    manifest, status = store.table.latest(), read_status(store, "sinks")
    states = []
    for name in dict.fromkeys([*config.sinks, *status]):
        sink, known = config.sinks.get(name), status.get(name, {})
        is_current = sink and manifest and known.get("holds") == _content(sink, manifest)
        states.append(
            {
                "sink": name,
                "type": sink and sink.type,
                "state": "departed" if sink is None else "current" if is_current else "behind",
                "version": known.get("version"),
                "error": known.get("error"),
            }
        )
    return states


def departed(config: Config, store: Store) -> list[str]:
    """What to say of each sink that was once fed, and that the configuration no longer names."""
    return [
        f"The sink `{name}` has left the configuration. Put it back, or delete its copy and run "
        f"`factfold sinks --release {name}`."
        for name in read_status(store, "sinks")
        if name not in config.sinks
    ]


def release(config: Config, store: Store, name: str) -> None:
    """Stop answering for a departed sink."""
    status = read_status(store, "sinks")
    if name in config.sinks or status.pop(name, None) is None:
        raise FactfoldError(f"`{name}` is not a sink that has left the configuration.")
    write_status(store, "sinks", status)


def _newest(store: Store) -> tuple[Manifest, pa.Table]:
    manifest = store.table.manifest()
    while True:
        try:
            return manifest, store.table.read(manifest, "facts")
        except FileNotFoundError:
            failed, manifest = manifest, store.table.manifest()
            if manifest == failed:
                raise


def _content(sink: Sink, manifest: Manifest) -> str:
    """Changes with the table, also when an erasure rewrites it, and with the sink's place."""
    url = sink.url and _PASSWORD.sub("", sink.url.get_secret_value())
    return fingerprint([manifest.version, manifest.tables["facts"].sha256, url, sink.model_dump()])


def _without_secrets(error: Exception, sink: Sink) -> str:
    secrets = [secret.get_secret_value() for secret in (sink.password, sink.api_key) if secret]
    if sink.url and (match := _PASSWORD.search(sink.url.get_secret_value())):
        secrets.append(match[1] or match[2])
    message = " ".join(str(error).split()) or type(error).__name__
    for secret in secrets:
        message = message.replace(secret, "***")
    return message.rstrip(".") + "."
