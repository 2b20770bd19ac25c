import csv

import pytest
from django.core.management import CommandError

from judging.models import Campaign, Output

pytestmark = pytest.mark.django_db


def test_the_report_is_printed(hantei, folder, tmp_path):
    outputs = "system,document,text\n" + "".join(
        f"s{n % 12},d{n // 12 + 1},Long.\n" for n in range(13)
    )
    path = folder('rate = 0.01\nunit = "character"', outputs=outputs + "empty,d1,\n")
    dry = hantei("import_campaign", path, "--dry-run", "--cuts", tmp_path / "cuts.csv")
    assert "nothing was stored" in dry.out
    assert "There are 13 cuts in all. By system: s0 2, s1 1," in dry.out
    assert dry.err.startswith("Warning: outputs.csv, row 15, column text:")
    cuts = (tmp_path / "cuts.csv").read_text("utf-8-sig").splitlines()
    assert (len(cuts), cuts[1]) == (14, "s0,d1,,,character,5,1")
    assert not Campaign.objects.exists()
    assert "outputs    14 added" in hantei("import_campaign", path, "--key", "k").out
    assert hantei("import_campaign", path, "--key", "k").out.startswith("“k” is up to date.")


def test_options_stand_in_for_the_settings_file(hantei, folder):
    path = folder(None, "document,text\nd,文。\n".encode("cp932"))
    with pytest.raises(CommandError, match=r"(?s)2 problems.*--language.*--encoding"):
        hantei("import_campaign", path)
    hantei("import_campaign", path, "--language", "ja", "--encoding", "cp932")
    assert Campaign.objects.get().documents.get().text == "文。"


def test_something_must_be_named(hantei):
    with pytest.raises(CommandError, match="nothing to import"):
        hantei("import_campaign")


@pytest.mark.parametrize(
    "name",
    [
        "cf-en",
        "cf-collection-en",
        "extracts-bn",
        "livedoor-ja",
        "news-ja",
        "news-zh",
        "summeval-en",
        "wmt24-en-ja",
    ],
)
def test_real_campaigns_are_stored_as_the_csv_module_reads_them(hantei, real_data, name):
    def texts(table):
        if not (path := real_data / name / f"{table}.csv").exists():
            return []
        with path.open(encoding="utf-8-sig") as file:
            return [row["text"] for row in csv.DictReader(file)]

    hantei("import_campaign", real_data / name)
    campaign = Campaign.objects.get(key=name)
    assert list(campaign.documents.values_list("text", flat=True)) == texts("documents")
    submitters = [each for each in campaign.systems.all() if not each.baselines]
    stored = Output.objects.filter(system__in=submitters).values_list("text", flat=True)
    assert list(stored) == texts("outputs")


def test_a_real_line_aligned_folder_needs_only_its_language(hantei, real_data):
    hantei("import_campaign", real_data / "wmt22-zh-en", "--language", "en")
    campaign = Campaign.objects.get()
    assert [each.key for each in campaign.systems.filter(is_reference=True)] == ["ref-A", "ref-B"]
    assert (campaign.documents.count(), Output.objects.count()) == (1875, 1875 * 14)
