"""JSON requests to one server, which must be on this machine or allowed on it.

`http.client` follows no redirect and reads no proxy variable, so text goes to that host alone.
"""

import http.client
import ipaddress
import json
import os
import re
import socket
import time
from contextlib import closing
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from labelcurve.errors import UserError

HOSTS_VARIABLE = "LABELCURVE_LLM_HOSTS"
KEY_VARIABLE = "LABELCURVE_LLM_KEY"
MOST_BYTES = 16_000_000


class Response(NamedTuple):
    status: int
    body: dict[str, Any]  # empty unless it is a JSON object. It may quote a report: never show it
    retry_after: float = 0


class Connection:
    def __init__(self, url: str, timeout: float) -> None:
        try:
            parts = urlsplit(url.strip())
            self._host, self._port = parts.hostname or "", parts.port
        except ValueError:
            parts, self._host = urlsplit(""), ""
        if parts.username is not None or parts.query:
            raise UserError(
                "The language model's URL may hold no password, key or query, because it would be "
                f"stored. Put a key in the environment variable {KEY_VARIABLE}."
            )
        plain = re.fullmatch(r"[!-~]+", self._host + parts.path)
        if parts.scheme not in ("http", "https") or not (self._host and plain):
            raise UserError("Write the language model's URL as in http://localhost:11434.")
        _require_allowed(self._host)
        self.origin, self._timeout = f"{parts.scheme}://{parts.netloc}", timeout
        self._secure = parts.scheme == "https"
        self._prefix = re.sub(r"(/v1(/chat/completions)?|/api(/chat)?)?/*$", "", parts.path)
        self._headers = {"Content-Type": "application/json"}
        if key := os.environ.get(KEY_VARIABLE, "").strip():
            if not re.fullmatch(r"[ -~]+", key):  # the library's own error would quote it
                raise UserError(f"{KEY_VARIABLE} must be one line of ASCII characters.")
            self._headers["Authorization"] = f"Bearer {key}"

    def request(self, path: str, content: object = None) -> Response:
        """A POST if there is `content`. A fault of the network is an OSError."""
        kind = http.client.HTTPSConnection if self._secure else http.client.HTTPConnection
        port = self._port or kind.default_port
        method, body = ("GET", None) if content is None else ("POST", json.dumps(content))
        deadline, received = time.monotonic() + self._timeout, bytearray()
        try:
            with closing(kind(self._host, port, timeout=self._timeout)) as connection:
                connection.request(method, self._prefix + path, body, self._headers)
                with connection.getresponse() as response:
                    while len(received) < MOST_BYTES and (part := response.read1(65536)):
                        received += part
                        if time.monotonic() > deadline:
                            raise TimeoutError
        except http.client.HTTPException as error:
            raise ConnectionError(type(error).__name__) from None
        wait = response.getheader("Retry-After", "")
        return Response(response.status, _object(received), float(wait) if wait.isdecimal() else 0)


def _object(received: bytearray) -> dict[str, Any]:
    try:
        body = json.loads(received)
    except (ValueError, RecursionError):
        return {}
    return body if isinstance(body, dict) else {}


def _require_allowed(host: str) -> None:
    """Only the environment can allow a host. A study's files come from whoever shared them."""
    allowed = re.split(r"[\s,]+", os.environ.get(HOSTS_VARIABLE, "").lower())
    if host not in (each.strip("[]") for each in allowed) and not _is_loopback(host):
        raise UserError(
            f"The language model's host {host} is not a loopback address, so no report was sent. "
            f"If it may receive patient text, set the environment variable {HOSTS_VARIABLE}={host}."
        )


def _is_loopback(host: str) -> bool:
    """No other name is looked up: its owner could point it elsewhere after the check."""
    try:
        found = [a[4][0] for a in socket.getaddrinfo(host, None)] if host == "localhost" else [host]
        return all(ipaddress.ip_address(address).is_loopback for address in found)
    except (ValueError, OSError):
        return False
