"""Each reader's secret. The file is read for every request, so a revocation holds at once."""

import secrets
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from filelock import FileLock

from labelcurve.annotation.ledger import Ledger
from labelcurve.annotation.matching import MAX_NAME
from labelcurve.core.errors import UserError
from labelcurve.core.storage import check_format, read_json, write_json
from labelcurve.server.folder import private_folder

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Link:
    name: str
    secret: str
    owner: bool = False


class Links:
    def __init__(self, root: Path) -> None:
        self._root, self._path = root, private_folder(root) / "links.json"
        self._lock = FileLock(self._path.with_suffix(".lock"))

    def all(self) -> list[Link]:
        if not self._path.exists():
            return []
        stored = read_json(self._path)
        check_format(stored, FORMAT_VERSION, self._path)
        return [Link(**link) for link in stored["links"]]

    def holder(self, secret: str) -> Link | None:
        given = secret.encode()
        return next(
            (k for k in self.all() if secrets.compare_digest(k.secret.encode(), given)), None
        )

    def grant(self, name: str, owner: bool = False) -> Link:
        """A reader keeps an existing link, and the spelling that the ledger has for the name."""
        name = " ".join(name.split())
        if not 0 < len(name) <= MAX_NAME:
            raise UserError(f"A reader's name has 1 to {MAX_NAME} characters.")
        with self._lock:
            links = {link.name.casefold(): link for link in self.all()}
            folded = name.casefold()
            link = links.get(folded)
            if link is None:
                answers = Ledger(self._root).stored().answers
                spelling = {answer.reader.casefold(): answer.reader for answer in answers}
                link = Link(spelling.get(folded, name), secrets.token_urlsafe(24))
            links[folded] = replace(link, owner=owner or link.owner)
            self._save(list(links.values()))
        return links[folded]

    def revoke(self, name: str) -> None:
        with self._lock:
            links, folded = self.all(), " ".join(name.split()).casefold()
            kept = [link for link in links if link.name.casefold() != folded]
            if kept == links:
                names = ", ".join(link.name for link in links) or "nobody"
                raise UserError(f"{name} has no link. There are links for: {names}.")
            self._save(kept)

    def _save(self, links: list[Link]) -> None:
        write_json(self._path, {"format_version": FORMAT_VERSION, "links": [*map(asdict, links)]})
