"""Brings the generated parts of the reference up to date: `python docs/generate.py`.

The commands come from the Typer app, and the built-in predicates from the vocabulary. The configuration's keys and
defaults come from the pydantic models, and each key keeps the comment that the page has for it.
"""

import re
from collections.abc import Iterator
from datetime import timedelta
from itertools import groupby
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import typer.main
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from factfold.cli.app import app
from factfold.config.calibration import Calibration
from factfold.config.conditions import Comparison
from factfold.config.predicate import Defaults, Predicate
from factfold.config.settings import Config
from factfold.config.vocabulary import merged_terms

REFERENCE = Path(__file__).parent / "reference"
_GENERATED = re.compile(r"(?<=<!-- generated -->\n).*?(?=<!-- end -->)", re.DOTALL)
# The pages describe these in words.
_UNLISTED_SECTIONS = (Calibration, Comparison)
_COMMON_OPTIONS = ("--config", "--store", "--format")


def commands(_: str) -> str:
    """Gives each command with its arguments, its options and its help, under the headings of `--help`."""
    group: Any = typer.main.get_command(app)
    lines = []
    for panel, members in groupby(group.commands.values(), lambda command: command.rich_help_panel):
        lines += [f"## {panel}", ""]
        for command in members:
            usage = [_usage(each) for each in command.params if each.opts[0] not in _COMMON_OPTIONS]
            lines.append(f"- `{' '.join([command.name, *usage])}`: {command.help}")
        lines.append("")
    return "\n".join(lines)


def _usage(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        text = parameter.name.upper()
    elif parameter.is_flag:
        text = parameter.opts[0]
    else:
        text = f"{parameter.opts[0]}={'…' if parameter.default is None else parameter.default}"
    return text if parameter.required else f"[{text}]"


def configuration(present: str) -> str:
    """Gives every key with its default, and with the comment that it has in the present text."""
    comments, path = {}, list[str]()
    for indent, key, comment in re.findall(r"^( *)(\w+):.*?(?:  # (.*))?$", present, re.MULTILINE):
        path[len(indent) // 2 :] = [key]
        comments[tuple(path)] = comment
    lines = []
    for names, default in _keys(Config, ()):
        line = f"{'  ' * (len(names) - 1)}{names[-1]}: {default}".rstrip()
        lines.append(f"{line:32}  # {comments[names]}" if comments.get(names) else line)
    return "\n".join(["```yaml", *lines, "```", ""])


def _keys(model: type[BaseModel], above: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    for name, field in model.model_fields.items():
        if model is Predicate and name in Defaults.model_fields:
            continue
        path = (*above, field.alias or name)
        sections = [each for each in _types(field.annotation) if _is_listed_section(each)]
        yield path, "" if sections else _default(field)
        if sections and get_origin(field.annotation) is dict:
            path = (*path, "NAME")
            yield path, ""
        for section in sections:
            yield from _keys(section, path)


def _types(annotation: Any) -> list[Any]:
    return [annotation, *(each for inner in get_args(annotation) for each in _types(inner))]


def _is_listed_section(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, BaseModel) and kind not in _UNLISTED_SECTIONS


def _default(field: FieldInfo) -> str:
    """Gives the default, followed by the other choices if the key has a fixed list of them."""
    literals = [each for each in _types(field.annotation) if get_origin(each) is Literal]
    choices = [choice for each in literals for choice in get_args(each)]
    default = field.default
    if choices:
        first = [] if field.is_required() else [default or "null"]
        return "|".join(dict.fromkeys([*first, *choices]))
    if field.is_required() or default in (None, (), {}):
        return ""
    if isinstance(default, timedelta):
        return f"{default.total_seconds():g}s"
    if isinstance(default, tuple):
        return str(list(default))
    return str(default).lower() if isinstance(default, bool) else str(default)


def vocabulary(_: str) -> str:
    """Gives the built-in predicates, apart by how many values they have."""
    terms = merged_terms({}, None)
    lines = []
    for values, label in (("one", "One value"), ("many", "Many values")):
        names = ", ".join(f"`{name}`" for name in sorted(terms) if terms[name].values == values)
        lines.append(f"- {label}: {names}.\n")
    return "".join(lines)


PAGES = {"commands.md": commands, "configuration.md": configuration, "extractors.md": vocabulary}


def up_to_date(name: str) -> str:
    """Gives the page as it should be."""
    text = (REFERENCE / name).read_text(encoding="utf-8")
    (present,) = _GENERATED.findall(text)
    return _GENERATED.sub(lambda _: PAGES[name](present), text)


if __name__ == "__main__":
    for page in PAGES:
        (REFERENCE / page).write_text(up_to_date(page), encoding="utf-8")
