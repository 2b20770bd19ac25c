import errno
import itertools
import json
import os
from pathlib import Path

import pytest

from metrics.errors import InputError
from metrics.formats import folders
from metrics.formats.folders import FileSet, require_whole, write_folder

OLD = {"answers.csv": b"old", "tables/a.tex": b"old a", "stale/b.csv": b"old b"}
NEW = {"answers.csv": b"new", "tables/a.tex": b"new a", "tables/c.tex": b"new c"}
MINE = {"notes.txt": b"mine", "tables/mine.tex": b"mine too"}


def visible(folder):
    paths = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*")}
    return {n: p.read_bytes() for n, p in paths.items() if p.is_file() and not n.startswith(".")}


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def used(folder):
    write_folder(folder, FileSet("report", OLD))
    put(folder, MINE)
    return folder


def test_hantei_s_stale_files_go_and_the_user_s_stay(tmp_path):
    assert write_folder(used(tmp_path), FileSet("report", NEW)) == []
    assert visible(tmp_path) == NEW | MINE
    names = {path.name for path in tmp_path.iterdir()}
    assert names == {"answers.csv", "tables", "notes.txt", ".hantei-report.json"}


def test_an_edited_file_is_set_aside(tmp_path):
    put(used(tmp_path), {"tables/a.tex": b"polished", "stale/b.csv": b"sorted"})
    [remark] = write_folder(tmp_path, FileSet("report", NEW))
    aside = {"set-aside-1/tables/a.tex": b"polished", "set-aside-1/stale/b.csv": b"sorted"}
    assert visible(tmp_path) == NEW | MINE | aside
    assert "set-aside-1: tables/a.tex, stale/b.csv" in remark


@pytest.mark.parametrize(
    ("files", "kind", "keep"),
    [({"notes.txt": b""}, "report", []), (NEW, "other", []), (NEW, "report", ["answers.csv"])],
)
def test_nobody_else_s_file_is_overwritten(tmp_path, files, kind, keep):
    with pytest.raises(InputError, match="would overwrite"):
        write_folder(used(tmp_path), FileSet(kind, files), keep=[tmp_path / n for n in keep])
    assert visible(tmp_path) == OLD | MINE


def test_the_files_of_version_0_1_0_are_set_aside(tmp_path):
    put(tmp_path, OLD | MINE)
    write_folder(tmp_path, FileSet("report", NEW, ["answers.csv"], sometimes=["stale/b.csv"]))
    assert visible(tmp_path) == NEW | MINE | {f"set-aside-1/{n}": text for n, text in OLD.items()}


@pytest.mark.parametrize("listed", ["{", "[1]", "null", {"../outside": None}])
def test_a_damaged_list_deletes_nothing(tmp_path, listed):
    put(tmp_path, {"outside": b"x"})
    if isinstance(listed, dict):
        listed = json.dumps(dict.fromkeys(listed, folders._hash(tmp_path / "outside")))
    put(tmp_path / "out", MINE | {".hantei-report.json": listed.encode()})
    write_folder(tmp_path / "out", FileSet("report", NEW))
    assert visible(tmp_path / "out") == NEW | MINE
    assert (tmp_path / "outside").exists()


def test_a_full_disk_is_told_plainly_and_changes_nothing(tmp_path):
    def too_much():
        yield b"half"
        raise OSError(errno.ENOSPC, "No space left on device")

    for folder in (used(tmp_path / "used"), tmp_path / "new" / "deeper"):
        with pytest.raises(InputError, match=r"on device.* there is unchanged"):
            write_folder(folder, FileSet("report", NEW | {"last": too_much()}))
    assert visible(tmp_path / "used") == OLD | MINE
    assert not (tmp_path / "new").exists()
    assert not (tmp_path / "used" / ".hantei-writing").exists()


def test_a_second_writer_is_turned_away(tmp_path):
    def meanwhile():
        with pytest.raises(InputError, match="Another command"):
            write_folder(tmp_path, FileSet("report", OLD))
        yield b"new"

    write_folder(tmp_path, FileSet("report", NEW | {"answers.csv": meanwhile()}))
    assert visible(tmp_path) == NEW


def stopping_at(step, stop):
    steps, rename = itertools.count(), Path.rename
    return lambda *arguments: stop() if next(steps) == step else rename(*arguments)


@pytest.mark.parametrize("step", range(8))
def test_an_interrupted_exchange_is_undone(tmp_path, monkeypatch, step):
    def interrupt():
        raise KeyboardInterrupt

    used(tmp_path)
    monkeypatch.setattr(Path, "rename", stopping_at(step, interrupt))
    with pytest.raises(KeyboardInterrupt):
        write_folder(tmp_path, FileSet("report", NEW))
    assert visible(tmp_path) == OLD | MINE


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("step", range(8))
def test_a_killed_exchange_is_refused_by_readers_and_undone_by_the_next_writer(tmp_path, step):
    used(tmp_path)
    if not (child := os.fork()):
        try:
            Path.rename = stopping_at(step, lambda: os._exit(9))
            write_folder(tmp_path, FileSet("report", NEW))
        finally:
            os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9
    left = visible(tmp_path).items()
    assert left <= (OLD | MINE).items() or left <= (NEW | MINE).items()
    assert step == 0 or not (tmp_path / "answers.csv").exists()
    with pytest.raises(InputError, match="not finished writing"):
        require_whole(tmp_path)
    write_folder(tmp_path, FileSet(None, {}))
    assert visible(tmp_path) == OLD | MINE
    require_whole(tmp_path)
