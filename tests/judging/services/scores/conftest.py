import csv
import io
import shutil

import pytest

from judging.models import Campaign
from judging.services.importing import import_campaign

TABLES = {
    "documents": "document,text\n"
    "d1,Cats purr. Dogs bark. Birds sing. Fish swim. Cows moo.\n"
    "d2,Rain fell. Rivers rose. Roads closed. Schools shut. Dogs swam.\n",
    "outputs": "system,document,text\n"
    "ref,d1,Cats purr. Dogs bark.\nref,d2,Rain fell. Roads closed.\n"
    "one,d1,Cats purr. Dogs bark.\none,d2,Rain fell. Rivers rose.\n"
    "two,d1,Cats purr. Cows moo.\ntwo,d2,Schools shut. Dogs swam.\n",
}


@pytest.fixture
def load(db, tmp_path):
    """Imports a campaign, or updates it. By ROUGE-1, `one` has 1 and ½, and `two` has ½ and 0."""

    def run(settings='references = ["ref"]', key="news", **tables):
        folder = tmp_path / key
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        language = "" if settings.startswith("language") else 'language = "en"\n'
        (folder / "campaign.toml").write_text(language + settings)
        for name, text in (TABLES | tables).items():
            (folder / f"{name}.csv").write_text(text)
        import_campaign(folder, update=True)
        return Campaign.objects.get(key=key)

    run.tables = TABLES
    return run


@pytest.fixture
def printed(hantei):
    """The rows of `score --campaign`, and its warnings as `printed.err`."""

    def run(*arguments, campaign="news"):
        result = hantei("score", "--campaign", campaign, *arguments)
        run.err = result.err
        return list(csv.DictReader(io.StringIO(result.out)))

    def values(*arguments, by=("system",), **options):
        rows = run(*arguments, **options)
        keyed = {" ".join(row[name] for name in by).strip(): float(row["value"]) for row in rows}
        assert len(keyed) == len(rows)
        return keyed

    run.values = values
    return run
