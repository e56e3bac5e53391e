"""How any step warns. `docs/reference/operations.md` lists each code."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

log = logging.getLogger("factfold")

# Every warning's code, with what to do about it.
REMEDIES = {
    "source_silent": "Check what writes the logs, and `path`.",
    "subject_lost": "Change `fields.subject`, or repair the logs.",
    "field_lost": "Change the predicate, or repair the logs.",
    "field_missing": "Correct the field's path. `factfold run --dry-run` names it.",
    "where_unmatched": "Correct the fields or values of the predicate's `where`.",
    "unmatched_lookup": "Check the lookup's `key` and `field`, or bring its table up to date.",
    "identities_unmatched": "Give the `identities` table a column `tenant`.",
    "old_mapping": "Put the files back, `factfold drop` them, or set `accept_warnings: [old_mapping]`.",
    "files_gone": "Put the files back, if you have them.",
    "no_files": "Correct the source's `path`.",
    "source_departed": "Put the source back, or `factfold drop` it.",
    "files_archived": "Restore the files from cold storage.",
    "file_unreadable": "Repair the file, or move it away. `factfold run --dry-run` names it.",
    "records_rejected": "See `factfold rejects`, and repair the records or the mapping.",
    "amounts_unread": "Take the number from the text with `derive`, or list the text in `null_values`.",
    "spans_silent": "Turn on content capture where the traces are made.",
    "not_english": "Use `extract: llm`, which reads other languages.",
    "calls_failed": "Check the model's endpoint, and run again.",
    "calls_refused": "If replies were cut off, raise `llm.max_reply_tokens`.",
    "calls_owed": "Run again.",
    "text_unread": "Read the logs again, if you have them, or raise `retention.message_days`.",
    "sink_behind": "Repair the sink; then run, or `factfold sinks --sync`.",
    "shard_lost": "If some logs are gone, restore `warehouse/` from a backup.",
    "version_damaged": "`factfold verify` names the file.",
    "held": "`factfold resume` lets runs publish again.",
}


class RunWarning(NamedTuple):
    code: str
    # These stay apart, as in logging, so that Dagster can be told the words without a file's name.
    template: str
    values: tuple[object, ...]

    @property
    def message(self) -> str:
        return self.template % self.values if self.values else self.template


_kept: ContextVar[list[RunWarning] | None] = ContextVar("warnings", default=None)


def warn(code: str, template: str, *values: object) -> None:
    """As `log.warning`, and once among the `warnings` of the run that this thread is in."""
    kept, warning = _kept.get(), RunWarning(code, template, values)
    if kept is not None:
        if warning in kept:
            return
        kept.append(warning)
    log.warning(template, *values, stacklevel=2)


@contextmanager
def warnings_into(kept: list[RunWarning]) -> Iterator[None]:
    token = _kept.set(kept)
    try:
        yield
    finally:
        _kept.reset(token)
