"""Reads the file that `identities` names."""

import pyarrow as pa

from factfold.common.names import COHORT_SUBJECT, DEFAULT_TENANT
from factfold.config.source import PLACEHOLDER_IDS, Identities
from factfold.engine.graph import session
from factfold.errors import ConfigError, UnreadableFileError
from factfold.ingest.limits import MAX_ID_CHARACTERS
from factfold.ingest.side_tables import read_side_table
from factfold.store.people import LINKED_IDS


def read_identities(identities: Identities | None) -> pa.Table:
    """One row for each tenant, alias and subject that the file lists."""
    if identities is None:
        return LINKED_IDS.empty_table()
    with session() as graph:
        try:
            read_side_table(
                graph,
                identities.path,
                [identities.encoding],
                ("alias", "subject", "tenant"),
                (*PLACEHOLDER_IDS, "#N/A"),
                optional=["tenant"],
                may_be_empty=True,
            )
            graph.bind(
                default_tenant=DEFAULT_TENANT, cohort_subject=COHORT_SUBJECT, max_id_length=MAX_ID_CHARACTERS
            )
            for row in graph.rows("from listed_ids where problem is not null order by line limit 1"):
                raise UnreadableFileError(f"line {row['line']}: {row['problem']}.")
        except UnreadableFileError as error:
            raise ConfigError(f"Cannot use `identities`, {identities.path}: {error}") from None
        return graph.arrow("select distinct tenant, alias, subject from listed_ids").cast(LINKED_IDS)
