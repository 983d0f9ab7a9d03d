"""Ask a language model about findings, each question only once."""

import math
import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from labelcurve.core.asides import with_asides
from labelcurve.core.counts import counted, listed
from labelcurve.core.findings import NO, YES, Findings
from labelcurve.core.migrations.model_answers import CHECKED_ANSWERS, earlier_question, same_answers
from labelcurve.labelers.asked_for import asked_for
from labelcurve.labelers.language_model.cache import AnswerCache, Asked, Cached
from labelcurve.labelers.language_model.in_process import InProcessModel
from labelcurve.labelers.language_model.on_server import ServerModel
from labelcurve.labelers.language_model.questions import (
    SERVER_FAULTS,
    Backend,
    Profile,
    Prompt,
    Query,
    Reply,
    Unanswered,
    Unreachable,
    question_for,
)
from labelcurve.labelers.language_model.settings import LanguageModelSettings

SHORTEST_PART = 200  # characters; if so few do not fit, the question itself is too long
TIMED_QUESTIONS = 16
_LOOKED_UP_AT_ONCE = 10_000
_BREAKS = (r"\n\s*\n", r"(?<=[.!?。])\s+", r"\n", r"\s")  # the best place to split comes first


class Estimate(NamedTuple):
    questions: int
    new: int  # those of them that are neither in the cache nor repeats
    seconds: float  # for those that are left after the timing
    warning: str = ""
    description: str = ""  # of how the server is asked

    def __str__(self) -> str:
        total = counted(self.questions, "question")
        if not self.new:
            return f"{total}, and none is new: the answers come from the cache.{self.warning}"
        units = ((86400, "day"), (3600, "hour"), (60, "minute"))
        size, unit = next((u for u in units if self.seconds >= 2 * u[0]), (1, "second"))
        duration = counted(max(1, round(self.seconds / size)), unit)
        counts = f"{total}, {self.new:,} of them new. That takes about {duration}."
        return f"{counts} {self.description}".strip() + self.warning


def open_backend(settings: LanguageModelSettings, root: Path = Path()) -> Backend:
    if settings.url is not None:
        return ServerModel(settings.url, settings)
    return InProcessModel(settings.model, root)


class LanguageModel:
    """A model's folder starts from `root`.

    An unanswered question is not cached, so the next run asks it again.
    """

    def __init__(
        self,
        settings: LanguageModelSettings,
        findings: Findings,
        cache: AnswerCache,
        root: Path = Path(),
        backend: Backend | None = None,
    ) -> None:
        self.settings, self.findings = settings, findings
        self._backend, self._cache = backend or open_backend(settings, root), cache
        self._wording = {n: question_for(n, f, settings) for n, f in findings.items()}
        self._sections = {n: asked_for(n, f).sections for n, f in findings.items()}
        self._failed: dict[bytes, Unanswered] = {}
        self._dates: set[str] = set()
        self._unreachable: Unreachable | None = None  # then only the cache can answer
        self.asked = 0  # questions that went to the model
        self.unanswered: Counter[Unanswered] = Counter()  # among the replies of `ask`

    def ask(self, questions: Sequence[Query]) -> list[Reply]:
        """For each, its `Shares`, or why it has none."""
        replies = self._replies(list(map(self._prompt, questions)))
        for at, (question, reply) in enumerate(zip(questions, replies, strict=True)):
            finding = self.findings[question.finding]
            if finding.range and not isinstance(reply, Unanswered):
                possible = math.isnan(reply[0]) or finding.in_range(reply[0])
                replies[at] = reply if possible else Unanswered.OUT_OF_RANGE
        self.unanswered.update(reply for reply in replies if isinstance(reply, Unanswered))
        return replies

    def cached(self, questions: Sequence[Query]) -> list[bool]:
        """Whether each has an answer already."""
        prompts = list(map(self._prompt, questions))
        keys = list(map(self._key, prompts))
        known = self._known(dict(zip(keys, prompts, strict=True)))
        return [key in known for key in keys]

    @property
    def spent(self) -> int:
        """The questions that these weights have been asked, in all runs with this cache."""
        return self._cache.spent(self._asked_of)

    def estimate(self, questions: Iterable[Query], later: int = 0) -> Estimate:
        """It times a few of the new questions, whose answers are kept.

        `later` counts new questions that will follow, but have not been chosen yet.
        """
        count, sample, stream = 0, dict[bytes, Prompt](), iter(questions)
        starts = bytearray()  # of the new questions' keys, of which there may be millions
        while prompts := list(map(self._prompt, islice(stream, _LOOKED_UP_AT_ONCE))):
            count += len(prompts)
            keyed = {self._key(prompt): prompt for prompt in prompts if prompt.text.strip()}
            known = self._known(keyed)
            fresh = [key for key in keyed if key not in known and key not in sample]
            starts += b"".join(key[:8] for key in fresh)
            sample |= {key: keyed[key] for key in fresh[: TIMED_QUESTIONS + 1 - len(sample)]}
        new, timed = len(np.unique(np.frombuffer(starts, np.uint64))) + later, list(sample.values())
        replies = self._replies(timed[:1])  # this one loads the model
        start = time.perf_counter()
        replies += self._replies(timed[1:])
        each = (time.perf_counter() - start) / max(1, len(timed) - 1)
        left, warning = new - len(timed), ""
        failures = Counter(reply for reply in replies if isinstance(reply, Unanswered))
        if left and failures.total() == len(timed):
            warning = (
                f" Warning: none of the first {len(timed)} was answered ({_reasons(failures)}). "
                "Check the model and any server's log before you wait for the rest."
            )
        return Estimate(count + later, new, each * left, warning, self._profile.description)

    def record(self) -> dict[str, Any]:
        """For a methods text. The dates are the first and last of the answers given so far."""
        return {
            "model": self.settings.model,
            "revision": self._asked_of.revision,
            "prompts": {n: self._prompt(Query(n, "{text}")).message for n in self.findings},
            "first_date": min(self._dates, default=None),
            "last_date": max(self._dates, default=None),
            "unanswered": {why.name.lower(): count for why, count in self.unanswered.items()},
        }

    def warning(self) -> str:
        """What has been left unanswered so far, if anything."""
        if not self.unanswered:
            return ""
        reasons = _reasons(self.unanswered)
        return f"{counted(self.unanswered.total(), 'question')} left unanswered: {reasons}."

    @cached_property
    def _profile(self) -> Profile:
        try:
            profile = self._backend.profile
        except Unreachable as error:
            last = self._cache.last_revision(self.settings.model)
            if last is None:
                raise
            self._unreachable = error
            return Profile(last)
        described = Asked(self.settings.model, profile.revision)
        return profile._replace(revision=self._cache.note_revision(described, profile.signature))

    @cached_property
    def _asked_of(self) -> Asked:
        return Asked(self.settings.model, self._profile.revision)

    def _prompt(self, question: Query) -> Prompt:
        text = question.text.encode(errors="replace").decode()  # a lone surrogate cannot be sent
        text = with_asides(text, self._sections[question.finding])
        finding = self.findings[question.finding]
        unit = finding.unit if finding.kind == "number" else None
        return Prompt(text, self._wording[question.finding], finding.options, unit)

    def _key(self, prompt: Prompt) -> bytes:
        return self._cache.key(self._asked_of, prompt)

    def _known(self, keyed: dict[bytes, Prompt]) -> dict[bytes, Cached]:
        known = self._comparable(self._cache.find(keyed))
        known |= self._without_not_stated({k: each for k, each in keyed.items() if k not in known})
        former = self._profile.former_revision
        if former is not None and former != self._profile.revision:
            missing = {key: prompt for key, prompt in keyed.items() if key not in known}
            known |= self._inherited(missing, Asked(self.settings.model, former))
        return known

    def _without_not_stated(self, missing: dict[bytes, Prompt]) -> dict[bytes, Cached]:
        """Choices that were paid for before `not stated` was offered."""
        earlier = {
            key: each._replace(question=earlier_question(each.question), answers=each.answers[:-1])
            for key, each in missing.items()
            if earlier_question(each.question) != each.question
        }
        if not earlier:
            return {}
        keys = {key: self._key(prompt) for key, prompt in earlier.items()}
        found = self._known({keys[key]: prompt for key, prompt in earlier.items()})
        return {
            key: found[old]._replace(shares=(*found[old].shares, 0.0))
            for key, old in keys.items()
            if old in found
        }

    def _comparable(self, found: dict[bytes, Cached]) -> dict[bytes, Cached]:
        """A plain yes or no from an earlier run must not rank among this run's probabilities."""
        if not self._profile.has_log_probabilities:
            return found
        return {key: answer for key, answer in found.items() if set(answer.shares) != {0, 1}}

    def _inherited(self, missing: dict[bytes, Prompt], former: Asked) -> dict[bytes, Cached]:
        """Answers under a vaguer name for the weights, if the model gives a few of them again."""
        agrees = self._cache.inherits(self._asked_of)
        if agrees is False:
            return {}
        new_keys = {self._cache.key(former, prompt): key for key, prompt in missing.items()}
        stored = self._comparable(self._cache.find(new_keys))
        found = {new_keys[key]: answer for key, answer in stored.items()}
        if found and agrees is None:
            checked = list(found)[:CHECKED_ANSWERS]
            replies = dict(self._whole_or_split([missing[key] for key in checked]))
            pairs = [
                (found[checked[at]].shares, reply)
                for at, reply in replies.items()
                if not isinstance(reply, Unanswered)
            ]
            if not pairs:
                return {}
            agrees = same_answers(pairs)
            self._cache.note_inheritance(self._asked_of, former, agrees)
        if not agrees:
            return {}
        self._cache.copy(found)
        return found

    def _replies(self, prompts: Sequence[Prompt]) -> list[Reply]:
        keys = list(map(self._key, prompts))
        keyed = dict(zip(keys, prompts, strict=True))
        self._failed |= {k: Unanswered.EMPTY for k, each in keyed.items() if not each.text.strip()}
        known = self._known(keyed)
        new = [key for key in keyed if key not in known and key not in self._failed]
        if new and self._unreachable:
            raise self._unreachable
        for at, reply in self._whole_or_split([keyed[key] for key in new]):
            self.asked += 1
            if isinstance(reply, Unanswered):
                self._failed[new[at]] = reply
                if reply not in SERVER_FAULTS:
                    self._cache.spend(self._asked_of)
            else:
                known[new[at]] = Cached(reply, date.today().isoformat())
                self._cache.add(self._asked_of, new[at], known[new[at]])
        self._dates.update(answer.date for answer in known.values())
        return [known[key].shares if key in known else self._failed[key] for key in keys]

    def _whole_or_split(self, prompts: Sequence[Prompt]) -> Iterator[tuple[int, Reply]]:
        """The parts of a text could give different choices, so only yes/no questions are split."""
        long = []
        for at, reply in self._backend.reply(prompts) if prompts else ():
            divisible = prompts[at].answers == (YES, NO) and halves(prompts[at].text)
            if reply is Unanswered.TOO_LONG and divisible:
                long.append(at)
            else:
                yield at, reply
        for at in long:
            parts = [prompts[at]._replace(text=half) for half in halves(prompts[at].text)]
            yield at, _of_parts([reply for _, reply in self._whole_or_split(parts)])


def _reasons(failures: Counter[Unanswered]) -> str:
    return listed(f"{count:,} {why.value}" for why, count in failures.most_common())


def halves(text: str) -> list[str]:
    """Split near the middle, between paragraphs or sentences if it can be. Empty if it is short."""
    if len(text) < 2 * SHORTEST_PART:
        return []
    for pattern in _BREAKS:
        distances = {m.end(): abs(m.end() / len(text) - 0.5) for m in re.finditer(pattern, text)}
        if distances and min(distances.values()) < 0.4:
            cut = min(distances, key=distances.__getitem__)
            return [text[:cut], text[cut:]]
    return [text[: len(text) // 2], text[len(text) // 2 :]]


def _of_parts(replies: Sequence[Reply]) -> Reply:
    """Yes if any part says so. No needs an answer for every part."""
    failures = [reply for reply in replies if isinstance(reply, Unanswered)]
    best = max((reply for reply in replies if not isinstance(reply, Unanswered)), default=(0, 1))
    return failures[0] if failures and best[0] < 0.5 else best
