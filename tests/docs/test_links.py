"""Every relative link in the Markdown files leads to a file and, if it names one, to a heading."""

import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

CHECKOUT = Path(__file__).parents[2]
PAGES = sorted([*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/**/*.md")])
FENCED_CODE = re.compile(r"^ *```.*?^ *```$", re.S | re.M)
INLINE_CODE = re.compile(r"`[^`\n]*`")
LINK_TARGET = re.compile(r"\]\(([^)\s]+)[^)]*\)")


def prose_of(page):
    return FENCED_CODE.sub("", page.read_text())


def anchors_of(page):
    """The ids that GitHub gives to the page's headings. It numbers those that repeat."""
    headings = re.findall(r"^#+ +(.*?) *$", prose_of(page), re.M)
    names = Counter(
        re.sub(r"[^\w\- ]", "", LINK_TARGET.sub("", heading).lower()).replace(" ", "-")
        for heading in headings
    )
    return {f"{name}-{nth}" if nth else name for name, count in names.items() for nth in range(count)}


def broken_links_of(page):
    broken = []
    for target in LINK_TARGET.findall(INLINE_CODE.sub("", prose_of(page))):
        link = urlsplit(target)
        if link.scheme:
            continue
        file = page.parent / unquote(link.path) if link.path else page
        if not file.exists() or (link.fragment and unquote(link.fragment) not in anchors_of(file)):
            broken.append(target)
    return broken


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(CHECKOUT)))
def test_every_link_resolves(page):
    assert broken_links_of(page) == []


def test_a_missing_file_or_heading_is_found(tmp_path):
    (tmp_path / "other.md").write_text("# The `backup_to` key, again\n## Twice\n## Twice\n```\n# Code\n```\n")
    page = tmp_path / "page.md"
    page.write_text(
        "# Top\n"
        "[a](#top) [b](other.md#the-backup_to-key-again) [c](other.md#twice-1) [d](https://example.com/x)\n"
        "`[e](code.md)` ![f](gone.png) [`g`](other.md#code) [h](#bottom)\n"
    )

    assert broken_links_of(page) == ["gone.png", "other.md#code", "#bottom"]
