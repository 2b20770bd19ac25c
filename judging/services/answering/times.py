"""How long a judge took over a screen, by the browser's clock and the server's."""

from typing import Any

# The two clocks tick separately, and browsers round theirs.
_CLOCK_TOLERANCE = 0.05


def times_of(submissions: list[Any]) -> tuple[float, float, str, int]:
    """Seconds, the server's seconds, whose clock it was, and whether the browser's is suspect."""
    server = sum(each.server_seconds for each in submissions)
    if any(each.browser_seconds is None for each in submissions):
        return server, server, "server", 0
    browser = sum(each.browser_seconds for each in submissions)
    return browser, server, "browser", int(browser > server + _CLOCK_TOLERANCE)
