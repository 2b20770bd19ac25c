import itertools

import pytest

from judging.models import Output
from judging.services.importing import import_campaign
from metrics.errors import InputError

DOCUMENTS = (
    "document,title,text\n"
    "d1,Cats,Cats purr. Dogs bark at cats and cats run. Birds sing. Fish swim.\n"
    "d2,Rain,It rained. It stopped.\n"
)


@pytest.fixture
def folder(tmp_path):
    """A new folder called news, with two documents. A file given as None is left out."""
    numbers = itertools.count()

    def write(settings="", documents=DOCUMENTS, files=None, **tables):
        path = tmp_path / str(next(numbers)) / "news"
        path.mkdir(parents=True)
        if settings is not None and "language" not in settings:
            settings = 'language = "en"\n' + settings
        contents = {"campaign.toml": settings, "documents.csv": documents}
        contents |= {f"{name}.csv": text for name, text in tables.items()} | (files or {})
        for name, content in contents.items():
            if content is not None:
                (path / name).parent.mkdir(exist_ok=True)
                (path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def load(db, folder):
    def run(*arguments, update=False, **files):
        return import_campaign(folder(*arguments, **files), update=update)

    return run


@pytest.fixture
def refused(load):
    def run(*arguments, **files):
        with pytest.raises(InputError) as raised:
            load(*arguments, **files)
        return raised.value.problems

    return run


@pytest.fixture
def texts(db):
    """A system's stored outputs, by document, or by document and condition."""

    def read(system):
        rows = Output.objects.filter(system__key=system)
        return {
            f"{document} {condition}".strip(): text
            for document, condition, text in rows.values_list("document__key", "condition", "text")
        }

    return read
