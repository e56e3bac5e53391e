"""Reads the people whom a decision is about: from an argument, or from a list as a spreadsheet saves it."""

import codecs
import csv
import io
import re
import unicodedata

from factfold.common.values import trimmed
from factfold.config.settings import Config
from factfold.errors import ConfigError

# A header with one of these names, and no better one, is taken for the subjects' column.
_USUAL_NAMES = (
    "userid",
    "user",
    "subjectid",
    "customerid",
    "customer",
    "distinctid",
    "personid",
    "uid",
    "id",
)
_ALONE = (*_USUAL_NAMES, "subjects", "users", "email", "emailaddress", "username", "name")
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+")


def as_id(name: object) -> str:
    """A tenant's or a subject's id as the store has it."""
    return unicodedata.normalize("NFC", trimmed(name))


def subjects_in(content: bytes, config: Config, tenant: str, label: str) -> list[str]:
    """The subjects of a file with one on each line, or of a table with a header. Raises if that is not certain.

    No message quotes the file, since Dagster would keep that.
    """
    rows = _rows(_decoded(content, label), label)
    if not rows:
        return []
    header = [_folded(cell) for cell in rows[0][1]]
    own = {_folded(source.fields.subject or "") for source in config.sources.values()} - {""}
    if len(header) == 1:
        column, rows = 0, rows[header[0] in ("subject", *own, *_ALONE) :]
    else:
        column, rows = _column(header, own, label), rows[1:]
    for line, cells in rows:
        if len(cells) != len(header):
            raise ConfigError(
                f"Line {line} of {label} has {len(cells)} cell(s), and the first has {len(header)}. "
                "Put an id that holds a comma or a semicolon in quotes."
            )
        if not trimmed(cells[column]):
            raise ConfigError(f"Line {line} of {label} names no subject.")
        if _ROUNDED.fullmatch(trimmed(cells[column])):
            raise ConfigError(
                f"A spreadsheet has rounded the id on line {line} of {label}. Save the column as text."
            )
        if "tenant" in header and as_id(cells[header.index("tenant")]) not in ("", as_id(tenant)):
            raise ConfigError(
                f"Line {line} of {label} is of another tenant than `{tenant}`. Give each tenant's list by itself."
            )
    return [cells[column] for _, cells in rows]


def _decoded(content: bytes, label: str) -> str:
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = content.decode("utf-16" if is_wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise ConfigError(f"{label} is not in UTF-8. Save it as CSV in UTF-8.")
    if re.match(r'\s*(?:\[|\{\s*")', text):
        raise ConfigError(
            f"{label} looks like JSON. Give one subject on each line, or a CSV file with a header."
        )
    return text


def _rows(text: str, label: str) -> list[tuple[int, list[str]]]:
    """Each row that is not blank, with its line. Cells that are empty in every row are left out."""
    text = re.sub(r"\Asep=.(?=[\r\n])", "", text)
    first = re.sub(r'"[^"]*"', "", next((line for line in text.splitlines() if line.strip()), ""))
    # An id such as `auth0|17` holds a bar, so that separates cells only in a header that names the subject.
    delimiters = ",;\t" + "|" * ("subject" in map(_folded, first.split("|")))
    reader = csv.reader(
        io.StringIO(text, newline=None),
        delimiter=max(delimiters, key=first.count),
        skipinitialspace=True,
        strict=True,
    )
    try:
        rows = [(reader.line_num, cells) for cells in reader if any(map(trimmed, cells))]
    except csv.Error:
        raise ConfigError(
            f"Line {reader.line_num} of {label} has a quote that is not closed, or text after one."
        ) from None
    width = max(
        (place for _, cells in rows for place, cell in enumerate(cells, 1) if trimmed(cell)), default=0
    )
    return [(line, cells[:width]) for line, cells in rows]


def _column(header: list[str], own: set[str], label: str) -> int:
    for names in ({"subject"}, own, {*_USUAL_NAMES} - {"id"}):
        if len(places := [place for place, name in enumerate(header) if name in names]) == 1:
            return places[0]
    raise ConfigError(
        f"{label} has {len(header)} columns, and its first line does not say which holds the subjects. "
        "Name that column `subject`. Or put an id that holds a comma or a semicolon in quotes."
    )


def _folded(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).lower()
