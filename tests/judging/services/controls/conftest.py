import pytest

from tests.factories import SYSTEMS, make_campaign, make_study


@pytest.fixture
def rating_study(db):
    """One criterion from 1 to 5. Each of three judges rates every output of two systems."""

    def make(documents=3, **controls):
        return make_study(
            "rating",
            make_campaign(documents=documents, systems=SYSTEMS[:2]),
            criteria=["readability"],
            scale=5,
            judges_per_item=3,
            controls=controls,
        )

    return make
