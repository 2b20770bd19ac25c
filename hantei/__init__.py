"""Hantei from a script or a notebook: DataFrames in, judges' links and results out.

    import hantei

    server = hantei.local("hantei-data")  # or hantei.connect(url, token)
    campaign = server.import_campaign("news", outputs=frame, language="en")
    links = campaign.draft("ranking", protocol="ranking").open()

`analyze` and `score` need no server. docs/recipes/scripting.md has a whole study.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hantei.shadowing import refuse_shadows

refuse_shadows()

from metrics import __version__ as __version__  # noqa: E402

if TYPE_CHECKING:
    from hantei.campaigns import Campaign
    from hantei.connection import ServerError
    from hantei.people import People
    from hantei.results import Results
    from hantei.server import Server, connect, local
    from hantei.studies import Study
    from metrics import InputError, analyze, read_answers, score

__all__ = [
    "Campaign",
    "InputError",
    "People",
    "Results",
    "Server",
    "ServerError",
    "Study",
    "analyze",
    "connect",
    "local",
    "read_answers",
    "score",
]

# Each name loads when it is first used, so that the `hantei` command starts quickly.
_HOMES = {
    "Campaign": "hantei.campaigns",
    "People": "hantei.people",
    "Results": "hantei.results",
    "ServerError": "hantei.connection",
    "Study": "hantei.studies",
    **dict.fromkeys(("Server", "connect", "local"), "hantei.server"),
    **dict.fromkeys(("InputError", "analyze", "read_answers", "score"), "metrics"),
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
