import sys
from html.parser import HTMLParser

import pytest

from tests.project import EVENTS, KEY, STATEMENTS, at, said, votes

pytestmark = pytest.mark.slow

HTML = '<img src=x onerror="alert(1)"></title><script>alert(2)</script>'
FORMULA = r"$\oops$ <b>日本</b>"
LONG = "a value that is long enough to be cut short by a chart, and differs at its end: "


class Page(HTMLParser):
    """Its tags, its text, and the names of its plots."""

    def __init__(self, project, *arguments):
        super().__init__()
        self.tags, self.texts, self.plots = set(), [], []
        project.command("report", "--output", path := project.folder / "report.html", *arguments)
        self.feed(path.read_text(encoding="utf-8"))
        self.text = "".join(self.texts)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "img":
            assert dict(attributes)["src"].startswith("data:image/svg+xml;base64,")
            self.plots.append(dict(attributes)["alt"])

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture(autouse=True)
def needs_matplotlib():
    pytest.importorskip("matplotlib")


def test_it_opens_with_answers_and_its_advice_comes_true(project):
    # Everyone changes habit on day 11, and without a window the new one never wins.
    project.configure(predicates={FORMULA: {"from": "format"}})
    project.write(
        "logs/a.jsonl", [vote for user in range(20) for vote in votes(user, *["csv"] * 10, *["pdf"] * 18)]
    )
    project.run()

    page = Page(project)

    assert "0 active facts about 0 people" in page.texts
    assert "in 140 of 200 cases" in page.text and "70.0% of the time" in page.texts
    assert (
        f"{FORMULA}: set window: 5 in place of all. Agents would have had 280 more right answers" in page.text
    )
    assert "and 20 fewer wrong answers: 91.3% right, against 70.0%" in page.text
    assert page.plots == [f"Reliability diagram of {FORMULA}", f"Precision against coverage of {FORMULA}"]

    project.configure(predicates={FORMULA: {"from": "format", "window": 5}})
    assert project.json("backtest", "--as-of", "2026-01-31")[0]["precision"] == pytest.approx(420 / 460)


def test_text_stays_text_and_it_says_what_it_cannot_tell(project):
    project.configure(sources={"app": EVENTS, "told": STATEMENTS})
    broken = [{"user": "bob", "time": time} for time in ("soon", "bob@example.com")]
    project.write("logs/a.jsonl", [*votes(HTML, *[FORMULA] * 5, "a\x01b", LONG + "1", LONG + "2"), *broken])
    project.write("told/a.jsonl", [said(HTML, 2, "likes", "tea")])
    project.run()

    page = Page(project, "--subject", HTML)

    assert not page.tags & {"script", "b", "link", "a", "img"}
    labels = {FORMULA, "tea", "a b", LONG + "1", LONG + "2", "cannot read the time"}
    assert {f"Votes and facts of {HTML}", *labels} <= {*page.texts}
    assert "example.com" not in page.text and "not published yet" not in page.text
    assert page.texts.count("Too little data to tell") == 2
    project.configure(predicates={"format": {"from": "format", "window": 5}})
    page = Page(project, "--tenant", "acme")
    assert "The tenant `acme` has no data" in page.text and "not published yet" in page.text


def test_a_sensitive_value_needs_the_subject_and_the_key(project, monkeypatch):
    monkeypatch.setenv("FACTFOLD_KEY", KEY)
    project.configure(predicates={"format": {"from": "format", "sensitive": True}})
    project.write("logs/a.jsonl", votes("ann", *["braille"] * 5))
    project.run()

    assert "braille" in Page(project, "--subject", "ann").texts
    page = Page(project)
    assert "5 vote(s) judged" in page.text and "braille" not in page.text
    monkeypatch.delenv("FACTFOLD_KEY")
    page = Page(project, "--subject", "ann")
    assert "braille" not in page.text and "FACTFOLD_KEY" in page.text


def test_an_empty_store_and_an_unknown_subject(project):
    assert "factfold run" in project.command("report", status=1).err
    project.write("logs/a.jsonl", [{"user": "ann", "time": at(1)}])
    project.run()

    assert {"There are no facts.", "No record is rejected.", "There is no way to tell"} <= {
        *Page(project).texts
    }
    assert "no vote or fact of `bob`" in project.command("report", "--subject", "bob", status=1).err


def test_without_the_extra(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.style", None)
    for name in ("charts", "report"):
        monkeypatch.delitem(sys.modules, f"factfold.analysis.evaluate.{name}", raising=False)
        monkeypatch.delattr(f"factfold.analysis.evaluate.{name}", raising=False)

    assert "--extra report" in project.command("report", status=2).err
