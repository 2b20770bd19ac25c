import pytest

from tests.factories import make_campaign, make_organizer


@pytest.fixture
def campaign(db):
    return make_campaign()


@pytest.fixture
def organizer(client, campaign):
    """Signed in on `client`, with `campaign` and no other rights."""
    organizer = make_organizer("mine", campaign)
    client.force_login(organizer)
    return organizer
