"""What a run would do, found by doing it in a scratch copy of the store."""

from typing import Any

import pyarrow as pa

from factfold.config.settings import Config
from factfold.pipeline.opening import open_pipeline
from factfold.pipeline.steps import Pipeline
from factfold.publish.checks import Consent
from factfold.publish.files import table_counts

_EXAMPLES = 3


def preview(config: Config, consent: Consent | None = None) -> dict[str, Any]:
    """Gives a run's summary, with the counts that it would publish, and its changes in `predicates`.

    A stated fact of someone whose messages the model has yet to read is `undecided`, and counts as staying.
    """
    with open_pipeline(config, consent, is_preview=True) as pipeline:
        pipeline.ingest()
        pipeline.extract(may_call=False)
        candidate = pipeline.consolidate()
        with pipeline.warehouse.connect() as graph:
            graph.give(all_changes=candidate.tables["changes"], unread_subjects=_unread_subjects(pipeline))
            undecided = candidate.tables["changes"].num_rows - graph.scalar(
                "select count(*) from previewed_changes"
            )
            sensitive = [*config.sensitive_predicates]
            sensitive += candidate.previous.sensitive_predicates if candidate.previous else []
            predicates = graph.rows("changes_by_predicate", examples=_EXAMPLES, sensitive=sensitive)
        # The real run would make these calls, and only their answers show how many facts end.
        unknown = ("no_owed_calls", "few_facts_ended") if undecided else ("no_owed_calls",)
        blocked = [reason for name, reason in pipeline.check().items() if name not in unknown]
        counts = table_counts(candidate.tables)
        return pipeline.summary() | {
            **{name: counts[name] for name in ("added", "updated")},
            "facts": counts["facts"] + undecided,
            "deleted": counts["deleted"] - undecided,
            "undecided": undecided,
            "as_of": candidate.as_of,
            "blocked": blocked,
            "predicates": predicates,
        }


def _unread_subjects(pipeline: Pipeline) -> pa.Table:
    parts = []
    for number in pipeline.warehouse.shards:
        with pipeline.warehouse.open(number) as shard:
            parts.append(shard.arrow("unanswered_subjects"))
    return pa.concat_tables(parts)
