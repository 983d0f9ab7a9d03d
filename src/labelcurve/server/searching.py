"""A reader's search for a phrase, in the training queue and in the rest of the archive."""

from collections import Counter
from concurrent.futures import Future
from typing import Any

from labelcurve.core.errors import UserError
from labelcurve.core.storage import read_json, write_json
from labelcurve.server.desk import QUEUE, Desk
from labelcurve.server.display import folded, phrase_marks
from labelcurve.server.folder import marks_path
from labelcurve.server.page_text import for_page
from labelcurve.server.tally import Item


class Searches:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._running: dict[str, Future[tuple[int, str | None]]] = {}

    def start(self, reader: str, phrase: str) -> None:
        if len(phrase.strip()) < 2:
            raise UserError("Type at least two characters.")
        if reader not in self._running or self._running[reader].done():
            self._running[reader] = self._desk.training.search(phrase)

    def outcome(self, reader: str, phrase: str, shown: Item) -> dict[str, Any]:
        """Where the matches are. Those in the queue are held for the reader, so they come next."""
        search, desk = self._running.get(reader), self._desk
        if search is None:
            raise UserError("The search was interrupted. Try it again.")
        if not search.done():
            return {"waiting": True}
        error = search.exception()
        if isinstance(error, OSError):
            raise UserError(for_page(error))  # or the page would keep asking
        in_archive, added = search.result()
        desk.refresh()
        counts = Counter(more=in_archive)
        unanswered, wanted = set(desk.unanswered(reader, QUEUE)), folded(phrase)
        for batch in desk.batches_of(QUEUE):
            for item in ((batch.name, key) for key in batch.reports):
                if batch.name == added:
                    counts["more"] -= 1
                elif wanted not in folded(desk.report(item).raw):
                    continue
                place = self._place(reader, item, item == shown, item in unanswered)
                counts[place] += 1
                if place == "next":
                    self._bring_forward(reader, item, wanted)
        return dict(+counts)

    def _place(self, reader: str, item: Item, is_shown: bool, is_unanswered: bool) -> str:
        if is_shown:
            return "onScreen"
        if item[1] in self._desk.tally.done[item[0]]:
            return "answered"
        if not (is_unanswered and self._desk.assignments.is_free_for(reader, item)):
            return "elsewhere"
        return "next"

    def _bring_forward(self, reader: str, item: Item, phrase: str) -> None:
        desk = self._desk
        desk.assignments.hold(reader, item)
        path = marks_path(desk.study.root, item[0])
        stored = read_json(path)
        own = stored.setdefault(item[1], [])
        for mark in phrase_marks(desk.report(item).raw, desk.sections, phrase):
            if [mark.start, mark.end] not in own:
                own.append([mark.start, mark.end])
                write_json(path, stored)
