"""Interim versions: those that `--watch` publishes between the ordinary runs. Few of them are kept."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from factfold.store.manifest import Manifest
from factfold.store.table import VersionedTable

_NEWEST_KEPT = 3


def thin_interim_versions(table: VersionedTable) -> None:
    """Keeps the newest few, and the last version of each day, in case no ordinary run publishes one."""
    manifests = table.manifests(skip_damaged=True)
    spared = {manifest.version for manifest in manifests[:1] + manifests[-_NEWEST_KEPT:]}
    spared |= {*{manifest.published_at.date(): manifest.version for manifest in manifests}.values()}
    kept = [manifest for manifest in manifests if manifest.version in spared or not manifest.is_interim]
    if len(kept) == len(manifests):
        return
    for manifest, following in pairwise(kept):
        if following.version != manifest.next_version:
            # First, because a reader looks for the next number, or for a change to its own manifest.
            table.commit(replace(manifest, gap_until=following.version), replace=True)
    table.remove([manifest.version for manifest in manifests if manifest not in kept])


def settled_version(table: VersionedTable) -> Manifest:
    """Gives the newest version that is ordinary or a day old, or else the first."""
    manifests, day_ago = table.manifests(skip_damaged=True), datetime.now(UTC) - timedelta(days=1)
    settled = (each for each in reversed(manifests) if not each.is_interim or each.published_at < day_ago)
    return next(settled, manifests[0])


def beyond_newest(manifests: list[Manifest], count: int) -> list[Manifest]:
    """Gives the versions older than the newest `count`. Interim ones do not use up an ordinary version's place."""
    ordinary = [manifest for manifest in manifests if not manifest.is_interim]
    oldest_kept = min((each.version for each in manifests[-count:] + ordinary[-count:]), default=0)
    return [manifest for manifest in manifests if manifest.version < oldest_kept]
