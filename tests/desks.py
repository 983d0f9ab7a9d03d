"""The pages' actions, called without HTTP, and with the slow work done in this process."""

import json
from concurrent.futures import Future

from batches import LABELS, hand_out, read_ledger

from labelcurve.core.errors import UserError
from labelcurve.core.study import Study
from labelcurve.server.actions import Actions
from labelcurve.server.links import Link

NONE, ALL = dict.fromkeys(LABELS, "no"), dict.fromkeys(LABELS, "yes")


class Api:
    def __init__(self):
        self.actions = Actions(Study.open())
        self.desk = self.actions.desk

    def __call__(self, reader, action, report=None, **body):
        named = ("batch", "key", "wording", "revision")
        body = {name: report[name] for name in named if name in (report or {})} | body
        return self.actions.perform(action, self.link(reader), json.dumps(body))

    def link(self, reader):
        granted = (link for link in self.actions.links.all() if link.name == reader)
        return next(granted, Link(reader, "", True))

    def next(self, reader, work="training"):
        reply = self(reader, "next", work=work)
        return (self(reader, "next", work=work) if reply.get("waiting") else reply).get("report")


def at_once(_, function, *arguments):
    """In place of `Worker.submit`."""
    future = Future()
    try:
        future.set_result(function(*arguments))
    except UserError as error:
        future.set_exception(error)
    return future


def new_batch(purpose, count=4):
    hand_out(count, f"{purpose}.csv", purpose)
    return read_ledger()[-1].name
