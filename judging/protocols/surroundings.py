"""A segment within its document: the neighbours that are frozen with a trial and shown round it.

Only a window is kept, so a plan's size grows with a document's length and not with its square.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from judging.corpus import Corpus
from judging.protocols.units import Unit

# On each side, of sources and outputs together. It keeps a page of long segments light.
MAX_CHARACTERS = 6000


class Surroundings:
    def __init__(self, corpus: Corpus, window: int) -> None:
        self.corpus, self.window = corpus, window
        self.segments: dict[str, list[str]] = {}
        self.places: dict[str, int] = {}
        # By system, topic and condition, then by document. Trials share these, to save memory.
        self._neighbours: dict[tuple[str, ...], dict[str, dict[str, str]]] = defaultdict(dict)
        for key, document in corpus.documents.items():
            if document.parent:
                siblings = self.segments.setdefault(document.parent, [])
                self.places[key] = len(siblings)
                siblings.append(key)

    def context(self, system: str, unit: Unit) -> dict[str, Any]:
        """Neighbours come from the campaign, whether or not the study asks about them."""
        if unit.document not in self.places:
            return {}
        keys = self.segments[self.corpus.documents[unit.document].parent]
        place = self.places[unit.document]
        before = reversed(keys[max(0, place - self.window) : place])
        return {
            "segment": {"number": place + 1, "count": len(keys)},
            "before": self._nearest(before, system, unit)[::-1],
            "after": self._nearest(keys[place + 1 : place + 1 + self.window], system, unit),
        }

    def _nearest(self, keys: Iterable[str], system: str, unit: Unit) -> list[dict[str, str]]:
        found, room = [], MAX_CHARACTERS
        known = self._neighbours[system, unit.topic, unit.condition]
        for key in keys:
            if (neighbour := known.get(key)) is None:
                output = self.corpus.output(system, key, unit.topic, unit.condition)
                source = self.corpus.documents[key].passage.text
                neighbour = known[key] = {"source": source, "output": output.text if output else ""}
            if (room := room - len(neighbour["source"]) - len(neighbour["output"])) < 0:
                break
            found.append(neighbour)
        return found
