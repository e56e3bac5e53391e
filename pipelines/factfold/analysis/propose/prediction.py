"""Tries fields on the sample: which one holds episodes, and which predict a subject's next episode."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import pyarrow as pa

from factfold.analysis.propose.predicates import Candidate
from factfold.analysis.propose.sample import Sample
from factfold.config.source import Source
from factfold.engine.graph import Graph, session
from factfold.ingest.lookup import typed_value
from factfold.ingest.mapping import define_record_time

_MAX_RECORDS = 100_000
_MAX_CONTEXTS = 5
_MAX_EPISODE_FIELDS = 12
# With fewer held-out episodes, a figure says little.
_MIN_EPISODES = 30
# Past this share of episodes that show several values, the last line is a poor stand-in for the episode.
_MIXED_SHARE = 0.1
_MIN_CONTEXT_GAIN = 0.05


def episode_field(sample: Sample, source: Source, paths: Sequence[str]) -> str | None:
    """Finds the field that holds episodes, such as a basket, under whatever name."""
    if not paths or len(sample.texts) < _MIN_EPISODES:
        return None
    with _sampled(sample, source, paths[:_MAX_EPISODE_FIELDS]) as graph:
        return next((row["path"] for row in graph.rows("episode_fields")), None)


def with_predictions(sample: Sample, source: Source, candidates: list[Candidate]) -> list[Candidate]:
    """Gives the candidates with their figures, each followed by its best context if that predicts better."""
    single = {each.path: each for each in candidates if not each.is_many}
    if not single or len(sample.texts) < 3 * _MIN_EPISODES:
        return candidates
    with _sampled(sample, source, [*single]) as graph:
        rows = graph.rows("next_episode_scores", context_paths=[*single][:_MAX_CONTEXTS])
    rows = [row for row in rows if row["episodes"] >= _MIN_EPISODES]
    found = []
    for candidate in candidates:
        own = [row for row in rows if row["path"] == candidate.path]
        for row in own:
            row["vote"] = "majority" if row["mixed_share"] > _MIXED_SHARE else None
            row["figure"] = f"predicts {row['share']:.0%} of {row['episodes']:,} next episodes"
        if plain := next((row for row in own if not row["per"]), None):
            figure = f"{plain['figure']}; everyone's commonest value, {plain['crowd_share']:.0%}"
            candidate = replace(
                candidate, vote=plain["vote"], prediction=figure, predicts=plain["beats_crowd"]
            )
        found.append(candidate)
        for row in own:
            if (
                row["beats_crowd"]
                and row["beats_overall"]
                and row["share"] - row["overall_share"] >= _MIN_CONTEXT_GAIN
            ):
                figure = f"{row['figure']}; without the context, {row['overall_share']:.0%}"
                name = f"{candidate.name}_by_{single[row['per']].name}"
                found.append(
                    replace(
                        candidate,
                        name=name,
                        per=row["per"],
                        vote=row["vote"],
                        prediction=figure,
                        predicts=True,
                    )
                )
                break
    return found


@contextmanager
def _sampled(sample: Sample, source: Source, paths: Sequence[str]) -> Iterator[Graph]:
    """Gives a graph with all the sample's records of some of its subjects."""
    fields = source.fields
    subject, episode = _key([fields.tenant, fields.subject]), _key(fields.episode)
    step = math.ceil(len(sample.texts) / _MAX_RECORDS)
    with session() as graph:
        define_record_time(graph, source)
        graph.bind(paths=list(paths), null_values=["", *source.null_values])
        chosen = f"select record, {_key([fields.subject])} as own from texts where md5_number_lower(own) % {step} = 0"
        graph.give(
            texts=pa.table({"record": sample.texts}),
            timed_records=f"""-- materialized
                select
                    row_number() over () as record_no, {subject} as subject, {_key([fields.time])} as time,
                    {episode} as episode, [{", ".join(_key([path]) for path in paths)}] as cells
                from ({chosen}) where present(own, $null_values) is not null""",
            sampled_records="select *, record_time(time) as occurred_at from timed_records",
        )
        yield graph


def _key(paths: Sequence[str | None]) -> str:
    parts = [f"({typed_value(path)} ->> '$')" for path in paths if path]
    return f"nullif(trim(concat_ws('/', {', '.join(parts)})), '')" if parts else "null::varchar"
