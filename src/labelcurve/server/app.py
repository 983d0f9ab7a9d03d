"""The HTTP routes. Secrets travel in a header and text in bodies, so neither is in a URL."""

import logging
import shutil
import traceback
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from urllib.parse import unquote

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from labelcurve.core.errors import UserError
from labelcurve.server.actions import Actions
from labelcurve.server.files import LARGEST_UPLOAD
from labelcurve.server.guard import Guard
from labelcurve.server.links import Link
from labelcurve.server.page_text import for_page

logger = logging.getLogger(__name__)

ASSETS = Path(__file__).with_name("assets")
MAX_BODY = 200_000
# The results page has a policy of its own. The sandbox keeps its script from a reader's secret.
RESULTS_POLICY = "sandbox allow-scripts allow-downloads; frame-ancestors 'none'"


Endpoint = Callable[[Request], Awaitable[Response]]


def make_app(actions: Actions, origins: Sequence[str]) -> ASGIApp:
    def for_readers(action: Callable[[Request, Link], Awaitable[Response]]) -> Endpoint:
        async def endpoint(request: Request) -> Response:
            secret = request.headers.get("authorization", "").removeprefix("Bearer ")
            link = actions.links.holder(secret)
            if link is None:
                return _refusal(401, "This link is not valid. Ask the study's owner for a new one.")
            if not actions.allows(link, request.path_params.get("action", "update")):
                return _refusal(403, "This link does not allow that.")
            return await action(request, link)

        return _explaining_errors(endpoint)

    async def api(request: Request, link: Link) -> Response:
        name, body = request.path_params["action"], await request.body()
        return JSONResponse(await run_in_threadpool(actions.perform, name, link, body))

    async def upload(request: Request, link: Link) -> Response:
        """The body is the file, which goes straight to disk."""
        path = actions.owning.files.place_for_upload(unquote(request.headers.get("file-name", "")))
        try:
            with path.open("wb") as file:
                async for chunk in request.stream():
                    await run_in_threadpool(file.write, chunk)
        except BaseException:
            shutil.rmtree(path.parent, ignore_errors=True)
            raise
        return JSONResponse({"upload": path.parent.name})

    def file(request: Request) -> Response:
        name = request.path_params["name"]
        path = actions.file(request.path_params["secret"], name)
        if path is None:
            return PlainTextResponse("This address has expired. Go back to the study's page.", 404)
        if name == "results":
            return FileResponse(path, headers={"Content-Security-Policy": RESULTS_POLICY})
        return FileResponse(path, filename=path.name)

    routes = [
        Route("/api/{action}", for_readers(api), methods=["POST"], max_body_size=MAX_BODY),
        Route("/upload", for_readers(upload), methods=["POST"], max_body_size=LARGEST_UPLOAD),
        Route("/files/{secret}/{name:path}", file),
        Mount("/", StaticFiles(directory=ASSETS, html=True)),
    ]
    return Guard(Starlette(routes=routes), origins)


def _explaining_errors(endpoint: Endpoint) -> Endpoint:
    async def explaining(request: Request) -> Response:
        try:
            return await endpoint(request)
        except HTTPException:  # such as a body that is too large
            raise
        except (ValidationError, ClientDisconnect):
            return _refusal(400, "The request is invalid. Reload the page.")
        except UserError as error:
            return _refusal(409, for_page(error))
        except OSError as error:  # such as a full disk; the page tries again
            return _refusal(503, for_page(error))
        except Exception as error:
            frames = "".join(traceback.format_tb(error.__traceback__))
            logger.error(f"{for_page(error)}\n{frames}")
            return _refusal(500, for_page(error))

    return explaining


def _refusal(status: int, message: str) -> Response:
    return JSONResponse({"error": message}, status)
