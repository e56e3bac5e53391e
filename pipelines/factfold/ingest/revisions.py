"""SQL that says which version of its row a record of a change feed is."""

from factfold.config.source import FEED_POSITIONS, UPDATE_MARKS, Source
from factfold.engine.connections import literal
from factfold.ingest.lookup import pointer
from factfold.ingest.roles import role_paths


def has_revisions(source: Source) -> bool:
    return not (source.has_messages or source.is_import) and bool(role_paths(source)["id"])


def revision(source: Source) -> str:
    """Text that sorts later for a later version, or null for a record of a plain log."""
    if not has_revisions(source):
        return "null::text"
    positions, marks = _pointers(FEED_POSITIONS), _pointers(UPDATE_MARKS)
    if source.cursor:
        return f"revision_of(record, [{positions}, {pointer(source.cursor)}], [{marks}])"
    # Only a record that has one of the names is parsed again.
    names = literal('"({})"'.format("|".join(_spellings((*FEED_POSITIONS, *UPDATE_MARKS)))))
    found = f"revision_of(record, [{positions}], [{marks}])"
    return f"case when may_have_marks then case when regexp_matches(record, {names}) then {found} end end"


def _spellings(names: tuple[str, ...]) -> list[str]:
    """Snowflake writes them in capitals."""
    return [spelled for name in names for spelled in (name, name.upper())]


def _pointers(names: tuple[str, ...]) -> str:
    return ", ".join(map(pointer, _spellings(names)))
