import zlib

import numpy as np
import pytest

from factfold.publish import files
from factfold.store import ordering
from factfold.text import embedding


@pytest.fixture
def small_parts(monkeypatch):
    """A few dozen rows fill several parts, groups and chunks."""
    monkeypatch.setattr(files, "MIN_SHARED_ROWS", 0)
    monkeypatch.setattr("factfold.publish.history.MIN_SHARED_ROWS", 0)
    monkeypatch.setattr(files, "_MIN_MERGED_PARTS", 3)
    monkeypatch.setattr(files, "_MIN_GROWTH", 2)
    monkeypatch.setattr(ordering, "_CHUNK_ROWS", 9)
    for name in files.PART_ROWS:
        monkeypatch.setitem(files.PART_ROWS, name, 16)
        monkeypatch.setitem(files._GROUP_ROWS, name, 4)


class StandIn:
    name, dimensions = "stand-in", 2

    def __init__(self):
        self.texts = []

    def embed(self, texts):
        self.texts += texts
        return np.array([self.vector(text) for text in texts], np.float32)

    @staticmethod
    def vector(text):
        return [zlib.crc32(text.encode()) % 1000, 1]


@pytest.fixture
def model(monkeypatch):
    model = StandIn()
    monkeypatch.setenv(embedding.SETTING, "on")
    monkeypatch.setattr(embedding, "_load", lambda _: model)
    monkeypatch.setattr(embedding, "_model_name", lambda _: model.name)
    return model
