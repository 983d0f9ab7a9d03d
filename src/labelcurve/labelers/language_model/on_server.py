"""A language model on a server: several questions at once, and backoff while it is busy."""

import json
import random
import re
import time
from collections.abc import Iterator, Sequence
from functools import cached_property
from http import HTTPStatus
from multiprocessing.pool import ThreadPool
from threading import Event

from labelcurve.errors import UserError
from labelcurve.labelers.language_model.connection import KEY_VARIABLE, Connection, Response
from labelcurve.labelers.language_model.protocols import (
    Body,
    Ollama,
    OpenAI,
    identify,
    refuse_cloud,
)
from labelcurve.labelers.language_model.questions import Prompt, Reply, Unanswered, Unreachable
from labelcurve.labelers.language_model.settings import LanguageModelSettings

FIRST_WAIT, LONGEST_WAIT = 0.5, 60.0  # seconds
MOST_FAILURES_IN_A_ROW = 50
_BUSY = (408, 429, 500, 502, 503, 504, 529)
_TOO_LONG = re.compile(r"context[ _](length|size|window)|too long|max(imum)?.model.len", re.I)


class ServerModel:
    def __init__(self, url: str, settings: LanguageModelSettings) -> None:
        refuse_cloud(settings.model)
        self._settings, self._connection = settings, Connection(url, settings.timeout)
        self._accepted = 0  # the first of the protocol's requests that the server takes
        self._failures = 0

    @property
    def revision(self) -> str:
        return self._protocol.revision

    def reply(self, prompts: Sequence[Prompt]) -> Iterator[tuple[int, Reply]]:
        protocol, stopped = self._protocol, Event()

        def numbered(at: int) -> tuple[int, Reply]:
            try:
                return at, self._ask(protocol, prompts[at], stopped)
            except UserError:
                stopped.set()
                raise

        # Unlike an executor's, these threads do not hold up Ctrl-C until their answers come.
        with ThreadPool(self._settings.jobs) as pool:
            try:
                for at, reply in pool.imap_unordered(numbered, range(len(prompts))):
                    if not (stopped.is_set() and isinstance(reply, Unanswered)):
                        self._count_failures(reply)
                        yield at, reply
            finally:
                stopped.set()

    @cached_property
    def _protocol(self) -> OpenAI | Ollama:
        return identify(self._settings.model, self._fetch)

    def _fetch(self, path: str, content: Body | None) -> Body:
        """A server that cannot say what it is gets no report."""
        try:
            response = self._connection.request(path, content)
            if response.status in _BUSY:
                response = self._with_backoff(path, content, Event())
        except OSError as error:
            cause = error.strerror or type(error).__name__
        else:
            if response.status not in _BUSY:
                return response.body if response.status == HTTPStatus.OK else {}
            cause = f"status {response.status}"
        raise Unreachable(
            f"The language model's server at {self._connection.origin} does not answer ({cause}). "
            "Check that it runs, and the URL."
        )

    def _ask(self, protocol: OpenAI | Ollama, prompt: Prompt, stopped: Event) -> Reply:
        for form, request in list(enumerate(protocol.requests(prompt)))[self._accepted :]:
            try:
                response = self._with_backoff(protocol.path, request, stopped)
            except TimeoutError:
                return Unanswered.TIMED_OUT
            except OSError:
                return Unanswered.BUSY
            if response.status == HTTPStatus.OK:
                refuse_cloud(protocol.model, response.body)
                self._accepted = max(self._accepted, form)
                return protocol.read(response.body, prompt)
            if _is_too_long(response):
                return Unanswered.TOO_LONG
            if response.status in _BUSY:
                return Unanswered.BUSY
            if response.status not in (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY):
                raise self._rejected(response.status)
            if not re.search("logprobs|chat_template_kwargs", json.dumps(response.body)):
                break
        return Unanswered.REFUSED

    def _with_backoff(self, path: str, content: Body | None, stopped: Event) -> Response:
        """A timeout is not retried: the server may still be working on the first request."""
        attempt = 0
        while not stopped.is_set():
            last, asked = attempt == self._settings.retries, 0.0
            try:
                response = self._connection.request(path, content)
                if last or response.status not in _BUSY or _is_too_long(response):
                    return response
                asked = response.retry_after
            except ConnectionError:
                if last:
                    raise
            wait = FIRST_WAIT * 2**attempt * random.uniform(1, 1.5)
            time.sleep(min(max(wait, asked), LONGEST_WAIT))
            attempt += 1
        raise ConnectionAbortedError

    def _count_failures(self, reply: Reply) -> None:
        failed = reply in (Unanswered.BUSY, Unanswered.TIMED_OUT)
        self._failures = self._failures + 1 if failed else 0
        if self._failures >= MOST_FAILURES_IN_A_ROW:
            raise Unreachable(
                f"The server at {self._connection.origin} failed or timed out on {self._failures} "
                "questions in a row. The answers so far are kept, so run again to resume."
            )

    def _rejected(self, status: int) -> UserError:
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            remedy = f"Put its key in the environment variable {KEY_VARIABLE}."
        elif status < HTTPStatus.BAD_REQUEST:
            remedy = "A redirect is never followed. Give the URL of the server itself."
        else:
            remedy = f"Check the URL, and that it serves a model named {self._settings.model}."
        return UserError(f"The server at {self._connection.origin} gave status {status}. {remedy}")


def _is_too_long(response: Response) -> bool:
    said = response.status in (400, 422, 500) and _TOO_LONG.search(json.dumps(response.body))
    return bool(said) or response.status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE
