"""The steps of a run, in order. The command line and Dagster both drive this one class."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

from factfold.common.times import parse_instant
from factfold.common.warnings import REMEDIES, RunWarning, warn, warnings_into
from factfold.config.settings import Config
from factfold.engine.workers import Workers
from factfold.errors import FactfoldError
from factfold.extract.step import Extracted, extract
from factfold.ingest import ledger, undecided
from factfold.ingest.lookup_tables import read_lookups, store_lookups
from factfold.ingest.plan import Period
from factfold.ingest.step import ingest
from factfold.ingest.summary import Ingested
from factfold.pipeline import recovery
from factfold.pipeline.health import warn_of_evidence
from factfold.pipeline.unchanged import inputs_of, is_unchanged, note_inputs
from factfold.privacy.honouring import honour_requests
from factfold.privacy.inbox import expire_inbox
from factfold.privacy.retention import expire_messages, expire_versions
from factfold.privacy.upkeep import follow_links
from factfold.publish.candidate import Candidate, build_candidate
from factfold.publish.checks import Consent, failed_checks
from factfold.publish.commit import publish
from factfold.publish.interim import thin_interim_versions
from factfold.store.decisions import Decisions
from factfold.store.encryption import Sealing
from factfold.store.intake import Intake
from factfold.store.manifest import Manifest
from factfold.store.rewriting import rewrite_warehouse
from factfold.store.scratch import ScratchStore
from factfold.store.store import Store
from factfold.store.warehouse import Warehouse

if TYPE_CHECKING:
    from distributed import Client

log = logging.getLogger("factfold")


class Pipeline:
    """The steps of one run: ingest, extract, consolidate, check and publish. `open_pipeline` gives one."""

    def __init__(
        self,
        config: Config,
        store: Store,
        client: "Client | None",
        consent: Consent,
        is_interim: bool = False,
    ) -> None:
        self.config = config
        self.store = store
        self.warehouse = Warehouse(store, config.memory_limit)
        self.decisions = Decisions.load(store)
        self.intake = Intake(self.decisions, Sealing())
        self.ingested = Ingested()
        self.extracted: Extracted | None = None
        self.candidate: Candidate | None = None
        self.failures: dict[str, str] | None = None
        self.published: Manifest | None = None
        self.warnings: list[RunWarning] = []
        # The time from which this run has counted `message_days` back.
        self._retained_as_of: datetime | None = None
        self._workers = Workers(client, self.warehouse.release)
        self._consent = consent
        self._is_interim = is_interim
        self._has_ingested = False
        self._has_rewritten_versions = False

    def ingest(self, again: Period | None = None) -> Ingested:
        """Stores every new record under its person. With `again`, it rereads the files of that period."""
        with warnings_into(self.warnings), self._following_lookups():
            self.ingested = ingest(self.config, self.warehouse, self.intake, self._workers, again)
            follow_links(self.config, self.warehouse, self.intake)
        self._has_ingested = True
        recovery.advance_recovery(self.warehouse, "unread", "read")
        return self.ingested

    def extract(self, *, may_call: bool = True) -> Extracted:
        """Finds the claims in new messages, and honours the requests to forget among them."""
        with warnings_into(self.warnings):
            self.extracted = extract(self.config, self.warehouse, may_call=may_call)
            self._has_rewritten_versions |= honour_requests(self.config, self.warehouse, self.intake)
            if may_call and self.extracted.llm_error:
                # The run may end here, and retention does not wait for a model.
                self._extract_and_expire(self.configured_as_of())
        return self.extracted

    def consolidate(self, as_of: datetime | None = None, *, never_earlier: bool = False) -> Candidate:
        """Counts the votes, and gives the tables that could be published.

        `as_of` defaults to the configuration's. `never_earlier` keeps that from preceding the last version's.
        """
        as_of = as_of or self._default_as_of(never_earlier)
        with warnings_into(self.warnings):
            if not self._has_ingested:
                follow_links(self.config, self.warehouse, self.intake)
            self._extract_and_expire(as_of)
            note_inputs(self.warehouse, as_of, None)
            log.info("Counting votes as of %s.", f"{as_of:%Y-%m-%d %H:%M:%S} UTC")
            self.candidate = build_candidate(
                self.config, self.warehouse, self.decisions, self._workers, as_of
            )
        self._warn(as_of)
        self.failures = None
        return self.candidate

    def check(self) -> dict[str, str]:
        """Says why the candidate must not be published, by the names in `publish.checks.CHECKS`."""
        if self.failures is None:
            candidate = self.candidate or self.consolidate()
            self.failures = failed_checks(self.config, self.warehouse, candidate, self._owed, self._consent)
            self.failures |= undecided.failed_checks(
                self.warehouse, self.decisions, self._consent.accept_new_ids
            )
            self.failures |= self._model_failure
            if "reject_rate" not in self.failures:
                with self.warehouse.open() as shard:
                    ledger.mark_checked(shard)
            if "evidence_kept" not in self.failures:
                recovery.advance_recovery(self.warehouse, "read", None)
        return self.failures

    def publish(self) -> Manifest | None:
        """Gives the new version, or None if nothing changed or publishing is held. Raises if a check fails."""
        if self.is_held:
            return None
        candidate = self.candidate or self.consolidate()
        if failures := self.check():
            raise FactfoldError(" ".join(["Nothing was published.", *failures.values()]))
        with warnings_into(self.warnings):
            self.published = publish(
                self.config,
                self.warehouse,
                self.decisions,
                self._workers,
                candidate,
                self._owed,
                self._is_interim,
            )
        if self._is_interim:
            thin_interim_versions(self.store.table)
        self._expire_versions()
        return self.published

    def finish(self, as_of: datetime | None = None, *, never_earlier: bool = False) -> dict[str, Any]:
        """Consolidates, checks, and publishes unless blocked or held. Gives the summary."""
        as_of = as_of or self._default_as_of(never_earlier)
        state = self.config, self.warehouse, self.decisions, as_of
        if self.is_held:
            # Retention is owed whether or not a version follows.
            with warnings_into(self.warnings):
                self._extract_and_expire(as_of)
            self._warn(as_of)
            self.failures = self._model_failure
        elif self.extracted and not (self._owed or self._model_failure) and is_unchanged(*state):
            self._warn(as_of)
            self.failures = {}
            self._expire_versions()
        else:
            self.consolidate(as_of)
            if not self.check():
                self.publish()
                note_inputs(self.warehouse, as_of, None if self._owed else inputs_of(*state))
        return self.summary()

    def conclude(self) -> None:
        """Leaves the store fit to read, with no expired text, whichever steps have run."""
        days = self.config.retention.message_days
        if days is not None and self.ingested.files_read and self.candidate is None:
            # In Dagster, the step that asks the model comes next. The run then expires the text, answered or not.
            as_of = self.published_as_of()
            if as_of and not (self.extracted or self.extract(may_call=False)).llm_owed:
                self._extract_and_expire(as_of)
        has_read_inbox = self._has_ingested and self.failures is not None
        if days is not None and self.config.inbox and has_read_inbox and self._retained_as_of:
            before = min(self._retained_as_of, datetime.now(UTC)) - timedelta(days=days)
            expire_inbox(self.config.inbox.path, before)
        for number in self.warehouse.shards:
            with self.warehouse.open(number) as shard:
                shard.offer_views()

    def discard_derived(self) -> None:
        """Makes the next steps derive everything again from the stored events and the model's cached replies."""
        with self._following_lookups():
            rewrite_warehouse(self.warehouse, self.intake, self.config.shards, keep_derived=False)

    def configured_as_of(self) -> datetime:
        now = datetime.now(UTC)
        if self.config.as_of != "latest":
            return now if self.config.as_of == "now" else parse_instant(self.config.as_of)
        newest = []
        for number in self.warehouse.shards:
            with self.warehouse.open(number) as shard:
                newest.append(shard.scalar("select max(occurred_at) from counted_events", as_of=now))
        found: datetime = max(filter(None, newest), default=now)
        return found.astimezone(UTC)

    def published_as_of(self) -> datetime | None:
        previous = self.store.table.latest()
        return previous.as_of if previous else None

    def summary(self) -> dict[str, Any]:
        current = self.published or self.store.table.latest()
        changes = self.published.counts if self.published else {}
        return {
            "version": current.version if current else None,
            "published": self.published is not None,
            "as_of": current.as_of if current else None,
            **asdict(self.ingested),
            **asdict(self.extracted or Extracted()),
            "subjects_voted": self.candidate.subjects_voted if self.candidate else 0,
            "facts": current.tables["facts"].rows if current else 0,
            **{name: changes.get(name, 0) for name in ("added", "updated", "deleted")},
            "blocked": list((self.failures or {}).values()),
            "warnings": [{"code": each.code, "message": each.message} for each in self.warnings],
        }

    @property
    def is_held(self) -> bool:
        return self.decisions.held_at is not None

    @property
    def owes_sinks(self) -> bool:
        """Says whether the sinks must be fed afterwards. `--watch` feeds them from a thread of its own."""
        has_finished = self.failures is not None or self.published is not None
        return self._has_rewritten_versions or (has_finished and not self._is_interim)

    def _warn(self, as_of: datetime) -> None:
        with warnings_into(self.warnings):
            warn_of_evidence(
                self.config, self.warehouse, self.decisions, as_of, {each.code for each in self.warnings}
            )
            if self.is_held:
                warn("held", "Publishing is held. `factfold resume` lets runs publish again.")
            if self._owed and not isinstance(self.store, ScratchStore):
                warn(
                    "calls_owed",
                    "%d call(s) to the model are owed, so facts may be missing. Run again.",
                    self._owed,
                )

    @property
    def _owed(self) -> int:
        return self.extracted.llm_owed if self.extracted else 0

    @property
    def _model_failure(self) -> dict[str, str]:
        error = self.extracted and self.extracted.llm_error
        return {"no_owed_calls": error} if error else {}

    @contextmanager
    def _following_lookups(self) -> Iterator[None]:
        """Reads the lookup tables first, so that a bad one stops the work, and stores them afterwards."""
        tables = read_lookups(self.config, self.warehouse)
        yield
        if tables:
            store_lookups(self.warehouse, tables)

    def _default_as_of(self, never_earlier: bool) -> datetime:
        as_of, previous = self.configured_as_of(), self.published_as_of() if never_earlier else None
        return max(as_of, previous or as_of)

    def _expire_versions(self) -> None:
        if self.config.retention.version_days is not None:
            expire_versions(self.store, self.config.retention.version_days)

    def _extract_and_expire(self, as_of: datetime) -> None:
        """Drops the text that has reached `message_days`, once its claims have been extracted."""
        before, days = self.extracted or self.extract(may_call=False), self.config.retention.message_days
        self._retained_as_of = as_of
        has_expired = days is not None and expire_messages(self.warehouse, self.intake, days, as_of)
        # A preview stands for a run that would have made its calls first.
        if has_expired and before.llm_owed and not isinstance(self.store, ScratchStore):
            left = extract(self.config, self.warehouse, may_call=False)
            self.extracted = replace(
                before,
                llm_owed=left.llm_owed,
                llm_owed_messages=left.llm_owed_messages,
                llm_owed_tokens=left.llm_owed_tokens,
            )
            if unread := before.llm_owed_messages - left.llm_owed_messages:
                warn(
                    "text_unread",
                    f"%d message(s) expired before the model had read them. {REMEDIES['text_unread']}",
                    unread,
                )
