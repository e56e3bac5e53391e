"""What people decided: erasures, opt-outs and corrections. No rebuild can derive these, so they stand apart."""

import hashlib
import secrets
import unicodedata
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Self

import pyarrow as pa
from pydantic import BaseModel, Field, ValidationError

from factfold.common.schema import TIMESTAMP
from factfold.engine.graph import Graph, Step
from factfold.errors import StoreError
from factfold.store.erasures import Erasure, KeptMessage, erasures_table, keyed_name
from factfold.store.links import Links
from factfold.store.objects import Folder
from factfold.store.sealing import Sealer
from factfold.store.store import Store

__all__ = ["AuditEntry", "ChatRequest", "Correction", "Decisions", "Erasure", "Search"]

# How long the warehouse keeps what a user asked to have forgotten, so that a misread request can be dismissed.
GRACE = timedelta(days=30)
_FILE = "decisions/decisions.json"
_REQUESTS = pa.schema(
    {
        **dict.fromkeys(("request_id", "subject_key"), pa.string()),
        "asked_at": TIMESTAMP,
        "is_dismissed": pa.bool_(),
        "message_keys": pa.list_(pa.string()),
        "searches": pa.list_(
            pa.struct({"predicate": pa.string(), "word_keys": pa.list_(pa.list_(pa.string()))})
        ),
    }
)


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
        return self._through(sealer.seal) if sealer and not self.is_sealed else self

    def opened(self, sealer: Sealer | None) -> Self:
        return self._through(sealer.unseal) if sealer and self.is_sealed else self

    def _through(self, cipher: Callable[[str, str, str], str]) -> Self:
        changed = {
            name: (text := getattr(self, name)) and cipher(text, self.tenant, self.subject)
            for name in ("object", "reason", "entity")
        }
        return self.model_copy(update={**changed, "is_sealed": not self.is_sealed})


class Search(BaseModel):
    """What a request names. A text is about it if it has a word of each list."""

    predicate: str
    word_keys: list[list[str]]


class ChatRequest(BaseModel):
    """A user's request to forget. It is kept by keyed hash, so that it outlasts its own words."""

    request_id: str
    subject_key: str
    asked_at: datetime
    honoured_at: datetime
    dismissed_at: datetime | None = None
    erased_at: datetime | None = None
    # What it takes out. Counts pass over these until the warehouse is erased too.
    erasures: list[Erasure] = []
    # The messages that it withholds, by `message_name`.
    message_keys: list[str] = []
    # What is not to be kept in future either.
    searches: list[Search] = []
    # The pins that it took out. They return if it is dismissed.
    corrections: list[Correction] = []

    @property
    def erase_at(self) -> datetime:
        return self.honoured_at + GRACE

    def close(self) -> None:
        """Note that the warehouse has lost all that it covers. Only its searches still apply."""
        self.erased_at = self.erased_at or datetime.now(UTC)
        self.erasures, self.message_keys, self.corrections = [], [], []


class AuditEntry(BaseModel):
    at: datetime
    action: str
    subject_key: str
    predicate: str | None = None

    @property
    def is_correction(self) -> bool:
        return self.action.startswith("correct")


class DroppedFile(BaseModel):
    """What the ledger knows a dropped file by."""

    source: str
    path_key: str
    size: int
    digest: str


class Decisions(BaseModel):
    secret: str = Field(default_factory=lambda: secrets.token_hex(32))
    erasures: list[Erasure] = []
    corrections: list[Correction] = []
    audit: list[AuditEntry] = []
    requests: list[ChatRequest] = []
    kept_messages: list[KeptMessage] = []
    links: Links = Links()
    # A warehouse that is built anew leaves these out.
    dropped_files: list[DroppedFile] = []
    # The keys that `rekey` replaced, oldest first, sealed with the present one. Stored messages are known by them.
    earlier_keys: list[str] = []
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

    def subject_key(self, tenant: str, name: str) -> str:
        """How a decision names a subject. `matching_erasures.sql` finds them again by it."""
        return keyed_name(self.secret, tenant, unicodedata.normalize("NFC", name), None)

    def subject_keys(self, tenant: str, subjects: Sequence[str]) -> dict[str, str]:
        return {name: self.subject_key(tenant, name) for name in subjects}

    def all_subject_keys(self, tenant: str, name: str) -> set[str]:
        """Each key that a decision about the subject may have. Earlier releases hashed a name as it was typed."""
        forms = {name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)}
        return {keyed_name(self.secret, tenant, form, None) for form in forms}

    def apply_to(self, graph: Graph, relation: str) -> None:
        """Let the graph find the erasures and requests that concern a subject of that relation."""
        standing = [request for request in self.requests if not request.dismissed_at]
        requests = [
            each.model_dump(include={*_REQUESTS.names}) | {"is_dismissed": bool(each.dismissed_at)}
            for each in self.requests
        ]
        graph.bind(secret=self.secret)
        graph.add_steps(_DECOMPOSING)
        graph.give(
            erasures=erasures_table((erasure, None) for erasure in self.erasures),
            request_erasures=erasures_table(
                (erasure, request.request_id) for request in standing for erasure in request.erasures
            ),
            chat_requests=pa.Table.from_pylist(requests, _REQUESTS),
            people=f"select distinct tenant, subject from {relation}"
            if self.erasures or self.requests
            else "select '' as tenant, '' as subject where false",
        )


def _decomposed(people: pa.Table) -> tuple[pa.Table]:
    names = [unicodedata.normalize("NFD", name) for name in people["subject"].to_pylist()]
    return (people.append_column("name", pa.array(names, pa.string())),)


# DuckDB cannot decompose a name.
_DECOMPOSING = Step(_decomposed, ("accented_people",), ("decomposed_people",))
