"""The steps of the SQL graph that reduce texts to the words by which endings and requests find them."""

import pyarrow as pa

from factfold.engine.graph import Step
from factfold.text import gist, words

_WORDS = pa.list_(pa.string())


def _with_gists(texts: pa.Table) -> tuple[pa.Table]:
    pairs = zip(texts["predicate"].to_pylist(), texts["text"].to_pylist(), strict=True)
    found = [gist.gist_of(predicate, text) for predicate, text in pairs]
    for name in gist.Gist._fields:
        texts = texts.append_column(name, pa.array([getattr(each, name) for each in found], _WORDS))
    return (texts,)


GISTS = (
    Step(_with_gists, ("gist_texts",), ("text_gists",), (gist, words), (gist.LISTS_FILE,)),
    Step(_with_gists, ("message_texts",), ("message_gists",)),
)
