"""Finds the store of a `factfold.yaml` that cannot be loaded, so that the failure can go on its record."""

import os
from contextlib import suppress
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from factfold.config.settings import Config


def store_named_in(file: Path) -> Path:
    """Reads the file's `store:` line alone, since the rest may not be YAML."""
    named = str(Config.model_fields["store"].default)
    with suppress(OSError, UnicodeError, YAMLError, KeyError, TypeError):
        lines = file.read_text(encoding="utf-8-sig").splitlines()
        own = [line for line in lines if line.startswith("store:")]
        named = str(YAML(typ="base").load("\n".join(own or lines))["store"])
    return file.parent / Path(os.path.expandvars(named)).expanduser()
