"""Log lines that can be shown to anybody: a link lets its holder answer, so none is written."""

import logging
import re

# A link's token, even one cut short, and a query, which may hold a crowd worker's id.
_PRIVATE = re.compile(r"(?<![0-9a-f])[0-9a-f]{16,}|(?<=[\w/])\?[^\s\"']+=[^\s\"']*", re.IGNORECASE)


class Formatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s", "%Y-%m-%dT%H:%M:%S%z")

    def formatMessage(self, record: logging.LogRecord) -> str:
        # So that nothing a stranger sends can pass for a line of its own.
        return " ".join(super().formatMessage(record).splitlines())

    def format(self, record: logging.LogRecord) -> str:
        return _PRIVATE.sub("[hidden]", super().format(record))


class OtherHost(logging.Filter):
    """Django's own line has a traceback, and advice on a setting that an organizer cannot reach."""

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg = "Refused a request for the host %.100r. If judges use it, set HANTEI_URL."
        record.args = (vars(record)["request"].META.get("HTTP_HOST", ""),)
        record.exc_info = None
        return True
