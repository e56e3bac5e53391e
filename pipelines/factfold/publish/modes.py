"""Opens the published files to other accounts, as `file_mode` says. The evidence and the decisions stay private."""

from factfold.store.objects import PRIVATE, Folder, folder_mode
from factfold.store.store import Store
from factfold.store.table import MODE_MARKER, REMOTE_POINTER, published_mode


def set_file_mode(store: Store, mode: int) -> None:
    """Sets the mode. The store remembers it, for the commands that publish without a configuration."""
    if mode == published_mode(store.root):
        return
    for name in ("versions", "tables", REMOTE_POINTER):
        top = store.root / name
        for path in (top, *top.rglob("*")) if top.exists() else ():
            path.chmod(folder_mode(mode) if path.is_dir() else mode)
    store.root.chmod(folder_mode(mode))
    if mode == PRIVATE:
        (store.root / MODE_MARKER).unlink()
    else:
        Folder(store.root, mode).put(MODE_MARKER, f"{mode:o}".encode(), replace=True)
