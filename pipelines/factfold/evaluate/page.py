"""The parts of an HTML page. Every function takes plain text, and escapes it."""

from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff }
body { max-width: 56rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h2 { margin-top: 2.2rem; border-bottom: 1px solid #ddd }
p { color: #555 }
img { max-width: 100% }
table { border-collapse: collapse; margin: 1rem 0; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .6rem; border-bottom: 1px solid #e5e5e5; text-align: right }
th { vertical-align: bottom }
th:first-child, td:first-child { text-align: left }
"""


def page(title: str, parts: Iterable[str]) -> str:
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"{element('title', title)}\n<style>{_STYLE}</style>\n"
        + "\n".join([element("h1", title), *parts])
        + "\n</html>\n"
    )


def element(tag: str, text: str) -> str:
    return f"<{tag}>{escape(text)}</{tag}>"


def image(svg: bytes, description: str) -> str:
    """As an image, an SVG can run nothing and load nothing, and its ids stay its own."""
    return f'<img alt="{escape(description)}" src="data:image/svg+xml;base64,{b64encode(svg).decode()}">'


def table(rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> str:
    head = "".join(element("th", column.replace("_", " ")) for column in columns)
    body = ("".join(element("td", _cell(row[column])) for column in columns) for row in rows)
    return "<table>" + "".join(f"\n<tr>{cells}</tr>" for cells in (head, *body)) + "</table>"


def _cell(value: Any) -> str:
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:.3f}"
    return "" if value is None else str(value)
