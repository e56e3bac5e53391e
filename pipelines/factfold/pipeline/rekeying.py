"""Opens a store with its old key, and again with its new one, which finishes the change."""

import os

from factfold.config.settings import Config
from factfold.errors import ConfigError
from factfold.pipeline.opening import open_pipeline
from factfold.privacy.rekey import begin_rekey
from factfold.publish.sinks.delivery import deliver, departed
from factfold.store.backup import catch_up, changing
from factfold.store.sealing import KEY_VARIABLE, NEW_KEY_VARIABLE, Sealer
from factfold.store.store import Store


def change_key(config: Config, *, confirmed: bool) -> list[str]:
    """Move the store to the new key, or only check both keys. Gives each copy that may still be under the old one."""
    store, new = Store(config.store), Sealer.from_environment(NEW_KEY_VARIABLE)
    catch_up(store, config.backup_to)
    if store.key_id is None:
        raise ConfigError(f"{store.root} has no key. It takes one when a predicate is marked `sensitive`.")
    if new is None:
        raise ConfigError(f"Set {NEW_KEY_VARIABLE} to the new key. Make one with `openssl rand -hex 32`.")
    # The store has the new key already if this was killed, or is repeated.
    old = None if store.key_id == new.key_id else store.sealer()
    given = Sealer.from_environment()
    if given and given.key_id == new.key_id and not store.noted().get("replaced_key"):
        raise ConfigError(f"{NEW_KEY_VARIABLE} is the key that the store has now. Make a new one.")
    if not confirmed:
        return []
    if old:
        # This finishes whatever was begun under the old key.
        with open_pipeline(config, create=False):
            pass
        with changing(store, config):
            begin_rekey(store, old, new)
    earlier = os.environ.get(KEY_VARIABLE, "")
    os.environ[KEY_VARIABLE] = os.environ[NEW_KEY_VARIABLE]
    try:
        with open_pipeline(config, create=False):
            return deliver(config, store) + departed(config, store)
    finally:
        os.environ[KEY_VARIABLE] = earlier
