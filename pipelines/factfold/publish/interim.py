"""Interim versions: those that `--watch` publishes between the ordinary runs. Few of them are kept."""

from dataclasses import replace
from itertools import pairwise

from factfold.store.manifest import Manifest
from factfold.store.table import VersionedTable

_NEWEST_KEPT = 3


def thin_interim_versions(table: VersionedTable) -> None:
    """Keep the newest few, and the last version of each day, in case no ordinary run publishes one."""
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


def beyond_newest(manifests: list[Manifest], count: int) -> list[Manifest]:
    """The versions older than the newest `count`. Interim ones do not use up an ordinary version's place."""
    ordinary = [manifest for manifest in manifests if not manifest.is_interim]
    oldest_kept = min((each.version for each in manifests[-count:] + ordinary[-count:]), default=0)
    return [manifest for manifest in manifests if manifest.version < oldest_kept]
