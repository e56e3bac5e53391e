"""Runs the commands of `docs/examples/deploy/` as its manifests give them, against the S3 server."""

# ruff: noqa: F811

import json
import os
import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx2
import pytest
from ruamel.yaml import YAML

from tests.project import lines
from tests.servers import bucket  # noqa: F401

CHECKOUT = Path(__file__).parents[1]
EXAMPLE = CHECKOUT / "docs/examples/deploy"


def container(pod):
    (only,) = pod["template"]["spec"]["containers"]
    return only


@pytest.mark.slow
def test_jobs_on_empty_disks_carry_on_and_the_server_reads_what_they_publish(
    bucket, cli, monkeypatch, tmp_path
):
    yaml = YAML(typ="safe")
    job = container(yaml.load(EXAMPLE / "nightly.yaml")["spec"]["jobTemplate"]["spec"])
    server = container(next(yaml.load_all((EXAMPLE / "server.yaml").read_text()))["spec"])
    copied = {
        line.split()[-1]: line.split()[1:-1]
        for line in re.findall("^COPY .*", (EXAMPLE / "Dockerfile").read_text(), re.M)
    }
    assert all((CHECKOUT / source).exists() for sources in copied.values() for source in sources)
    variables = {each["name"]: each["value"] for each in job["env"]}
    own = {name: bucket.name for name in variables if name.endswith("_BUCKET")}
    own["FACTFOLD_CONFIG"] = str(CHECKOUT / copied[variables["FACTFOLD_CONFIG"]][0])

    def in_new_pod(disk, *arguments):
        with monkeypatch.context() as patch:
            for name, value in (variables | own | {"WORK_DIR": str(tmp_path / disk)}).items():
                patch.setenv(name, value)
            return json.loads(cli(*arguments, "--format", "json").out)

    def log(night, **days_ago):
        now = datetime.now(UTC)
        events = [
            {"user": user, "time": (now - timedelta(days=day)).isoformat(), "format": "csv"}
            for user, days in days_ago.items()
            for day in days
        ]
        return bucket.put_object(Key=f"events/{night}/a.jsonl", Body=lines(events))

    first = log(1, ana=[3, 4], zzq=[3, 4, 5])
    assert in_new_pod("first", *job["args"])["facts"] == 1
    first.delete()
    log(2, ana=[1])
    second = in_new_pod("second", *job["args"])
    assert (second["version"], second["events_read"], second["facts"]) == (2, 1, 2)
    assert in_new_pod("third", "forget", "zzq", "--yes")["erased"]
    assert [run["version"] for run in in_new_pod("fourth", "runs")] == [2, 1]

    swapped = {"0.0.0.0": "127.0.0.1", "8000": "0"}
    arguments = [
        swapped.get(each, each).replace(variables["MEMORY_BUCKET"], bucket.name) for each in server["args"]
    ]
    environment = os.environ | {each["name"]: "secret" for each in server["env"]}
    command = [sys.executable, "-m", "factfold", *arguments]
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            url = next(
                match[0] for line in process.stderr if (match := re.search(r"http://[\d.]+:\d+", line))
            )
            with httpx2.Client(base_url=url, trust_env=False, timeout=60) as client:
                assert client.get(server["readinessProbe"]["httpGet"]["path"]).json()["status"] == "ok"
                client.headers["Authorization"] = "Bearer secret"
                assert ["csv" in client.get(f"/v1/facts?subject={name}").text for name in ("ana", "zzq")] == [
                    True,
                    False,
                ]
        finally:
            process.kill()
