"""The whole of `factfold.yaml`."""

import hashlib
import json
import re
from collections.abc import Iterable
from datetime import date
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pydantic import ByteSize, Field, field_validator, model_validator

from factfold.common.times import parse_instant
from factfold.common.warnings import REMEDIES
from factfold.config.predicate import Defaults, Predicate, Rule, check_segments, resolve_rule
from factfold.config.section import Section, TextList
from factfold.config.serving import FileMode, Inbox, Serve, Sink, with_inbox_sources
from factfold.config.source import Identities, Source
from factfold.config.text import Llm, Mask, Term
from factfold.config.vocabulary import merged_terms
from factfold.errors import ConfigError


class Checks(Section):
    max_reject_rate: float = Field(default=0.05, ge=0, le=1)
    min_rejects: int = Field(default=10, ge=1)
    max_ended_share: float = Field(default=0.5, ge=0, le=1)
    min_facts: int = Field(default=1000, ge=1)
    min_predicate_facts: int = Field(default=100, ge=1)


class Retention(Section):
    message_days: int | None = Field(default=None, ge=0, le=100_000)
    version_days: int | None = Field(default=None, ge=0, le=100_000)


class Dagster(Section):
    start_date: date | None = None
    schedule: str = "0 2 * * *"
    previews: bool = False


class Config(Section):
    store: Path = Path("factfold-store")
    as_of: str = "now"
    shards: int = Field(default=1, ge=1, le=1024)
    scheduler: str | None = None
    memory_limit: ByteSize | None = Field(default=None, ge=250_000_000)
    publish_to: str | None = Field(default=None, pattern=r"^s3://[^/]+")
    backup_to: str | None = None
    file_mode: FileMode = "600"
    share_files_on_s3: bool = False
    publish_messages: bool = True
    embed_messages: bool = True
    inbox: Inbox | None = None
    sources: dict[str, Source] = Field(min_length=1)
    identities: Identities | None = None
    defaults: Defaults = Defaults()
    predicates: dict[str, Predicate] = {}
    vocabulary: dict[str, Term] = {}
    llm: Llm = Llm()
    mask: Mask = Mask()
    checks: Checks = Checks()
    accept_warnings: TextList = ()
    retention: Retention = Retention()
    dagster: Dagster = Dagster()
    serve: Serve = Serve()
    sinks: dict[str, Sink] = {}

    @model_validator(mode="before")
    @classmethod
    def _add_inbox_sources(cls, given: Any) -> Any:
        return with_inbox_sources(given)

    @field_validator("store")
    @classmethod
    def _check_store(cls, path: Path) -> Path:
        if re.match(r"[a-z][a-z0-9]+:/", str(path)):
            raise ValueError("must be a folder. To keep the versions on S3, set `publish_to`")
        return path

    @field_validator("backup_to")
    @classmethod
    def _check_backup(cls, address: str | None) -> str | None:
        if address and re.match(r"[a-z][a-z0-9]+:/", address) and not re.match(r"s3://[^/]", address):
            raise ValueError("must be a folder, or an address such as s3://bucket/factfold")
        return address and (address.rstrip("/") or "/")

    @field_validator("accept_warnings")
    @classmethod
    def _check_warning_codes(cls, codes: tuple[str, ...]) -> tuple[str, ...]:
        for code in codes:
            if code not in REMEDIES:
                (nearest,) = get_close_matches(code, REMEDIES, n=1, cutoff=0)
                raise ValueError(f"no warning has the code `{code}`; the nearest is `{nearest}`")
        return codes

    @field_validator("as_of")
    @classmethod
    def _check_as_of(cls, text: str) -> str:
        if text not in ("now", "latest"):
            try:
                parse_instant(text)
            except ConfigError:
                raise ValueError("must be `now`, `latest` or an ISO 8601 time") from None
        return text

    @model_validator(mode="after")
    def _check_rules(self) -> Self:
        if "" in self.predicates:
            raise ValueError("predicates: a predicate needs a name")
        _ = self.undeclared_rule
        check_segments(self.rules)
        concealed = {rule.path: name for name, rule in self.rules.items() if rule.sensitive}
        for name, rule in self.rules.items():
            for source in rule.source:
                if source not in self.sources or self.sources[source].has_statements:
                    known = ", ".join(key for key, each in self.sources.items() if not each.has_statements)
                    raise ValueError(
                        f"predicates.{name}: `{source}` is not among the sources of events: {known}"
                    )
            if rule.per and rule.per in concealed:
                raise ValueError(
                    f"predicates.{name}: `per: {rule.per}` would publish the values of the sensitive "
                    f"predicate `{concealed[rule.per]}` in `entity`"
                )
        return self

    @cached_property
    def terms(self) -> dict[str, Term]:
        return merged_terms(self.vocabulary, self.defaults.model_dump(exclude_unset=True).get("decay_rate"))

    @cached_property
    def rules(self) -> dict[str, Rule]:
        """Every predicate that the configuration or the vocabulary declares."""
        terms = self.terms
        if all(source.extract == "none" for source in self.sources.values()):
            # A field that merely shares its name with a built-in term owes that term nothing.
            voted = {name for name, predicate in self.predicates.items() if predicate.path}
            terms = {name: term for name, term in terms.items() if name not in voted - {*self.vocabulary}}
        return {
            name: resolve_rule(name, self.predicates.get(name), terms.get(name), self.defaults)
            for name in sorted({*self.predicates, *terms})
        }

    @cached_property
    def undeclared_rule(self) -> Rule:
        """The rule for a stated predicate that nothing declares."""
        return resolve_rule("", None, None, self.defaults)

    @property
    def all_rules(self) -> dict[str, Rule]:
        """The declared rules and the undeclared one, whose name is empty."""
        return {**self.rules, "": self.undeclared_rule}

    @cached_property
    def sensitive_predicates(self) -> list[str]:
        return [name for name, rule in self.rules.items() if rule.sensitive]

    def with_backup_in(self, folder: Path) -> Self:
        """Gives a copy with `backup_to` made absolute. Raises if the copy would lie where it must not."""
        address = self.backup_to
        if address is None:
            return self
        if not address.startswith("s3://"):
            address = str((folder / Path(address).expanduser()).resolve())
        if f"{address}/".startswith(f"{self.store}/"):
            raise ConfigError(
                "`backup_to` lies in the store, and would be lost with it. Choose another folder."
            )
        if self.publish_to and f"{address}/".startswith(f"{self.publish_to.rstrip('/')}/"):
            raise ConfigError(
                "`backup_to` lies in `publish_to`, whose readers must not see the evidence. Choose another prefix."
            )
        return self.model_copy(update={"backup_to": address})

    def at(self, as_of: str | None) -> Self:
        """Gives a copy with the `as_of` that a user passed, if any."""
        if as_of and as_of not in ("now", "latest"):
            parse_instant(as_of)
        return self.model_copy(update={"as_of": as_of}) if as_of else self

    def field_paths(self, source: Source) -> tuple[str, ...]:
        """Gives the fields that rules read from this source's records."""
        return tuple(sorted({source.stored_path(path) for path in self.read_paths(source)}))

    def read_paths(self, source: Source) -> set[str]:
        """Gives the fields as rules name them, where `field_paths` has a lookup's key in place of its columns."""
        if source.has_statements:
            return set()
        rules = (rule for rule in self.rules.values() if source in self._sources_of(rule))
        return {path for rule in rules for path in rule.paths_in(has_messages=source.has_messages)}

    def stored_paths(self, rule: Rule, paths: Iterable[str | None]) -> set[str]:
        """Gives the fields in which events keep what the rule reads at these paths."""
        sources = [source for source in self._sources_of(rule) if not source.has_statements]
        return {source.stored_path(path) for source in sources for path in paths if path}

    def _sources_of(self, rule: Rule) -> list[Source]:
        return [self.sources[name] for name in rule.source or self.sources]


def fingerprint(value: Any) -> str:
    """Gives a short hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]
