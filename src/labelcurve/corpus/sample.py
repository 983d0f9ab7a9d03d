"""Nested samples: prefixes of a hashed order of the training patients."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import Field

from labelcurve.corpus.corpus import Corpus, Rows
from labelcurve.corpus.split import Split, patient_positions
from labelcurve.errors import UserError
from labelcurve.settings import StrictSettings
from labelcurve.storage import write_arrays

DRAWS = 10


class SampleSettings(StrictSettings):
    seed: int = 0
    validation_share: float = Field(0.1, gt=0, le=0.5)


@dataclass(frozen=True, eq=False)
class Draw:
    """Rows of the corpus. Together they are the labels that were paid for."""

    training: Rows
    validation: Rows

    @property
    def rows(self) -> Rows:
        return np.concatenate([self.training, self.validation])


def check_size(size: str) -> str:
    if not re.fullmatch(r"p(0\d\d|100)|n\d{5,}", size) or not int(size[1:]):
        raise ValueError("a size is a percent from p001 to p100, or a count such as n00200")
    return size


def reports_in(size: str, pool: int) -> int:
    """How many of `pool` reports a size such as `p020` or `n00200` asks for."""
    number = int(size[1:])
    if size.startswith("p"):
        return round(pool * number / 100)
    if number > pool:
        raise UserError(
            f"grid.sizes: {size} asks for {number} reports, and only {pool} can train. "
            "Remove it; p100 takes them all."
        )
    return number


def draw_sample(
    corpus: Corpus, pool: Rows, count: int, repeat: int, settings: SampleSettings
) -> Draw:
    """Take whole patients from `pool` until there are `count` reports and two patients.

    A patient's side depends on their rank alone, so training and validation are each nested.
    """
    patients = [corpus.reports[row].patient for row in pool]
    positions = patient_positions(patients, f"sample {settings.seed} {repeat}")
    _, rank, reports_each = np.unique(positions, return_inverse=True, return_counts=True)
    patients_taken = max(2, int(np.searchsorted(np.cumsum(reports_each), count)) + 1)
    share = settings.validation_share
    # The first patient validates, and then one in every 1 / share.
    validates = np.floor(rank * share + 1e-9) > np.floor((rank - 1) * share + 1e-9)
    order = np.argsort(rank, kind="stable")
    order = order[rank[order] < patients_taken]
    return Draw(pool[order[~validates[order]]], pool[order[validates[order]]])


def draw_samples(
    corpus: Corpus, split: Split, size: str, settings: SampleSettings, repeats: int = DRAWS
) -> dict[tuple[int, int], Draw]:
    """The draws of one size by (fold, repeat), from randomly chosen reports alone."""
    at_random, draws = corpus.chosen_at_random, {}
    for fold in range(split.folds):
        pool = split.pool_rows(fold)
        pool = pool[at_random[pool]]
        count = reports_in(size, len(pool))
        for repeat in range(repeats):
            draws[fold, repeat] = draw_sample(corpus, pool, count, repeat, settings)
    return draws


def save_draws(draws: dict[tuple[int, int], Draw], path: Path) -> None:
    arrays = {
        f"{fold}-{repeat}-{side}": rows.astype(np.int32)
        for (fold, repeat), draw in draws.items()
        for side, rows in vars(draw).items()
    }
    write_arrays(path, arrays)


def load_draw(path: Path, fold: int, repeat: int) -> Draw:
    with np.load(path) as stored:
        sides = (stored[f"{fold}-{repeat}-{side}"] for side in ("training", "validation"))
        return Draw(*(rows.astype(np.intp) for rows in sides))
