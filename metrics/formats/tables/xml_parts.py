"""A workbook's XML, read in bounded memory. What no spreadsheet writes is a ValueError."""

from collections import deque
from collections.abc import Iterator
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

_DEEPEST = 100
# Excel's largest list of styles, 65,490 of them, takes about half as many.
_MOST_HELD = 1_000_000


def events(archive: ZipFile, member: str, record: str = "") -> Iterator[tuple[bool, Element]]:
    """Each element as it opens (True) and closes, its tag without the namespace.

    An element whose tag is `record` is forgotten once it has closed.
    """
    opened: list[Element] = []
    held = 0
    with archive.open(member) as part:
        for event, element in iterparse(part, ("start", "end")):
            if event == "start":
                element.tag = element.tag.rpartition("}")[2]
                opened.append(element)
                held += 1
                if held > _MOST_HELD or len(opened) > _DEEPEST:
                    raise ValueError(f"{member} is too involved")
                yield True, element
                continue
            opened.pop()
            yield False, element
            if element.tag == record and opened:
                held -= sum(1 for _each in element.iter())
                opened[-1].remove(element)


def whole(archive: ZipFile, member: str) -> Element:
    return deque(events(archive, member), maxlen=1)[0][1]
