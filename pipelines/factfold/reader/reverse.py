"""Look-ups across a tenant's subjects. They work on columns, since a value may have millions of holders."""

import pyarrow as pa

from factfold.common.names import COHORT_SUBJECT
from factfold.common.values import compared
from factfold.reader.records import Fact
from factfold.reader.selection import Filters, select
from factfold.reader.snapshot import Snapshot, as_records


def subjects(snapshot: Snapshot) -> list[str]:
    import pyarrow.compute as pc

    rows = snapshot.fact_table()
    return _in_order(rows["subject"].filter(pc.not_equal(rows["subject"], COHORT_SUBJECT)))


def subjects_with(snapshot: Snapshot, predicate: str, value: object, filters: Filters) -> list[str]:
    import pyarrow.compute as pc

    rows = snapshot.fact_table(predicate)
    case_sensitive = snapshot.manifest.predicate(predicate).case_sensitive
    wanted = compared(value, case_sensitive)
    spellings = [
        text for text in rows["object"].unique().to_pylist() if compared(text, case_sensitive) == wanted
    ]
    is_per = bool(snapshot.manifest.predicate(predicate).per)
    is_own = pc.or_(rows["entity"].is_null(), is_per)
    is_about_a_person = pc.and_(is_own, pc.not_equal(rows["subject"], COHORT_SUBJECT))
    rows = rows.filter(pc.and_(is_about_a_person, pc.is_in(rows["object"], pa.array(spellings, pa.string()))))
    covered = [
        fact
        for fact in snapshot.covered()
        if (fact.predicate, compared(fact.object, case_sensitive)) == (predicate, wanted)
        and (is_per or not fact.entity)
    ]
    if not (filters or covered) and rows["expires_at"].null_count == rows.num_rows:
        return _in_order(rows["subject"].filter(pc.equal(rows["status"], "active")))
    facts = [*as_records(Fact, rows), *covered]
    return sorted({fact.subject for fact in select(facts, snapshot.manifest, **filters)})


def _in_order(subjects: pa.ChunkedArray) -> list[str]:
    return sorted(subjects.unique().to_pylist())
