import zipfile

import pytest

from metrics.errors import InputError
from metrics.formats import limits
from metrics.formats.archives import unpack


@pytest.fixture
def unpacked(tmp_path):
    def run(names, edit=lambda data: data, **options):
        path, out = tmp_path / "a.zip", tmp_path / "deep" / "out"
        with zipfile.ZipFile(path, "w") as archive:
            for name in names:
                archive.writestr(name, "content")
        path.write_bytes(edit(path.read_bytes()))
        unpack(path, out, **options)
        return sorted(each.relative_to(out).as_posix() for each in out.rglob("*") if each.is_file())

    return run


def test_litter_is_left_in_the_zip(unpacked):
    names = ["c/", "c/a.csv", "c\\b.csv", "__MACOSX/c/._a.csv", "c/.DS_Store", "c/~$a.xlsx"]
    assert unpacked(names) == ["c/a.csv", "c/b.csv"]


@pytest.mark.parametrize("name", ["../a.csv", "c/../../a.csv", "..\\a.csv", "C:a.csv", "{}/a.csv"])
def test_nothing_is_written_outside_the_folder(unpacked, tmp_path, name):
    with pytest.raises(InputError, match="points outside"):
        unpacked([name.format(tmp_path)])
    assert not list(tmp_path.rglob("*.csv"))


def test_a_link_becomes_an_ordinary_file(unpacked, tmp_path):
    link = zipfile.ZipInfo("a.csv")
    link.external_attr = 0o120777 << 16
    assert unpacked([link]) == ["a.csv"]
    assert not (tmp_path / "deep/out/a.csv").is_symlink()


@pytest.mark.parametrize(("saved", "named"), [("utf-8", ""), ("cp932", "cp932")])
def test_names_from_macos_and_windows_are_readable(unpacked, saved, named):
    raw = "表示".encode(saved)
    stand_in = "Q" * len(raw)
    names = unpacked([stand_in], lambda data: data.replace(stand_in.encode(), raw), encoding=named)
    assert names == ["表示"]


@pytest.mark.parametrize("limit", ["MAX_UNPACKED_BYTES", "MAX_PACKED_FILES"])
def test_limits(unpacked, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(InputError, match="Unpacked"):
        unpacked(["a", "b"])


def test_one_name_twice_is_refused(unpacked):
    with pytest.raises(InputError, match="twice"):
        unpacked(["c/a", "c\\a"])


@pytest.mark.parametrize("edit", [lambda d: d[:-30], lambda d: d.replace(b"content", b"damaged")])
def test_a_damaged_zip_is_refused(unpacked, edit):
    with pytest.raises(InputError, match=r"a\.zip: The zip cannot be unpacked"):
        unpacked(["a"], edit)
