"""The most that one record may hold. `docs/reference/formats.md` states these to users."""

from factfold.config.source import Source

MAX_EVENT_BYTES = 16 << 20
# One record can be a whole conversation with its images, a whole file of traces, or a whole export.
MAX_CONVERSATION_BYTES = 256 << 20
MAX_NESTING = 200
MAX_ID_CHARACTERS = 1024
MAX_VALUE_BYTES = 64 << 10
# The macro `is_spreadsheet_error` lists these too: they are no value. A writer refuses them where a value is needed.
SPREADSHEET_ERRORS = (
    "#N/A",
    "#NV",
    "#N/D",
    "#N/B",
    "#DIV/0!",
    "#VALUE!",
    "#REF!",
    "#NAME?",
    "#NUM!",
    "#NULL!",
)


def max_record_bytes(source: Source) -> int:
    return MAX_CONVERSATION_BYTES if source.has_messages or source.is_import else MAX_EVENT_BYTES


def oversize_reason(max_bytes: int) -> str:
    return f"the record is over the limit of {max_bytes >> 20} MiB"
