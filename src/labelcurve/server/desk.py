"""Which report a reader gets next, and what they are asked about it."""

import time
from contextlib import suppress
from dataclasses import replace

from labelcurve.annotation.contents import Contents
from labelcurve.annotation.ledger import Ledger
from labelcurve.annotation.records import Batch
from labelcurve.core.answers import Answer
from labelcurve.core.corpus import Report
from labelcurve.core.errors import UserError
from labelcurve.core.findings import Finding, Findings
from labelcurve.core.sections import SectionSettings
from labelcurve.core.study import Study
from labelcurve.server.assignments import Assignments
from labelcurve.server.background import Summaries, Training
from labelcurve.server.folder import marks_path
from labelcurve.server.jobs import Jobs
from labelcurve.server.links import Links
from labelcurve.server.tally import Item, Tally

QUEUE = "training"  # in place of a batch's name: all the batches that the server picked
ROUND, TEAM_ROUND, LARGEST_ROUND = 15, 20, 200
GROWTH = 0.02  # of the reports read. Training takes longer with each, so later rounds are larger
RESERVE = 10  # unanswered reports to keep in the queue for each reader at work
AT_WORK_SECONDS = 300
UNDECIDED = (
    "A finding was edited. Labelling goes on once the study's owner has said whether the earlier "
    "answers still hold."
)


class Desk:
    """Not thread-safe: the app lets one request in at a time."""

    def __init__(self, study: Study) -> None:
        self.study, self.ledger = study, Ledger(study.root)
        self.contents, self.tally = self.ledger.stored(), Tally()
        self.assignments, self.links = Assignments(study.root), Links(study.root)
        self.training, self.summaries = Training(study.root), Summaries(study.root)
        self.lookups = Jobs(study.root, "lookups")
        self.sections = study.settings("sections", SectionSettings)
        self.declared, self.is_decided = Findings(), True
        self._last_seen: dict[str, float] = {}
        self._reports: dict[str, dict[str, Report]] = {}
        self._queued: set[str] = set()
        self._marked: set[str] = set()  # the reviews whose highlights were asked for
        self._used: list[Answer] = []  # the answers to the findings as they are declared
        self._count(self.contents)

    def refresh(self) -> None:
        """Take in what this server, `next`, `add`, git or an editor has changed."""
        self.training.collect()
        contents = self.ledger.stored()
        if contents is not self.contents:
            self._count(contents)

    def _count(self, contents: Contents) -> None:
        """Where answers were only added, which is after every save, only those are looked at."""
        earlier, declared, self.contents = self.contents, self.declared, contents
        with suppress(UserError):  # a half-typed findings.yaml must not keep an answer out
            self.declared = self.ledger.declared()
        if self._used and declared is self.declared and _only_adds_answers(contents, earlier):
            added = replace(contents, answers=contents.answers[len(earlier.answers) :])
        else:
            added, self._used, self.is_decided = contents, [], True
        self._used = self._used + added.answers_to(self.declared)
        self.is_decided = self.is_decided and not added.undecided(self.declared)
        self.tally.update(contents.batches_to_read(self.declared), self._used, self.declared)

    @property
    def findings(self) -> Findings:
        """With the labels that only the study's sources name."""
        names = self.summaries.latest.undeclared if self.summaries.latest else ()
        return Findings(
            {**self.declared, **{n: Finding() for n in names if n not in self.declared}}
        )

    def report(self, item: Item) -> Report:
        name, key = item
        if name not in self._reports:
            self._reports[name] = {r.key: r for r in self.ledger.reports_of(self._batch(name))}
        return self._reports[name][key]

    def is_queued(self, batch: Batch) -> bool:
        is_new = batch.purpose == "train" and batch.name not in self._queued
        if is_new and marks_path(self.study.root, batch.name).exists():
            self._queued.add(batch.name)
        return batch.name in self._queued

    def batches_of(self, work: str) -> list[Batch]:
        if work == QUEUE:
            return list(filter(self.is_queued, self.tally.batches.values()))
        return [self._batch(work)]

    def unanswered(self, reader: str, work: str, closed_too: bool = False) -> list[Item]:
        """In the batch's order, since only a top part of a verification sample is valid."""
        # A report that a verification drew must stay unseen with highlights.
        blind = self.sampled() if work == QUEUE else set()
        disputes = self.summaries.latest.disputes if self.summaries.latest else {}
        return [
            (batch.name, key)
            for batch in self.batches_of(work)
            if len(self.tally.done[batch.name]) < len(batch.reports)
            and (closed_too or batch.name not in self.contents.closed)
            for key in batch.reports
            if key not in self.tally.done[batch.name]
            and key not in blind
            and disputes.get((batch.name, key)) != {}  # a reader's correction settled it
            and not (batch.purpose == "second-read" and self._has_read(reader, (batch.name, key)))
            and not (batch.purpose == "adjudication" and self.is_party(reader, (batch.name, key)))
        ]

    def reserved(self) -> dict[Item, str]:
        """The reader of each report that is held and still unanswered."""
        holds = self.assignments.holds().items()
        return {item: reader for item, reader in holds if item[1] not in self.tally.done[item[0]]}

    def sampled(self) -> set[str]:
        return {key for each in self.tally.batches.values() if each.sample for key in each.reports}

    def take_next(self, reader: str, work: str) -> Item | None:
        """It is held for that reader. One that they hold already comes first."""
        if not self._is_ready(work):
            return None
        free = [i for i in self.unanswered(reader, work) if self.assignments.is_free_for(reader, i)]
        if work == QUEUE:
            self._keep_filled(reader, len(free))
        else:
            self._mark_review(self._batch(work))
        if not free:
            return None
        item = next((each for each in free if self.assignments.holder(each)), free[0])
        self.assignments.hold(reader, item)
        return item

    def why_none(self, work: str) -> tuple[bool, str]:
        """After `take_next` gave none: whether a report is being prepared, and what went wrong."""
        if not self.is_decided:
            return False, UNDECIDED
        if work == QUEUE:
            return self.training.busy, self.training.problem
        if self._batch(work).rereads and not self._has_summary(work):
            return not self.summaries.problem, self.summaries.problem
        return False, ""

    def _is_ready(self, work: str) -> bool:
        if not self.is_decided:
            return False
        return work == QUEUE or not self._batch(work).rereads or self._is_summarised(work)

    def take_again(self, reader: str, item: Item) -> None:
        """A report that this reader holds, answered or skipped."""
        self._check_given(reader, item)
        if not self.is_decided:
            raise UserError(UNDECIDED)
        if item[1] not in self.tally.done[item[0]]:
            if self.assignments.holder(item) not in (None, reader):
                raise UserError("Another reader has that report now.")
            self.assignments.hold(reader, item)
        elif not self.tally.own_values(item, reader):
            raise UserError("Another reader has answered that report.")

    def keep_held(self, reader: str, item: Item) -> None:
        if item[1] not in self.tally.done[item[0]] and self.assignments.is_free_for(reader, item):
            self.assignments.hold(reader, item)

    def check_exists(self, item: Item) -> Batch:
        batch = self._batch(item[0])
        if item[1] not in batch.reports:
            raise UserError("That report is not in this batch. Reload the page.")
        return batch

    def _batch(self, name: str) -> Batch:
        if name not in self.tally.batches:
            raise UserError("That batch is no longer in the ledger. Choose another.")
        return self.tally.batches[name]

    def _check_given(self, reader: str, item: Item) -> None:
        self.check_exists(item)
        held = self.assignments.holder(item) == reader or self.assignments.has_skipped(reader, item)
        if not (held or self.tally.own(item, reader)):
            raise UserError("That report was not given to you.")

    def _has_read(self, reader: str, item: Item) -> bool:
        summary, name = self.summaries.latest, reader.casefold()
        in_source = summary is not None and (item[1], name) in summary.source_readers
        elsewhere = name in self.tally.readers[item[1]] and not self.tally.own(item, reader)
        return in_source or elsewhere

    def is_party(self, reader: str, item: Item) -> bool:
        """Whether they would adjudicate their own answer, though someone else with a link could."""
        if not self._has_read(reader, item):
            return False
        return any(not self._has_read(link.name, item) for link in self.links.all())

    def _has_summary(self, name: str) -> bool:
        return self.summaries.latest is not None and name in self.summaries.latest.batches

    def _is_summarised(self, name: str) -> bool:
        if not self._has_summary(name):
            self.summaries.update(self.contents)
        return self._has_summary(name)

    def _keep_filled(self, reader: str, free: int) -> None:
        self._last_seen[reader] = now = time.monotonic()
        readers = sum(now - seen < AT_WORK_SECONDS for seen in self._last_seen.values())
        grown = min(int(GROWTH * len(self.tally.answers)), LARGEST_ROUND)
        if free <= max(RESERVE * readers, grown):
            self.training.ask_for(max(ROUND if readers == 1 else TEAM_ROUND, grown))

    def _mark_review(self, batch: Batch) -> None:
        """One that a command opened has no highlights yet. Its reader does not wait for them."""
        if batch.purpose == "review" and batch.name not in self._marked:
            self._marked.add(batch.name)
            if not marks_path(self.study.root, batch.name).exists():
                self.lookups.start("mark_review", batch)

    def read_since(self, n_answers: int) -> int:
        """The reports that were answered after the ledger had that many answers."""
        added = {answer.key: answer.batch for answer in self._used[n_answers:]}
        return sum(key in self.tally.done[batch] for key, batch in added.items())

    def disputes(self, item: Item) -> dict[str, list[str]]:
        if self.tally.batches[item[0]].purpose != "adjudication":
            return {}
        if not self._is_summarised(item[0]) or self.summaries.latest is None:
            raise TimeoutError("The server is still reading the study.")  # the page tries again
        return self.summaries.latest.disputes[item]

    def asked(self, item: Item) -> Findings:
        """In today's wording. Whether a child is answered depends on its parent's answer."""
        batch = self.check_exists(item)
        names = list(batch.asked_of(item[1]))
        if batch.purpose == "adjudication":
            names = list(self.disputes(item))
            if not names:
                raise UserError("The readers now agree on that report. Reload the page.")
        elif batch.purpose != "review" and not batch.sample:
            names += self.declared
        return Findings({name: self.declared.get(name, Finding()).wording for name in names})


def _only_adds_answers(contents: Contents, earlier: Contents) -> bool:
    return (
        contents.answers[: len(earlier.answers)] == earlier.answers
        and contents.definitions.asked == earlier.definitions.asked
        and contents.definitions.redefinitions == earlier.definitions.redefinitions
    )
