"""The files that an owner may fetch, at an address that ends with their link, and their uploads."""

import hmac
import re
import secrets
import shutil
from pathlib import Path

from labelcurve.core import layout
from labelcurve.core.errors import UserError
from labelcurve.server import blindness
from labelcurve.server.desk import Desk
from labelcurve.server.folder import downloads_folder, private_folder
from labelcurve.server.links import Link

RESULTS = "report/index.html"
LARGEST_UPLOAD = 1_000_000_000  # bytes
LONGEST_NAME = 60
_EXPORT = re.compile(r"[0-9a-f]{16}/[a-z-]+\.[a-z]+")
_NEWLY_POSITIVE = re.compile(r"newly-positive-(\d{1,6})\.csv")


class Files:
    def __init__(self, desk: Desk) -> None:
        self._desk, self._root = desk, desk.study.root
        self._key = secrets.token_bytes(24)
        self._uploads = private_folder(self._root) / "uploads"
        for left_over in (self._uploads, downloads_folder(self._root)):
            shutil.rmtree(left_over, ignore_errors=True)

    def address(self, link: Link) -> str:
        return f"/files/{self._secret(link)}"

    def has_results(self, link: Link) -> bool:
        return (self._root / RESULTS).exists() and not blindness.begun_blind(self._desk, link.name)

    def why_no_download(self, link: Link) -> str:
        try:
            blindness.refuse_download(self._desk, link.name)
        except UserError as error:
            return error.plain
        return ""

    def find(self, secret: str, name: str) -> Path | None:
        """None unless the address is an owner's, who may see that file now."""
        owners = (link for link in self._desk.links.all() if link.owner)
        given = secret.encode()
        link = next(
            (k for k in owners if hmac.compare_digest(given, self._secret(k).encode())), None
        )
        if link is None:
            return None
        if name == "results":
            return self._root / RESULTS if self.has_results(link) else None
        update = _NEWLY_POSITIVE.fullmatch(name)
        if self.why_no_download(link) or not (update or _EXPORT.fullmatch(name)):
            return None
        if update:
            path = self._root / layout.newly_positive(int(update[1]))
        else:
            path = downloads_folder(self._root) / name
        return path if path.is_file() else None

    def place_for_upload(self, name: str) -> Path:
        """In a new folder. The name is kept, since its ending tells the format."""
        folder = self._uploads / secrets.token_hex(8)
        folder.mkdir(parents=True)
        return folder / (re.sub(r"[^\w. -]", "_", name)[-LONGEST_NAME:].strip(". ") or "reports")

    def uploaded(self, folder: str) -> Path:
        found = (path for path in self._uploads.glob("*/*") if path.parent.name == folder)
        path = next(found, None)
        if path is None:
            raise UserError("The upload was interrupted. Choose the file again.")
        return path

    def _secret(self, link: Link) -> str:
        return hmac.new(self._key, link.secret.encode(), "sha256").hexdigest()
