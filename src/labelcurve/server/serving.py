"""What the `serve` command does."""

import mimetypes
import multiprocessing
import socket
import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path

import uvicorn
from filelock import FileLock, Timeout

from labelcurve.annotation.ledger import Ledger
from labelcurve.annotation.preparation import restore_batches
from labelcurve.core.errors import UserError
from labelcurve.core.ignored import refresh_gitignore
from labelcurve.core.study import Study
from labelcurve.server.actions import Actions
from labelcurve.server.address import Address
from labelcurve.server.app import make_app
from labelcurve.server.folder import private_folder
from labelcurve.server.links import Links


def serve_study(
    study: Study,
    address: Address,
    owner: str | None,
    readers: Sequence[str],
    open_browser: bool = False,
) -> None:
    """If the study is already being served, only add the links and print them."""
    Ledger(study.root).declared()  # it stops here if the findings cannot be read
    folder, links = private_folder(study.root), Links(study.root)
    refresh_gitignore(study)
    restore_batches(study)
    if owner is not None or not any(link.owner for link in links.all()):
        links.grant("owner" if owner is None else owner, owner=True)
    for name in readers:
        links.grant(name)
    try:
        lock = FileLock(folder / "server.lock").acquire(blocking=False)
    except Timeout:
        _announce("This study is already being served.", links, folder)
        if open_browser:
            webbrowser.open(_owners_link(links, folder))
        return
    with lock, _listening(address) as listener:
        origins, actions = address.origins(listener.getsockname()[1]), Actions(study)
        (folder / "origin").write_text(origins[0], encoding="utf-8")
        mimetypes.add_type("text/javascript", ".js")  # the Windows registry may say otherwise
        config = uvicorn.Config(
            make_app(actions, origins),
            ssl_certfile=address.certificate,
            ssl_keyfile=address.key,
            log_level="warning",
            access_log=False,
            server_header=False,
            proxy_headers=False,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=2,
        )
        try:
            config.load()
        except OSError as error:
            raise UserError(f"--certificate and --key must be a PEM pair: {error}") from error
        _announce("Serving. Stop with Ctrl+C.", links, folder)
        if open_browser:  # in a thread, because opening it may block until the page has loaded
            link = _owners_link(links, folder)
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        try:
            uvicorn.Server(config).run([listener])
        finally:
            for worker in multiprocessing.active_children():
                worker.kill()


def _listening(address: Address) -> socket.socket:
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        listener = socket.create_server((address.host, address.port), family=family)
    except OSError as error:
        raise UserError(f"Cannot listen there: {error.strerror}. Try another --port.") from error
    # Connections inherit it. Without it, each reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _announce(state: str, links: Links, folder: Path) -> None:
    origin = (folder / "origin").read_text(encoding="utf-8")
    lines = []
    for link in links.all():
        role = " (owner)" if link.owner else ""
        lines.append(f"  {link.name}{role}: {origin}/#{link.secret}")
    advice = "Each link opens patient text, so give it only to its reader."
    print(f"{state} {advice}", *lines, sep="\n", flush=True)


def _owners_link(links: Links, folder: Path) -> str:
    origin = (folder / "origin").read_text(encoding="utf-8")
    owner = next(link for link in links.all() if link.owner)
    return f"{origin}/#{owner.secret}"
