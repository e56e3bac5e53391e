"""The files of `sql/habits/`, which join the graph only where a rule needs them. Other rules plan no more SQL."""

from collections.abc import Collection

from factfold.engine.graph import Graph
from factfold.engine.queries import query_files

# By feature: each table, and the file that stands in for it. That file reads the table's own as `plain_<table>`.
_STAND_INS = {
    "selection": {"shown_items": "selected_items"},
    "lookups": {"readable_sets": "looked_up_sets"},
    "contexts": {"round_intervals": "named_intervals", "new_tallies": "named_tallies"},
    "weighing": {"votes": "all_votes", "spellings": "all_spellings"},
    "whole_records": {"distinct_events": "distinct_records"},
    "gaps": {"distinct_events": "gapped_events", "replayed_subjects": "resumed_subjects"},
}


def add_features(graph: Graph, features: Collection[str]) -> None:
    for name, stand_ins in _STAND_INS.items():
        for table, stand_in in stand_ins.items() if name in features else ():
            plain = query_files()[table].read_text(encoding="utf-8")
            graph.give(**{f"plain_{table}": plain, table: f"from {stand_in}"})
    if "gaps" in features and "whole_records" not in features:
        graph.give(distinct_records="from plain_distinct_events")


def feature_files(features: Collection[str]) -> list[str]:
    return [file for name in features for file in _STAND_INS.get(name, {}).values()]
