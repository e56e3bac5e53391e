"""What people decided: erasures, opt-outs and corrections. No rebuild can derive these, so they stand apart."""

import hashlib
import secrets
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Self

import pyarrow as pa
from pydantic import BaseModel, Field, ValidationError

from factfold.common.schema import TIMESTAMP
from factfold.engine.graph import Graph, session
from factfold.errors import StoreError
from factfold.store.objects import Folder
from factfold.store.sealing import Sealer
from factfold.store.store import Store

_Cipher = Callable[[str, str, str], str | None]
_FILE = "decisions/decisions.json"
_ERASURES = pa.schema(
    [
        *((name, pa.string()) for name in ("subject_key", "predicate", "episode_key")),
        *(
            (name, pa.list_(pa.string()))
            for name in ("paths", "text_keys", "thing_keys", "value_keys", "note_keys", "event_keys")
        ),
        ("cutoff", TIMESTAMP),
        ("later_times", pa.list_(TIMESTAMP)),
    ]
)


class Erasure(BaseModel):
    """Of a subject, or of one predicate or episode of theirs. Every key is a `keyed_name`."""

    subject_key: str
    # Evidence up to this time is kept out. None keeps out all of it: an opt-out, or an episode.
    cutoff: datetime | None
    # The times of stored events far in the future. They are kept out too, and do not move the cut-off.
    later_times: list[datetime] = []
    # Of a whole subject: finds their id in a file's name, whatever the tenant.
    name_key: str | None = None
    predicate: str | None = None
    # The fields that this predicate reads or once read, and no other rule does.
    paths: list[str] = []
    episode_key: str | None = None
    # The events of an episode that `episode_gap` made. They are stored without it.
    event_keys: list[str] = []
    # The messages that show the predicate's values, or the ids of the facts that rested on the episode.
    text_keys: list[str] = []
    # The named things that the predicate introduced.
    thing_keys: list[str] = []
    # The wordings of the one value that is erased. Without any, every value is.
    value_keys: list[str] = []
    # The notes that repeat what is erased.
    note_keys: list[str] = []
    is_done: bool = False

    @property
    def is_opt_out(self) -> bool:
        return self.cutoff is None and self.episode_key is None


class Correction(BaseModel):
    tenant: str
    subject: str
    predicate: str
    entity: str | None
    # None, in a removal, stands for every value. In a store with a key, it, `entity` and `reason` are sealed.
    object: str | None
    is_pin: bool
    reason: str | None
    decided_at: datetime
    is_sealed: bool = False

    def sealed(self, sealer: Sealer | None) -> Self:
        return self._through(sealer.seal, sealer.seal) if sealer and not self.is_sealed else self

    def opened(self, sealer: Sealer | None) -> Self:
        return self._through(sealer.unseal, sealer.unseal_entity) if sealer and self.is_sealed else self

    def _through(self, cipher: _Cipher, entity_cipher: _Cipher) -> Self:
        changed = {
            name: (text := getattr(self, name)) and through(text, self.tenant, self.subject)
            for name, through in (("object", cipher), ("reason", cipher), ("entity", entity_cipher))
        }
        return self.model_copy(update={**changed, "is_sealed": not self.is_sealed})


class AuditEntry(BaseModel):
    at: datetime
    action: str
    subject_key: str
    predicate: str | None = None

    @property
    def is_correction(self) -> bool:
        return self.action.startswith("correct")


class Decisions(BaseModel):
    secret: str = Field(default_factory=lambda: secrets.token_hex(32))
    erasures: list[Erasure] = []
    corrections: list[Correction] = []
    audit: list[AuditEntry] = []
    # Since when runs may not publish.
    held_at: datetime | None = None

    @property
    def store_id(self) -> str:
        """A store is known by its decisions, since nothing else in it cannot be made again."""
        return hashlib.sha256(f"store:{self.secret}".encode()).hexdigest()[:32]

    @staticmethod
    def path_in(store: Store) -> Path:
        return store.root / _FILE

    @classmethod
    def load(cls, store: Store, *, is_adopted: bool = False) -> Self:
        """Raises if they are lost, or are not those that the store last had, unless they are to be adopted."""
        # First, since `save` writes it last and a reader may hold no lock.
        noted, path = store.noted(), cls.path_in(store)
        try:
            decisions = cls.model_validate_json(path.read_bytes()) if path.exists() else cls()
        except ValidationError:
            raise StoreError(f"{path} is damaged. Restore it from a backup.") from None
        is_own = noted.get("id") == decisions.store_id
        if "id" in noted and not is_adopted and not (is_own and noted["decided"] <= len(decisions.audit)):
            fault = (
                "is older than the store"
                if is_own
                else "is another store's"
                if path.exists()
                else "is missing"
            )
            raise StoreError(
                f"{path} {fault}, so forgotten people could return. Restore the newest `decisions/` from a "
                "backup. If there is none, see `factfold adopt`."
            )
        # The rest of the store may be a backup from before these.
        for erasure in decisions.erasures[noted.get("erased", len(decisions.erasures)) :]:
            erasure.is_done = False
        return decisions

    def save(self, store: Store) -> None:
        Folder(store.root).put(_FILE, self.model_dump_json(indent=1).encode(), replace=True)
        store.note(id=self.store_id, decided=len(self.audit), erased=len(self.erasures))

    def name_key(self, name: str) -> str:
        return hashlib.sha256(f"{self.secret}:{name}".encode(errors="replace")).hexdigest()[:32]

    def subject_keys(self, tenant: str, subjects: Sequence[str]) -> dict[str, str]:
        query = "select name, keyed_name($secret, $tenant, name, null) as key from unnest($names) as t (name)"
        with session() as graph:
            found = graph.rows(query, secret=self.secret, tenant=tenant, names=list(subjects))
        return {row["name"]: row["key"] for row in found}

    def apply_to(self, graph: Graph, relation: str) -> None:
        """Let the graph find `matching_erasures`: those that concern a subject of that relation."""
        graph.bind(secret=self.secret)
        graph.give(
            erasures=pa.Table.from_pylist([dict(entry) for entry in self.erasures], _ERASURES),
            people=f"select distinct tenant, subject from {relation}"
            if self.erasures
            else "select '' as tenant, '' as subject where false",
        )
