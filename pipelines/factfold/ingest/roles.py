"""Which paths of a record give its subject, its time and the rest."""

from collections.abc import Iterable

from factfold.config.source import Fields, Source

ID_ROLES = ("subject", "id", "episode", "tenant", "alias")
# Delta's change feed has `delete` in this field.
CHANGE_TYPE = "_change_type"
_STATEMENT_ROLES = ("predicate", "object", "op", "confidence", "entity", "until")


def role_paths(source: Source) -> dict[str, tuple[str, ...]]:
    """The paths that are read for each role of an `events` or `statements` record."""
    if source.is_import:
        # The reader writes these statements, with the subject that `fields` names.
        made = {role: (role,) for role in ("subject", "time", "id", "episode", *_STATEMENT_ROLES)}
        return made | {"tenant": given_paths(source).get("tenant", ()), "alias": ()}
    paths = dict.fromkeys(("subject", "time", "id", "episode", "tenant"), ())
    assumed = ["subject", "time"] if source.fields != Fields() else list(paths)
    own_names = {role: (role,) for role in assumed if getattr(source.constants, role) is None}
    if source.format == "statements":
        own_names |= {role: (role,) for role in _STATEMENT_ROLES}
    defaults: dict[str, tuple[str, ...]] = {**paths, "alias": (), "deleted": (), **own_names}
    given = given_paths(source)
    return {role: given.get(role, default) for role, default in defaults.items()}


def given_paths(source: Source) -> dict[str, tuple[str, ...]]:
    """The paths under `fields`, by role."""
    return {role: (paths,) if isinstance(paths, str) else paths for role, paths in source.fields if paths}


def looked_for_paths(source: Source, field_paths: Iterable[str]) -> list[str]:
    """All that the mapping reads of a record: for its roles, its rules and `derive`."""
    roles = [*given_paths(source).values(), *([] if source.has_messages else role_paths(source).values())]
    return sorted({*field_paths, *source.derive_paths, *(path for paths in roles for path in paths)})
