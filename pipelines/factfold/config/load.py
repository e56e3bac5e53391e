"""Reads `factfold.yaml`."""

import glob
import os
from pathlib import Path

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from factfold.config.settings import Config
from factfold.errors import ConfigError


def load_config(path: Path | str, store: Path | str | None = None) -> Config:
    """The configuration in this file, with every path made absolute."""
    path = Path(path)
    try:
        with path.open("rb") as file:
            config = Config.model_validate(YAML(typ="base").load(file))
    except FileNotFoundError:
        raise ConfigError(f"There is no {path}. Write one with `factfold init LOGS`.") from None
    except (OSError, YAMLError, RecursionError) as error:
        raise ConfigError(f"Cannot read {path} as YAML in UTF-8: {error}") from None
    except ValidationError as error:
        raise ConfigError(f"{path}: {_describe(error)}") from None
    folder = path.resolve().parent
    sources = {
        name: source.model_copy(update={"path": tuple(anchored(entry, folder) for entry in source.path)})
        for name, source in config.sources.items()
    }
    store = Path(store) if store else folder / config.store.expanduser()
    return config.model_copy(update={"sources": sources, "store": store.resolve()})


def anchored(entry: str, folder: Path) -> str:
    """An absolute glob. Brackets in the folder's name, or in a name that exists, are only text."""
    if entry.startswith("s3://"):
        return entry
    pattern = Path(entry).expanduser()
    if os.path.lexists(folder / pattern):
        return glob.escape(os.path.normpath(folder / pattern))
    return os.path.normpath(Path(glob.escape(str(folder))) / pattern)


def _describe(error: ValidationError) -> str:
    lines = []
    for problem in error.errors():
        place = ".".join(str(part) for part in problem["loc"])
        message = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "model_type":
            message = "expected `key: value` lines"
        elif problem["type"] != "value_error" and isinstance(problem["input"], str):
            message += f", not {problem['input']!r}"
        lines.append(f"{place}: {message}" if place else message)
    return "\n".join(lines)
