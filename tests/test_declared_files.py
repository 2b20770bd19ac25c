from judging.protocols import all_protocols
from metrics.contents import Contents
from metrics.report.contents import OVERVIEW
from scripts import reference
from tests.declared_files import differences, of_protocol


def test_a_file_or_column_on_one_side_alone_is_found(tmp_path):
    (tmp_path / "kept.csv").write_text("system,old,new\n")
    (tmp_path / "stray.txt").touch()
    declared = [Contents("kept.csv gone.csv rare.csv?", "are here.", {"old lost seldom?": "too."})]
    assert sorted(differences(tmp_path, declared)) == [
        "missing column of kept.csv: lost",
        "missing file: gone.csv",
        "undeclared column of kept.csv: new",
        "undeclared file: stray.txt",
    ]


def test_the_manual_has_every_declaration():
    pages = [reference.FOLDER / name for name in ("exports.md", "protocols.md")]
    manual = " ".join(" ".join(page.read_text(encoding="utf-8") for page in pages).split())
    declared = [*OVERVIEW, *(each for key in all_protocols() for each in of_protocol(key))]
    said = {text for each in declared for text in (each.about, *each.columns.values())}
    assert [text for text in said if text not in manual] == []
