"""Who may ask for which action. One request at a time sees the study as it is then."""

from pathlib import Path
from threading import Lock

from labelcurve.core.study import Study
from labelcurve.server.desk import Desk
from labelcurve.server.links import Link
from labelcurve.server.owner_actions import OwnerActions, OwnerRequest
from labelcurve.server.reader_actions import ReaderActions, ReaderRequest
from labelcurve.server.request import Reply


class Actions:
    def __init__(self, study: Study) -> None:
        self.desk = Desk(study)
        self.links = self.desk.links
        self.reading, self.owning = ReaderActions(self.desk), OwnerActions(self.desk)
        self._lock = Lock()

    def allows(self, link: Link, name: str) -> bool:
        return name in self.reading.NAMES or (link.owner and name in self.owning.NAMES)

    def file(self, secret: str, name: str) -> Path | None:
        with self._lock:
            self.desk.refresh()
            return self.owning.files.find(secret, name)

    def perform(self, name: str, link: Link, body: bytes | str) -> Reply:
        """`body` is JSON, and `name` an action that the link allows."""
        with self._lock:
            self.desk.refresh()
            if name in self.reading.NAMES:
                return getattr(self.reading, name)(link, ReaderRequest.model_validate_json(body))
            return getattr(self.owning, name)(link, OwnerRequest.model_validate_json(body))
