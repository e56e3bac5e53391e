"""What a run keeps in step outside the warehouse and the versions: the inbox, the sinks and its own summary."""

from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from factfold.common.warnings import warnings_into
from factfold.engine.workers import Workers
from factfold.extract.step import extract
from factfold.inbox.files import files_in
from factfold.ingest.step import ingest
from factfold.privacy.inbox import erase_from_inbox, expire_inbox
from factfold.publish.commit import config_hash
from factfold.publish.sinks.delivery import deliver, departed
from factfold.store.redaction import Names
from factfold.store.status import read_status, write_status

if TYPE_CHECKING:
    from factfold.pipeline.steps import Pipeline

_WITHHELD = "The reason is no longer kept, since someone was forgotten after this run."


class Outside:
    def __init__(self, pipeline: "Pipeline") -> None:
        self._pipeline = pipeline
        self._inbox = pipeline.config.inbox
        self.has_ingested = False
        # Why each sink is behind. None until they have been tried with the present table.
        self.sink_failures: list[str] | None = None

    def read_inbox(self) -> None:
        """An erasure must know of what was written a moment ago, and must not wait for any other source."""
        if self._inbox and files_in(self._inbox.path):
            pipeline = self._pipeline
            ingest(pipeline.config, pipeline.warehouse, pipeline.intake, Workers(), None, is_inbox_only=True)
            extract(pipeline.config, pipeline.warehouse, may_call=False)

    def follow_erasures(self) -> None:
        """Safe to repeat, so it also finishes what a killed `forget` began."""
        pipeline = self._pipeline
        erase_from_inbox(pipeline.config, pipeline.warehouse, pipeline.decisions, self.read_inbox)
        last_run, erasures = read_status(pipeline.store, "run"), len(pipeline.decisions.erasures)
        if last_run and last_run["erasures"] != erasures:
            # These texts may quote a value, or a file that is named after a person.
            last_run["blocked"] = [_WITHHELD for _ in last_run["blocked"]]
            last_run["warnings"] = [each | {"message": _WITHHELD} for each in last_run.get("warnings", ())]
            write_status(pipeline.store, "run", last_run | {"erasures": erasures})

    def feed_sinks(self) -> list[str]:
        with warnings_into(self._pipeline.warnings):
            self.sink_failures = deliver(self._pipeline.config, self._pipeline.store)
        return self.sink_failures

    def owed_erasures(self) -> list[str]:
        """Feed the sinks, and name each that may still hold what was erased."""
        return self.feed_sinks() + departed(self._pipeline.config, self._pipeline.store)

    def conclude(self, *, with_sinks: bool) -> None:
        pipeline = self._pipeline
        if pipeline.failures is None and pipeline.published is None:
            return
        if with_sinks and self.sink_failures is None:
            self.feed_sinks()
        if not self.has_ingested:
            # A correction must not hide what the last run had to say.
            return
        days, now = pipeline.config.retention.message_days, datetime.now(UTC)
        if self._inbox and pipeline.retained_as_of and days is not None:
            expire_inbox(self._inbox.path, min(pipeline.retained_as_of, now) - timedelta(days=days))
        ending = {"finished_at": now, "erasures": len(pipeline.decisions.erasures)}
        settings = {"config_hash": config_hash(pipeline.config)}
        summary, names = pipeline.summary(), Names(pipeline.decisions)
        # A forgotten person's file may still be among the logs.
        summary["blocked"] = [names.redacted(reason) for reason in summary["blocked"]]
        summary["warnings"] = [
            each | {"message": names.redacted(each["message"])} for each in summary["warnings"]
        ]
        write_status(pipeline.store, "run", summary | ending | settings)
