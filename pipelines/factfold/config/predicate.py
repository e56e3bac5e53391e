"""`defaults` and `predicates`, and the rule that they resolve to."""

import logging
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, TypeAdapter

from factfold.config.calibration import Calibration
from factfold.config.conditions import Bins, Comparison, Condition
from factfold.config.section import Section, TextList
from factfold.config.text import Term

log = logging.getLogger("factfold")

SUPPORT_BY_RISK = {"low": 0.50, "normal": 0.70, "high": 0.90}

Vote = Literal["last", "first", "majority", "count", "sum"]


class Defaults(Section):
    min_support: float = Field(default=0.70, gt=0, le=1)
    risk: Literal["low", "normal", "high"] | None = None
    min_episodes: int = Field(default=3, ge=1, le=1_000_000)
    min_statements: int = Field(default=1, ge=1, le=1_000_000)
    decay_rate: float = Field(default=0.01, ge=0)
    review_below: float = Field(default=0.30, ge=0, le=1)
    window: int | Literal["all"] = "all"
    case_sensitive: bool = False
    count_memory_uses: bool = False


class Shared(Section):
    min_subjects: int = Field(default=3, ge=1, le=1_000_000)


class Cohort(Section):
    by: str | None = None
    min_subjects: int = Field(default=10, ge=2, le=1_000_000)


def _switch(given: Any) -> Any:
    """`true` stands for the section with its defaults, and `false` for none."""
    if given is None or isinstance(given, dict | Section):
        return given
    return {} if TypeAdapter(bool).validate_python(given) else None


class Predicate(Defaults):
    path: str | None = Field(default=None, alias="from")
    source: TextList = ()
    where: dict[str, Condition] = {}
    per: str | None = None
    vote: Vote = "last"
    bins: Bins = {}
    values: Literal["one", "many"] = "one"
    aliases: dict[str, TextList] = {}
    sensitive: bool = False
    protected: bool = False
    core: bool = False
    shared: Annotated[Shared | None, BeforeValidator(_switch)] = None
    cohort: Annotated[Cohort | None, BeforeValidator(_switch)] = None
    calibration: Calibration | None = None


@dataclass(frozen=True)
class Rule:
    """One predicate with every setting decided."""

    predicate: str
    path: str | None
    where: dict[str, tuple[str, ...] | Comparison]
    values: Literal["one", "many"]
    aliases: dict[str, tuple[str, ...]]
    min_support: float
    min_episodes: int
    min_statements: int
    decay_rate: float
    review_below: float
    window: int | None
    case_sensitive: bool
    count_memory_uses: bool
    sensitive: bool
    protected: bool
    core: bool
    shared: Shared | None
    cohort: Cohort | None
    calibration: dict[str, float]
    sentence: str | None
    opposite: str | None
    varies_after: str | None
    varies_unless: tuple[str, ...] = ()
    source: tuple[str, ...] = ()
    per: str | None = None
    vote: Vote = "last"
    bins: dict[str, Decimal] = field(default_factory=dict)

    @property
    def paths(self) -> tuple[str, ...]:
        """The fields that it reads."""
        return tuple(filter(None, (self.path, self.per, *self.where)))

    @property
    def skips_declined_calls(self) -> bool:
        """Whether it reads tool calls, and its `where` does not itself choose among their statuses."""
        reads_calls = any(path.startswith(("tool.", "call.")) for path in self.paths)
        return reads_calls and "call.status" not in self.where

    @property
    def min_subjects(self) -> int:
        """How many different subjects a shared value needs. It is 0 where each subject has their own ballot."""
        return self.shared.min_subjects if self.shared else 0

    @property
    def cohort_by(self) -> str | None:
        return self.cohort.by if self.cohort else None

    def paths_in(self, *, has_messages: bool) -> tuple[str, ...]:
        """The fields that it needs of a source's records."""
        return (*self.paths, "call.declined") if has_messages and self.skips_declined_calls else self.paths

    @property
    def ballot(self) -> str:
        """The settings that a calibration depends on."""
        return (
            f"values {self.values}, window {self.window or 'all'}, "
            f"min_support {self.min_support}, min_episodes {self.min_episodes}"
            + (f", per {self.per}" if self.per else "")
            + (f", vote {self.vote}" if self.vote != "last" else "")
            + (f", shared by {self.min_subjects}" if self.shared else "")
            + "".join(f", from {bound}" for bound in sorted(self.bins.values()))
        )


def resolve_rule(name: str, own: Predicate | None, term: Term | None, defaults: Defaults) -> Rule:
    """The predicate's own settings win over the vocabulary's, and those over the defaults."""
    settings: dict[str, Any] = {**dict(Term()), **dict(Predicate())}
    if term or not own:
        settings["values"] = "many"
    for layer in (defaults, term, own):
        given = {key: getattr(layer, key) for key in layer.model_fields_set} if layer else {}
        if "risk" in given:
            given.setdefault("min_support", SUPPORT_BY_RISK[given["risk"]])
        settings |= given
    if own and own.vote != "last":
        settings["values"] = own.values
    if settings["window"] == "all":
        settings["window"] = None
    calibration, settings["calibration"] = settings["calibration"], {}
    rule = Rule(name, **{key: settings[key] for key in Rule.__annotations__ if key != "predicate"})
    if problem := _contradiction(rule):
        raise ValueError(f"predicates.{name}: {problem}" if own else f"defaults: {problem}")
    return _calibrated(rule, calibration) if calibration else rule


def check_segments(rules: dict[str, Rule]) -> None:
    """Raises if a `cohort.by` names no predicate that can sort subjects into segments."""
    for name, rule in rules.items():
        if rule.cohort_by is None:
            continue
        by, place = rules.get(rule.cohort_by), f"predicates.{name}.cohort.by: `{rule.cohort_by}`"
        if by is None or by is rule:
            raise ValueError(f"{place} is not another predicate. Declare it under `predicates`")
        if by.sensitive:
            raise ValueError(f"{place} is `sensitive`, and `segment` would show its values in the clear")
        if by.shared or by.per:
            raise ValueError(f"{place} has `shared` or `per`, so it gives a subject no value of their own")


def _calibrated(rule: Rule, calibration: Calibration) -> Rule:
    if calibration.fitted_for == rule.ballot:
        return replace(rule, calibration=calibration.coefficients)
    log.warning(
        "%s",
        f"`{rule.predicate}` was calibrated for {calibration.fitted_for}, but now has {rule.ballot}. "
        "Its `calibrated_confidence` is null until you run `factfold tune --keep-settings --write`.",
    )
    return rule


def _contradiction(rule: Rule) -> str | None:
    if rule.values == "one" and rule.min_support < 0.5 and (rule.path or rule.cohort):
        return "`min_support` must be at least 0.5, unless `values` is `many`"
    if rule.window is not None and rule.window < rule.min_episodes:
        return f"a `window` of {rule.window} can never hold `min_episodes` ({rule.min_episodes})"
    if rule.sensitive and rule.cohort:
        return "a `sensitive` predicate cannot have a `cohort` default"
    if rule.shared and rule.sensitive:
        return "a `sensitive` predicate cannot be `shared`, since every subject would see its values"
    if rule.shared and rule.cohort:
        return "a `shared` predicate holds for everyone already, so it cannot have a `cohort` default"
    if rule.window is not None and rule.window < rule.min_subjects:
        return f"a `window` of {rule.window} can never hold `min_subjects` ({rule.min_subjects})"
    names: dict[str, str] = {}
    for name, aliases in rule.aliases.items():
        for alias in (name, *aliases):
            if names.setdefault(alias if rule.case_sensitive else alias.lower(), name) != name:
                return f"`{alias}` stands under two names in `aliases`"
    for key in ("where", "source", "per", "bins", "vote", "shared"):
        if not rule.path and getattr(rule, key) not in (None, {}, (), "last"):
            return f"`{key}` needs `from`"
    if rule.values == "many" and rule.vote != "last":
        return f"`vote: {rule.vote}` picks one value for each episode, so `values` cannot be `many`"
    if rule.sensitive and rule.per:
        return (
            "a `sensitive` predicate cannot have `per`, since `entity` would show the context in the clear. "
            "Write a sensitive predicate for each context, with `where`"
        )
    return None
