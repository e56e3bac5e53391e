"""`factfold aliases`."""

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from factfold.cli.options import ConfigOption, Format, FormatOption, StoreOption, TenantOption, configuration
from factfold.cli.output import note, print_rows, printable, say
from factfold.common.names import DEFAULT_TENANT
from factfold.errors import ConfigError

if TYPE_CHECKING:
    from factfold.config.predicate import Rule
    from factfold.extract.aliases import Suggestion


def aliases(
    predicate: Annotated[str | None, typer.Option(help="Only this predicate.")] = None,
    config: ConfigOption = None,
    store: StoreOption = None,
    tenant: TenantOption = DEFAULT_TENANT,
    output: FormatOption = Format.table,
) -> None:
    """Suggest spellings that may be one value, as YAML for the configuration. Changes nothing."""
    from factfold.consolidate.evidence import stored_rules, value_counts
    from factfold.extract.aliases import MAX_VALUES, Suggestion, suggest_aliases
    from factfold.text.embedding import load_embedder

    if store and not config:
        location, rules = store, stored_rules(store)
    else:
        settings = configuration(config, store)
        location, rules = str(settings.store), settings.all_rules
    counts = [row for row in value_counts(location, tenant) if predicate in (None, row["predicate"])]
    if predicate and not counts:
        raise ConfigError(f"The tenant {tenant!r} has no values of {predicate!r} to compare.")
    embedder = load_embedder()
    suggestions, cut_short = suggest_aliases(
        counts,
        lambda name: rules.get(name, rules[""]),
        embedder.embed if embedder else None,
    )
    for name in cut_short:
        note(f"Warning: only the {MAX_VALUES:,} commonest values of {name} were compared.")
    if output is not Format.table:
        print_rows([each._asdict() for each in suggestions], output, Suggestion._fields)
    elif suggestions:
        say("\n".join(_yaml(suggestions, rules)))
    else:
        note("No values look like spellings of another.")


def _yaml(suggestions: Sequence["Suggestion"], rules: Mapping[str, "Rule"]) -> list[str]:
    """Each `aliases` block is whole, with the present aliases, so that it can replace the old one."""
    lines = ["# Delete the lines that are wrong, and merge the rest into the configuration.", "predicates:"]
    for predicate in dict.fromkeys(each.predicate for each in suggestions):
        rule = rules.get(predicate)
        entries = {name: list(map(_quoted, known)) for name, known in (rule.aliases if rule else {}).items()}
        for each in suggestions:
            if each.predicate == predicate:
                uses = f"  # seen {each.alias_count:,}, against {each.value_count:,}"
                entries.setdefault(each.value, []).append(_quoted(each.alias) + uses)
        lines.append(f"  {_quoted(predicate)}:")
        if not rule:
            # Declaring a predicate would otherwise make it single-valued.
            lines.append("    values: many")
        lines.append("    aliases:")
        for name, spellings in entries.items():
            lines += [f"      {_quoted(name)}:", *(f"        - {spelling}" for spelling in spellings)]
    return lines


def _quoted(text: str) -> str:
    """A JSON string is a YAML string, and so are the escapes that `printable` writes."""
    return printable(json.dumps(text, ensure_ascii=False))
