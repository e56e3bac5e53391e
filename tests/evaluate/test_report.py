import sys
from base64 import b64decode
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from tests.project import EVENTS, KEY, STATEMENTS, at, said, votes

HTML = '<img src=x onerror="alert(1)"></title><script>alert(2)</script>'
FORMULA = r"$\oops$ <b>日本</b>"


class Page(HTMLParser):
    """Its tags, and its text together with that of its charts."""

    def __init__(self, project, *arguments):
        super().__init__()
        self.tags, self.texts, self.charts = set(), [], []
        project.command("report", "--output", path := project.folder / "report.html", *arguments)
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "img":
            kind, svg = dict(attributes)["src"].split(",")
            assert kind == "data:image/svg+xml;base64"
            self.charts.append(dict(attributes)["alt"])
            self.texts += [text.text for text in ElementTree.fromstring(b64decode(svg)).findall(".//{*}text")]

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture(autouse=True)
def needs_matplotlib():
    pytest.importorskip("matplotlib")


def test_every_chart_with_text_as_text(project):
    project.configure(sources={"app": EVENTS, "told": STATEMENTS}, predicates={FORMULA: {"from": "format"}})
    broken = [{"user": "bob", "time": time} for time in ("soon", "bob@example.com")]
    project.write("logs/a.jsonl", [*votes(HTML, *[FORMULA] * 5, "a\x01b"), *broken])
    project.write("told/a.jsonl", [said(HTML, 2, "likes", "tea")])
    project.run()

    page = Page(project, "--subject", HTML)

    assert page.charts == [
        f"Timeline of {FORMULA}",
        "Timeline of likes",
        "Facts by predicate and status",
        "Changes across versions",
        "Rejects by reason",
        f"Reliability diagram of {FORMULA}",
        f"Precision against coverage of {FORMULA}",
    ]
    assert not page.tags & {"script", "b", "link", "a"}
    assert {f"Votes and facts of {HTML}", FORMULA, "tea", "a b", "cannot read the time"} <= {*page.texts}
    assert "example.com" not in "".join(page.texts)


def test_a_sensitive_value_needs_the_subject_and_the_key(project, monkeypatch):
    monkeypatch.setenv("FACTFOLD_KEY", KEY)
    project.configure(predicates={"format": {"from": "format", "sensitive": True}})
    project.write("logs/a.jsonl", votes("ann", *["braille"] * 5))
    project.run()

    assert "braille" in Page(project, "--subject", "ann").texts
    page = Page(project)
    assert "Reliability diagram of format" in page.charts
    assert "braille" not in page.texts
    monkeypatch.delenv("FACTFOLD_KEY")
    page = Page(project, "--subject", "ann")
    assert "braille" not in page.texts
    assert any("FACTFOLD_KEY" in text for text in page.texts)


def test_an_empty_store_and_an_unknown_subject(project):
    assert "factfold run" in project.command("report", status=1).err
    project.write("logs/a.jsonl", [{"user": "ann", "time": at(1)}])
    project.run()

    assert {"There are no facts.", "No record is rejected."} <= {*Page(project).texts}
    assert "no vote or fact of `bob`" in project.command("report", "--subject", "bob", status=1).err


def test_without_the_extra(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.style", None)
    for name in ("charts", "report"):
        monkeypatch.delitem(sys.modules, f"factfold.evaluate.{name}", raising=False)
        monkeypatch.delattr(f"factfold.evaluate.{name}", raising=False)

    assert "--extra report" in project.command("report", status=2).err
