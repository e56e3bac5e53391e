"""The one gate through which rows enter a shard: sensitive values are sealed, and erased ones kept out."""

from dataclasses import dataclass

import pyarrow as pa

from factfold.bundled import sql
from factfold.storage.decisions import Decisions
from factfold.storage.engine import Connection, arrow, define, set_variables


@dataclass(frozen=True)
class Admission:
    decisions: Decisions
    has_key: bool
    sensitive_predicates: list[str]
    sensitive_paths: list[str]

    def admit_batch(self, con: Connection, source: str) -> None:
        """Offer the newly parsed rows in `batch` as the view `loaded`."""
        set_variables(con, {"source": source})
        self.admit(con, "select *, getvariable('source') as source, md5(text) as text_key from batch", True)

    def admit_rejects(self, con: Connection, rejects: pa.Table) -> pa.Table:
        """A reason may quote a field of the record, which must not bring an erased subject back."""
        if not (self.decisions.erasures and rejects.num_rows):
            return rejects
        con.register("parsed_rejects", rejects)
        self.decisions.find_barred(con, "parsed_rejects")
        return arrow(con, sql("load/permitted_rejects")).cast(rejects.schema)

    def admit(self, con: Connection, query: str, is_plain: bool) -> None:
        """Offer the query's rows as the view `loaded`. Plain rows have not met the store's key yet."""
        con.execute(f"create or replace temp view incoming as {query}")
        for name in ("sensitive_predicates", "sensitive_paths"):
            con.execute(f"set variable {name} = ?::varchar[]", [getattr(self, name)])
        set_variables(con, {"is_plain": is_plain and self.has_key})
        self.decisions.find_barred(con, "incoming")
        admitted = "incoming"
        if self.decisions.erasures or self.has_key:
            define(con, "load/sealed_events", "load/permitted_events")
            admitted = "permitted_events"
        con.execute(f"create or replace temp view loaded as from {admitted}")
