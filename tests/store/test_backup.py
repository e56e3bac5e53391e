"""The copy at `backup_to`, in a folder and on S3. Most of these stores are a few plain files."""

# ruff: noqa: F811

import shutil

import pytest

from factfold.config.settings import Config
from factfold.errors import ConfigError, StoreError
from factfold.store import backup
from factfold.store.backup_copy import BackupCopy, OvertakenError
from factfold.store.objects import Folder
from factfold.store.store import Store
from tests.project import votes
from tests.residue import places_of
from tests.servers import bucket  # noqa: F401


@pytest.fixture(params=["folder", "s3"])
def address(request, tmp_path):
    return (
        f"s3://{request.getfixturevalue('bucket').name}/copy"
        if request.param == "s3"
        else str(tmp_path / "copy")
    )


def changing(store, address):
    return backup.changing(store, Config.model_construct(backup_to=address))


def write(store, address, **files):
    backup.catch_up(store, address)
    store.create()
    with changing(store, address):
        for name, text in files.items():
            Folder(store.root).put(f"warehouse/{name}.parquet", text.encode(), replace=True)


def contents(store):
    return {path.stem: path.read_text() for path in store.root.glob("warehouse/*.parquet")}


def restored(address, folder):
    shutil.rmtree(folder, ignore_errors=True)
    backup.catch_up(Store(folder), address)
    return contents(Store(folder))


def test_the_copy_is_a_whole_store_wherever_a_job_stops(address, tmp_path, monkeypatch):
    store, before, after = Store(tmp_path / "a"), {"x": "1", "y": "1"}, {"x": "22", "y": "22"}
    write(store, address, **before)
    for step, expected in (("add", before), ("commit", before), ("sweep", after)):
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError), changing(store, address):
            for name, text in after.items():
                (store.root / "warehouse" / f"{name}.parquet").write_text(text)
            patch.setattr(BackupCopy, step, lambda *_: 1 / 0)
        assert restored(address, tmp_path / "b") == expected


def test_a_store_follows_its_copy_and_never_spoils_it(address, tmp_path):
    first, second, stranger = (Store(tmp_path / name) for name in "abc")
    write(first, address, x="1", y="1")
    write(second, address, x="2")
    write(first, address, z="3")
    whole = {"x": "2", "y": "1", "z": "3"}
    assert contents(first) == whole

    (first.root / "warehouse/y.parquet").write_text("damaged")
    write(first, address)
    shutil.rmtree(first.root / "warehouse")
    write(first, address)
    write(stranger, None, x="9")
    with pytest.raises(ConfigError, match="holds the backup of a store that is not"):
        write(stranger, address)
    assert contents(first) == restored(address, second.root) == whole


def test_a_copied_store_leaves_the_backup_alone_and_a_moved_backup_is_followed(tmp_path):
    store = Store(tmp_path / "a")
    write(store, str(tmp_path / "copy"), x="1")
    trial = Store(shutil.copytree(store.root, tmp_path / "trial"))
    with pytest.raises(ConfigError, match="was copied or moved"), backup.changing(trial):
        pass

    moved = str((tmp_path / "copy").rename(tmp_path / "moved"))
    write(store, moved, y="2")
    assert (restored(moved, tmp_path / "b"), backup.earlier_backups(store)) == ({"x": "1", "y": "2"}, [])


@pytest.mark.slow
def test_of_two_jobs_on_s3_the_earlier_one_is_stopped(bucket, tmp_path):
    address, earlier, later = f"s3://{bucket.name}/copy", Store(tmp_path / "a"), Store(tmp_path / "b")
    write(earlier, address, x="1")
    with pytest.raises(OvertakenError), changing(earlier, address):
        (earlier.root / "warehouse/x.parquet").write_text("forgotten")
        write(later, address, x="2")
        with pytest.raises(OvertakenError):
            backup.check_not_overtaken(earlier)

    assert not any(b"forgotten" in each.get()["Body"].read() for each in bucket.objects.all())
    assert restored(address, tmp_path / "c") == {"x": "2"}


def test_a_damaged_copy_is_named_and_gives_no_store(tmp_path):
    address = str(tmp_path / "copy")
    write(Store(tmp_path / "a"), address, x="1")
    (file,) = (path for path in tmp_path.glob("copy/files/*") if path.read_text() == "1")
    file.write_text("2")
    with pytest.raises(StoreError, match="missing or damaged"):
        restored(address, tmp_path / "b")
    assert not Store(tmp_path / "b").exists()

    shutil.rmtree(address)
    write(Store(tmp_path / "a"), address)
    assert restored(address, tmp_path / "b") == {"x": "1"}


@pytest.mark.slow
def test_every_command_goes_on_from_the_copy_and_erasure_reaches_it(project):
    def on_a_new_disk(*arguments, status=0):
        shutil.rmtree(project.store)
        return project.json(*arguments, status=status)

    project.configure(backup_to="copy", as_of="2026-01-31")
    log = project.write("logs/a", votes("zzq", *["csv"] * 3) + votes("ben", *["pdf"] * 3))
    project.run()
    log.unlink()
    files = {path.relative_to(project.store) for path in project.store.rglob("*") if path.suffix != ".lock"}
    assert [run["outcome"] for run in on_a_new_disk("runs")] == ["published"]
    assert files == {
        path.relative_to(project.store) for path in project.store.rglob("*") if path.suffix != ".lock"
    }
    assert places_of("zzq", project.folder / "copy")

    on_a_new_disk("forget", "zzq", "--yes")
    assert places_of("zzq", project.folder / "copy") == []
    on_a_new_disk("rollback", 1)
    assert [warning["code"] for warning in on_a_new_disk("run")["warnings"]] == ["held"]
    assert [fact["subject"] for fact in on_a_new_disk("facts")] == ["ben"]

    project.configure(backup_to="elsewhere")
    assert "earlier `backup_to`" in project.json("forget", "ben", "--yes", status=1)["owed"][0]


@pytest.mark.parametrize(
    "settings",
    [
        {"backup_to": "store/copy"},
        {"backup_to": "gs://b"},
        {"backup_to": "s3://b/m/x", "publish_to": "s3://b/m"},
    ],
)
def test_a_copy_in_the_wrong_place_is_refused(project, settings):
    project.configure(**settings)
    with pytest.raises(ConfigError, match="backup_to"):
        _ = project.config
