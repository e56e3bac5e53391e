"""Counts the facts that a proposal would give, with a real run on a temporary store."""

import glob
import logging
import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from factfold.analysis.propose.document import document
from factfold.analysis.propose.proposal import Proposal
from factfold.analysis.propose.sample import Sample
from factfold.config.load import load_config
from factfold.config.predicate import Defaults
from factfold.config.settings import Config
from factfold.config.text import Llm
from factfold.errors import FactfoldError
from factfold.pipeline import open_pipeline, run
from factfold.store.table import VersionedTable


@dataclass(frozen=True)
class Trial:
    facts: Counter[str]
    newest_at: datetime
    # What `extract: llm` would need for the same messages.
    llm_calls: int = 0
    llm_input_tokens: int = 0

    @property
    def is_old(self) -> bool:
        """Tells whether a fact that only just qualified at the newest event would be stale today."""
        rule = Defaults()
        return (datetime.now(UTC) - self.newest_at).days > math.log(
            rule.min_support / rule.review_below
        ) / rule.decay_rate


def try_out(proposal: Proposal, sample: Sample) -> Trial:
    with TemporaryDirectory(prefix="factfold-init-") as name:
        folder = Path(name)
        paths = [glob.escape(path) for path in sample.paths]
        if not (sample.is_whole and paths):
            sample.write(folder / "sample.jsonl")
            proposal, paths = replace(proposal, encoding="utf-8"), ["sample.jsonl"]
        file = folder / "factfold.yaml"
        file.write_text(
            document(replace(proposal, as_of="latest", store="store", database={}), paths), encoding="utf-8"
        )
        config = load_config(file).model_copy(update={"publish_messages": False, "embed_messages": False})
        with _logging_from(logging.WARNING):
            if blocked := run(config)["blocked"]:
                raise FactfoldError(" ".join(blocked))
        table = VersionedTable(config.store)
        manifest = table.manifest()
        predicates = table.read(manifest, "facts", ["predicate"])["predicate"]
        cost = _llm_cost(config) if proposal.has_messages else (0, 0)
        return Trial(Counter(predicates.to_pylist()), manifest.as_of, *cost)


def _llm_cost(config: Config) -> tuple[int, int]:
    """Gives the calls and input tokens that a dry run counts. It calls no model."""
    sources = {name: source.model_copy(update={"extract": "llm"}) for name, source in config.sources.items()}
    asking = config.model_copy(update={"sources": sources, "llm": Llm(model="any")})
    with _logging_from(logging.ERROR), open_pipeline(asking) as pipeline:
        owed = pipeline.extract(may_call=False)
    return owed.llm_owed, owed.llm_owed_tokens


@contextmanager
def _logging_from(least: int) -> Iterator[None]:
    """The progress of a trial would read like that of a real run."""
    log = logging.getLogger("factfold")
    level = log.level
    log.setLevel(least)
    try:
        yield
    finally:
        log.setLevel(level)
