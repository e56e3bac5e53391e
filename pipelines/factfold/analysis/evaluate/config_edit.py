"""Sets keys of predicates in `factfold.yaml`, and leaves every other character of it as it was."""

import json
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from factfold.errors import ConfigError
from factfold.store.objects import sync

Settings = Mapping[str, Any]


def write_settings(path: Path, changes: Mapping[str, Settings]) -> None:
    """By predicate. The file is replaced at once, and only if nothing else in it changes its meaning."""
    path = path.resolve()
    by_hand = f"Nothing was written. Copy the settings from `factfold tune --format json` into {path.name}."
    try:
        text = path.read_bytes().decode()
        expected = json.loads(json.dumps(_parser().load(text)))
        for name, settings in changes.items():
            (written,) = (key for key in expected["predicates"] if key.strip() == name)
            expected["predicates"][written] |= _parser().load(json.dumps(settings))
            for key, value in settings.items():
                text = _with_key(text, written, key, value)
        is_faithful = _parser().load(text) == expected
    except (YAMLError, ValueError, LookupError) as error:
        raise ConfigError(f"Cannot edit {path}: {error}. {by_hand}") from None
    if not is_faithful:
        raise ConfigError(f"{path} shares a predicate's settings through a YAML alias. {by_hand}")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".factfold-") as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(text.encode())
        shutil.copymode(path, draft)
        sync(draft)
        draft.replace(path)


def _parser() -> YAML:
    return YAML(typ="base", pure=True)


def _with_key(text: str, predicate: str, key: str, value: Any) -> str:
    mapping = _parser().compose(text)
    for step in ("predicates", predicate):
        mapping = {name.value: node for name, node in mapping.value}[step]
    first_key = mapping.value[0][0]
    newline: str = ("\r\n" if "\r\n" in text else "\n") + " " * first_key.start_mark.column
    if mapping.flow_style:
        entry = json.dumps({key: value})[1:-1] if first_key.style else f"{key}: {_flow(value)}"
    elif isinstance(value, dict):
        entry = f"{key}:" + "".join(f"{newline}  {name}: {_flow(part)}" for name, part in value.items())
    else:
        entry = f"{key}: {_flow(value)}"
    for name, node in mapping.value:
        if name.value == key:
            return text[: name.start_mark.index] + entry + text[_end(text, node) :]
    end: int = _end(text, mapping.value[-1][1])
    if mapping.flow_style:
        return f"{text[:end]}, {entry}{text[end:]}"
    # After the comment on the last line, and before any that stands below it.
    end += len(text[end:].partition("\n")[0].removesuffix("\r"))
    return text[:end] + newline + entry + text[end:]


def _end(text: str, node: Node) -> int:
    """A block's own end lies beyond the comments that follow it."""
    while not (isinstance(node, ScalarNode) or node.flow_style):  # type: ignore[attr-defined]
        node = node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1]
    return len(text[: node.end_mark.index].rstrip())


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_flow(part)}" for key, part in value.items()) + "}"
    return json.dumps(value) if "," in str(value) else str(value)
