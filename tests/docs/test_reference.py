"""The reference and the architecture page say what the code has today."""

import re
import runpy
from dataclasses import fields
from pathlib import Path

import pytest

import factfold
from factfold.common.schema import OPTIONAL_TABLES, TABLES
from factfold.extract.step import Extracted
from factfold.ingest.summary import Ingested
from factfold.publish.checks import CHECKS
from factfold.serve.http import reading, writing

CHECKOUT = Path(__file__).parents[2]
PACKAGE = CHECKOUT / "pipelines/factfold"
GENERATOR = runpy.run_path(str(CHECKOUT / "docs/generate.py"))


def page(name):
    return (CHECKOUT / "docs/reference" / name).read_text(encoding="utf-8")


def missing_from(text, names):
    return [name for name in names if not re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text)]


def code_in(*names):
    return " ".join(span for name in names for span in re.findall(r"```.*?```|`[^`]+`", page(name), re.S))


def public_names(kind):
    return [name for name in dir(kind) if not name.startswith("_")]


@pytest.mark.parametrize("name", GENERATOR["PAGES"])
def test_the_generated_part_is_up_to_date(name):
    assert page(name) == GENERATOR["up_to_date"](name), "Run `python docs/generate.py`."


def test_the_generator_mends_keys_and_defaults_and_keeps_comments():
    text = GENERATOR["configuration"]("shards: 7  # kept\ngone: 1  # dropped\nllm:\n  retries:  # nested\n")

    assert re.search(r"^shards: 1 +# kept$", text, re.M)
    assert re.search(r"^  retries: 3 +# nested$", text, re.M)
    assert "\n    extract: none|patterns|llm\n" in text
    assert "gone" not in text


def test_every_published_table_and_column_is_described():
    tables = TABLES | OPTIONAL_TABLES
    columns = [column for schema in tables.values() for column in schema.names]

    assert missing_from(code_in("table.md"), [*tables, *columns]) == []


def test_every_public_name_and_route_is_described():
    routes = [route.path for module in (reading, writing) for route in module.router.routes]

    assert (
        missing_from(code_in("api.md"), [*factfold.__all__, *public_names(factfold.FactStore), *routes]) == []
    )


def test_every_check_and_figure_of_a_run_is_described():
    figures = [field.name for kind in (Ingested, Extracted) for field in fields(kind)]

    assert missing_from(code_in("operations.md"), CHECKS) == []
    assert missing_from(code_in("commands.md", "extractors.md"), figures) == []


def test_the_architecture_names_real_files_and_every_package():
    text = (CHECKOUT / "docs/internals/architecture.md").read_text(encoding="utf-8")
    files = re.findall(r"`([\w/]+\.(?:py|sql))`", text)
    packages = [f"`{file.parent.name}`" for file in PACKAGE.glob("*/__init__.py")]

    assert "pipeline/steps.py" in files
    assert [name for name in files if not ((PACKAGE / name).exists() or (CHECKOUT / name).exists())] == []
    assert missing_from(text, packages) == []
