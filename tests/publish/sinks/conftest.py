import os
import socket
import subprocess
import time
from importlib.util import find_spec
from pathlib import Path

import pytest


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def postgres_url():
    return os.environ.get("FACTFOLD_TEST_POSTGRES") or pytest.skip("run under .ci/with-postgres")


@pytest.fixture
def bolt(tmp_path):
    """A sink's settings for ArcadeDB, a graph database that speaks Neo4j's protocol and Cypher."""
    home, port = Path(find_spec("arcadedb").origin).parent, free_port()
    settings = {
        "server.rootPath": tmp_path,
        "server.rootPassword": "factfold-test",
        "server.defaultDatabases": "facts[root]",
        "server.plugins": "Bolt:com.arcadedb.bolt.BoltProtocolPlugin",
        "server.httpIncomingHost": "127.0.0.1",
        "server.httpIncomingPort": free_port(),
        "serverMetrics": "false",
        "bolt.host": "127.0.0.1",
        "bolt.port": port,
    }
    command = [
        home / "jre/bin/java",
        # It starts in half the time without the optimising compiler.
        *("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx1g", "-cp", home / "jars/*"),
        *(f"-Darcadedb.{name}={value}" for name, value in settings.items()),
        "com.arcadedb.server.ArcadeDBServer",
    ]
    log = tmp_path / "arcadedb.log"
    with log.open("w") as out, subprocess.Popen(command, cwd=tmp_path, stdout=out, stderr=out) as server:
        try:
            while "ArcadeDB Server started" not in log.read_text():
                assert server.poll() is None, log.read_text()
                time.sleep(0.1)
            yield {
                "url": f"bolt://127.0.0.1:{port}",
                "user": "root",
                "password": "factfold-test",
                "database": "facts",
            }
        finally:
            server.kill()
