"""What a run would do, found by doing it in a scratch copy of the store."""

from typing import Any

from factfold.config.settings import Config
from factfold.pipeline.opening import open_pipeline
from factfold.publish.checks import Consent
from factfold.publish.files import table_counts

_EXAMPLES = 3


def preview(config: Config, consent: Consent | None = None) -> dict[str, Any]:
    """Gives a run's summary, with the counts that it would publish, and its changes in `predicates`."""
    with open_pipeline(config, consent, is_preview=True) as pipeline:
        pipeline.ingest()
        pipeline.extract(may_call=False)
        candidate = pipeline.consolidate()
        # The real run would make these calls.
        blocked = [reason for name, reason in pipeline.check().items() if name != "no_owed_calls"]
        with pipeline.warehouse.connect() as graph:
            graph.give(previewed_changes=candidate.tables["changes"])
            sensitive = [*config.sensitive_predicates]
            sensitive += candidate.previous.sensitive_predicates if candidate.previous else []
            predicates = graph.rows("changes_by_predicate", examples=_EXAMPLES, sensitive=sensitive)
        counts = table_counts(candidate.tables)
        return pipeline.summary() | {
            **{name: counts[name] for name in ("facts", "added", "updated", "deleted")},
            "as_of": candidate.as_of,
            "blocked": blocked,
            "predicates": predicates,
        }
