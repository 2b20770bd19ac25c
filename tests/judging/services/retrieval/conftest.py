import pytest

from tests.collection import make_collection


@pytest.fixture
def campaign(db):
    return make_collection()
