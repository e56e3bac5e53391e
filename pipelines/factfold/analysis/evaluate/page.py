"""The parts of an HTML page. Every function takes plain text, and escapes it."""

from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def page(title: str, parts: Iterable[str]) -> str:
    style = Path(__file__).with_name("report.css").read_text(encoding="utf-8")
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"{element('title', title)}\n<style>\n{style}</style>\n"
        + "\n".join([element("h1", title), *parts])
        + "\n</html>\n"
    )


def element(name: str, text: str) -> str:
    """`name` is a tag, with any classes after full stops."""
    # A control character, or one that turns the text round, shows as a space.
    return around(
        name, escape("".join(sign if sign.isprintable() or sign in "\u200c\u200d" else " " for sign in text))
    )


def around(name: str, *markup: str, style: str = "") -> str:
    """The one function here that takes markup, as the others give it."""
    tag, *classes = name.split(".")
    attributes = {"class": " ".join(classes), "style": style}
    given = "".join(f' {key}="{value}"' for key, value in attributes.items() if value)
    return f"<{tag}{given}>{''.join(markup)}</{tag}>"


def image(svg: bytes, description: str) -> str:
    """As an image, an SVG can run nothing and load nothing, and its ids stay its own."""
    return f'<img alt="{escape(description)}" src="data:image/svg+xml;base64,{b64encode(svg).decode()}">'


def table(rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> str:
    """On a narrow screen it scrolls within the page."""
    head = around("tr", *(element("th", column.replace("_", " ")) for column in columns))
    body = (around("tr", *(element("td", _cell(row[column])) for column in columns)) for row in rows)
    return around("div.scroll", around("table", head, *body))


def bars(rows: Sequence[tuple[str, Sequence[int]]], series: Sequence[str]) -> str:
    """A stacked bar for each label. The browser sets the labels, so none is cut and every script has its font."""
    longest = max(1, *(sum(counts) for _, counts in rows))
    key = (element(f"span.key.tone{place}", name) for place, name in enumerate(series))
    lines = [around("p", *key)] if len(series) > 1 else []
    for label, counts in rows:
        parts = (
            around(f"i.tone{place}", style=f"width:{n / longest:.2%}") for place, n in enumerate(counts) if n
        )
        figures = " · ".join(f"{count:,}" for count in counts)
        lines.append(
            around("div.row", element("bdi", label), around("div.bar", *parts), element("span", figures))
        )
    return around("div.bars", *lines)


def _cell(value: Any) -> str:
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:.3f}"
    return "" if value is None else str(value)
