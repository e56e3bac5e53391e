"""What the routes work on: one store, and its configuration if there is one."""

import asyncio
from functools import lru_cache
from pathlib import Path

from factfold.config.load import load_config
from factfold.config.settings import Config
from factfold.errors import ConfigError, StoreError
from factfold.reader.store import FactStore
from factfold.serve.memory_writer import MemoryWriter
from factfold.serve.watch import Watcher
from factfold.store.table import VersionedTable

_TENANTS_KEPT = 64


class Service:
    def __init__(
        self,
        location: str,
        config_file: Path | None = None,
        config: Config | None = None,
        *,
        watch: bool = False,
    ) -> None:
        self.location = location
        self.config = config
        self._config_file = config_file and config_file.resolve()
        self.watcher = Watcher(self._config_file, config) if watch and self._config_file and config else None
        # Set when the server is told to stop.
        self.stopping = asyncio.Event()
        self.reader = lru_cache(_TENANTS_KEPT)(self._reader)
        self.writer = lru_cache(_TENANTS_KEPT)(self._writer)
        if config is None:
            # Nothing here could publish a first version, so the path is mistyped.
            self.table.manifest()

    @property
    def table(self) -> VersionedTable:
        return VersionedTable(self.location)

    @property
    def folder(self) -> str:
        """For what reads the evidence, which is never on S3."""
        if self.location.startswith("s3://"):
            raise StoreError("This server reads published versions alone, and the evidence is not there.")
        return self.location

    def current_config(self) -> Config:
        """The configuration as its file has it now."""
        return load_config(self._required_file(), Path(self.location))

    def _reader(self, tenant: str) -> FactStore:
        return FactStore(self.location, tenant)

    def _writer(self, tenant: str) -> MemoryWriter:
        return MemoryWriter(self._required_file(), tenant, store=self.location, watcher=self.watcher)

    def _required_file(self) -> Path:
        if self._config_file is None:
            raise ConfigError("This server only reads, since it was started without `--config`.")
        return self._config_file
