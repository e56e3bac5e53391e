"""Fields that a record has from where it stands: its `key=value` folders, and its line's prefix."""

import re
from collections.abc import Mapping
from urllib.parse import unquote

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from factfold.ingest.readers.records import records

_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


def folder_fields(path: str) -> dict[str, str]:
    """The keys and values of the path's `key=value` folders. Of two folders with one key, the inner wins."""
    folders = path.encode(errors="replace").decode().split("/")[:-1]
    pairs = (match.groups() for folder in folders if (match := re.fullmatch(r"([\w.-]+)=(.*)", folder)))
    return {key: unquote(value) for key, value in pairs if value != _HIVE_NULL}


def with_folder_fields(batch: pa.RecordBatch, fields: Mapping[str, str]) -> pa.RecordBatch:
    texts, originals = batch["record"], batch["original"]
    for key, value in fields.items():
        texts = with_field(texts, key, orjson.dumps(value).decode())
        # The same row in two folders is two records.
        originals = pc.binary_join_element_wise(originals, value, "\x1f")
    return records(batch["line"], texts, originals, batch["problem"]) if fields else batch


def with_field(texts: pa.StringArray, key: str, values: pa.StringArray | str) -> pa.StringArray:
    """The records with these JSON values under the key. A record keeps a field of its own with that name."""
    name = orjson.dumps(key).decode()
    is_lacking = pc.match_substring_regex(texts, r'^\{\s*"')
    may_have = pc.and_(is_lacking, pc.match_substring(texts, name)).fill_null(False)
    if may_have.true_count:
        lacks = [_lacks(text, key) for text in texts.filter(may_have).to_pylist()]
        is_lacking = pc.replace_with_mask(is_lacking, may_have, pa.array(lacks))
    extended = pc.binary_join_element_wise(f"{{{name}:", values, ",", pc.utf8_ltrim(texts, "{"), "")
    return pc.coalesce(pc.if_else(is_lacking, extended, None), texts)


def _lacks(text: str, key: str) -> bool:
    try:
        return key not in orjson.loads(text)
    except orjson.JSONDecodeError:
        return False
