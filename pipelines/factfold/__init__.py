"""Turns what AI agents logged into an auditable, versioned table of facts."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from factfold.errors import FactfoldError

if TYPE_CHECKING:
    from factfold.inbox.episode_log import EpisodeLog
    from factfold.pipeline.forget import forget
    from factfold.reader.records import Fact
    from factfold.reader.store import FactStore
    from factfold.serve.memory_writer import MemoryWriter

__all__ = ["EpisodeLog", "Fact", "FactStore", "FactfoldError", "MemoryWriter", "forget"]

# Imported on first use, so that the command line starts at once.
_MODULES = {
    "EpisodeLog": "factfold.inbox.episode_log",
    "Fact": "factfold.reader.records",
    "FactStore": "factfold.reader.store",
    "MemoryWriter": "factfold.serve.memory_writer",
    "forget": "factfold.pipeline.forget",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'factfold' has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
