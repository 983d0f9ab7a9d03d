"""What `labelcurve forecast` prints."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from labelcurve.forecast.checked import Forecast
from labelcurve.forecast.curve_file import read_curves
from labelcurve.forecast.printing import curve_lines, study_lines
from labelcurve.forecast.settings import Question
from labelcurve.forecast.verdicts import Answer, curve_answer, score_at
from labelcurve.settings import parse_settings

AT_KEYS = ("curve", "n", "score", "low", "high", "reliable", "reason")


def file_output(path: Path, flags: Mapping[str, float], at: int | None, as_json: bool) -> str:
    question = parse_settings(Question, flags, "forecast")
    answers, blocks = [], []
    for name, curve in read_curves(path).items():
        forecast = Forecast.of(curve)
        answers.append(curve_answer(name, forecast, question, at))
        blocks.append("\n".join(curve_lines(answers[-1], forecast.largest, question)))
    if not as_json:
        return "\n\n".join(blocks)
    return _json(answers if at is None else _at_only(answers, flags))


def study_output(
    study: Answer,
    forecasts: Sequence[Forecast],
    flags: Mapping[str, float],
    at: int | None,
    as_json: bool,
) -> str:
    """`forecasts` follows the study's curves, and is needed only with `at`."""
    if at is None:
        return _json(study) if as_json else "\n".join(study_lines(study))
    answers = [
        {**said, **score_at(forecast, at), "curve": "{test_set}/{model}/{label}".format(**said)}
        for said, forecast in zip(study["curves"], forecasts, strict=True)
    ]
    return _json(_at_only(answers, flags)) if as_json else "\n".join(study_lines(study, answers))


def _at_only(answers: list[Answer], flags: Mapping[str, float]) -> list[Answer]:
    asked = [key for flag, key in (("target", "target"), ("budget", "at_budget")) if flag in flags]
    return [{key: answer[key] for key in (*AT_KEYS, *asked)} for answer in answers]


def _json(content: object) -> str:
    return json.dumps(content, indent=2, allow_nan=False)
