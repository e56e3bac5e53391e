"""What a sink that is written item by item must change."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

Item = TypeVar("Item")

# The same in every row of a version, so that one statement can set them.
STAMPS = ("as_of", "version")
_BATCH = 1000


def difference(
    held: Iterable[tuple[str, Mapping[str, Any]]], wanted: Mapping[str, Mapping[str, Any]]
) -> tuple[list[str], list[str]]:
    """The keys to write, and those to delete."""
    same, gone = set(), []
    for key, item in held:
        if key not in wanted:
            gone.append(key)
        elif _unstamped(item) == _unstamped(wanted[key]):
            same.add(key)
    return [key for key in wanted if key not in same], gone


def batches(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    return (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))


def _unstamped(item: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in item.items() if name not in STAMPS}
