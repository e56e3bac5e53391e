"""Fixtures for the servers that `.ci/with-postgres` and `.ci/with-s3` start."""

import os
import uuid

import boto3
import pytest
from adbc_driver_postgresql import dbapi

from factfold.store import s3


def sql(url, *statements):
    """Gives the rows of the last statement."""
    with dbapi.connect(url, autocommit=True) as con, con.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
        return cursor.fetchall() if statement.startswith("select") else None


@pytest.fixture
def database():
    """The address of a new PostgreSQL database."""
    server = os.environ.get("FACTFOLD_TEST_POSTGRES") or pytest.skip("run under .ci/with-postgres")
    name = f"test_{uuid.uuid4().hex}"
    sql(server, f"create database {name}")
    return f"{server.rpartition('/')[0]}/{name}"


@pytest.fixture
def bucket(monkeypatch):
    """A new bucket. It goes with the server's folder: SeaweedFS may spin after a bucket is deleted."""
    endpoint = os.environ.get("FACTFOLD_TEST_S3") or pytest.skip("run under .ci/with-s3")
    settings = {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": "factfold",
        "AWS_SECRET_ACCESS_KEY": "factfold-test",
        "AWS_DEFAULT_REGION": "us-east-1",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(s3, "_STAMP_SECONDS", 0)
    return boto3.Session().resource("s3").create_bucket(Bucket=uuid.uuid4().hex)
