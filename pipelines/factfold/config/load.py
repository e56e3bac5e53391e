"""Reads `factfold.yaml`."""

import glob
import os
import re
from pathlib import Path
from typing import Any

from pydantic import SecretStr, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from factfold.config.settings import Config
from factfold.config.source import Source, is_postgres
from factfold.errors import ConfigError

_VARIABLE = re.compile(r"\$\$\{|\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}", re.ASCII)
_MAY_HOLD_PASSWORD = re.compile(r"://.*@|password\s*=", re.DOTALL | re.IGNORECASE)


def load_config(path: Path | str, store: Path | str | None = None) -> Config:
    """The configuration in this file, with every path made absolute."""
    path = Path(path)
    try:
        with path.open("rb") as file:
            config = Config.model_validate(_expanded(YAML(typ="base").load(file), f"{path}: "))
    except FileNotFoundError:
        raise ConfigError(f"There is no {path}. Write one with `factfold init LOGS`.") from None
    except (OSError, YAMLError, RecursionError) as error:
        is_bare = "but got '{'" in str(error)
        advice = '\nInside { } or [ ], a variable needs quotes: "${NAME}".' if is_bare else ""
        raise ConfigError(f"Cannot read {path} as YAML in UTF-8: {error}{advice}") from None
    except ValidationError as error:
        raise ConfigError(f"{path}: {_describe(error)}") from None
    folder = path.resolve().parent
    sources = {name: anchored_source(source, folder) for name, source in config.sources.items()}
    if str(store).startswith("s3:/"):
        raise ConfigError("This command needs the store's folder. To publish to S3, set `publish_to`.")
    store = Path(store) if store else folder / config.store.expanduser()
    places = {
        "inbox": config.inbox and config.inbox.inside(folder),
        "sinks": {name: sink.inside(folder, config.file_mode) for name, sink in config.sinks.items()},
    }
    update: dict[str, object] = {"sources": sources, "store": store.resolve(), **places}
    if listed := config.identities:
        update["identities"] = listed.model_copy(update={"path": anchored(listed.path, folder)})
    return config.model_copy(update=update).with_backup_in(folder)


def anchored_source(source: Source, folder: Path) -> Source:
    if source.lookups:
        lookups = {
            name: lookup.model_copy(update={"path": anchored(lookup.path, folder)})
            for name, lookup in source.lookups.items()
        }
        source = source.model_copy(update={"lookups": lookups})
    if source.database and not is_postgres(source.database):
        file = os.path.normpath(folder / Path(source.database.get_secret_value()).expanduser())
        return source.model_copy(update={"database": SecretStr(file)})
    return source.model_copy(update={"path": tuple(anchored(entry, folder) for entry in source.path)})


def anchored(entry: str, folder: Path) -> str:
    """An absolute glob. Brackets in the folder's name, or in a name that exists, are only text."""
    if entry.startswith("s3://"):
        return entry
    pattern = Path(entry).expanduser()
    if os.path.lexists(folder / pattern):
        return glob.escape(os.path.normpath(folder / pattern))
    return os.path.normpath(Path(glob.escape(str(folder))) / pattern)


def _expanded(value: Any, place: str) -> Any:
    """Gives the value with `${NAME}` and `${NAME:-default}` filled in. What is filled in stays text."""
    if isinstance(value, dict):
        return {key: _expanded(inner, f"{place}{key}.") for key, inner in value.items()}
    if isinstance(value, list):
        return [_expanded(inner, place) for inner in value]

    def filled(match: re.Match[str]) -> str:
        name, default = match.groups()
        if name is None:
            return "${"
        if default is not None:
            return os.environ.get(name) or default
        if name not in os.environ:
            raise ConfigError(
                f"{place.rstrip('.: ')}: the environment variable {name} is not set. "
                f"Set it, or give a default: ${{{name}:-value}}."
            )
        return os.environ[name]

    return _VARIABLE.sub(filled, value) if isinstance(value, str) else value


def _describe(error: ValidationError) -> str:
    lines = []
    for problem in error.errors():
        # A part in brackets is pydantic's name for a type, and no key of the file.
        place = ".".join(str(part) for part in problem["loc"] if not str(part).startswith("["))
        message = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "model_type":
            message = "expected `key: value` lines"
        elif problem["type"] != "value_error" and isinstance(given := problem["input"], str):
            message += "" if _MAY_HOLD_PASSWORD.search(given) else f", not {given!r}"
        lines.append(f"{place}: {message}" if place else message)
    return "\n".join(lines)
