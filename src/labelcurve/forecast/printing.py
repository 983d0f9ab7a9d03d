"""Answers in words, for the recommendation and the terminal."""

from collections.abc import Iterator, Sequence

from labelcurve.forecast.checked import REACH
from labelcurve.forecast.settings import Question
from labelcurve.forecast.verdicts import OUT_OF_REACH, REACHED, Answer

TOO_SMALL = "too small"


def listed(names: Sequence[str]) -> str:
    shown = list(names) if len(names) <= 3 else [*names[:2], f"{len(names) - 2} others"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def cost(reports: int, question: Question) -> str:
    hours = question.hours(reports)
    shown = f"{hours:,.0f}" if hours >= 10 else f"{hours:.1f}"
    return f"{shown} hours, costing {question.money(reports):,}"


def chance(share: float) -> str:
    """A forecast is not exact enough to tell 1% from none."""
    return "under 5%" if share < 0.05 else "over 95%" if share > 0.95 else f"{share:.0%}"


def gain(answer: Answer) -> str:
    middle, low, high = (answer["doubling"][key] for key in ("gain", "low", "high"))
    return f"{middle:z.3f} (90% interval {low:z.3f} to {high:z.3f})"


def size_range(sizes: Answer, largest: int) -> str:
    middle, low, high = (
        f"over {REACH * largest:,}" if sizes[key] is None else f"{sizes[key]:,}"
        for key in ("reports", "low", "high")
    )
    if sizes["low"] is None:
        return f"{middle} reports"
    return f"{middle} reports (90% interval {low} to {high})"


def curve_lines(answer: Answer, largest: int, question: Question) -> Iterator[str]:
    """An answer from `curve_answer`."""
    yield answer["curve"]
    if not answer["reliable"]:
        yield f"  Cannot tell. {answer['reason']}"
    if answer["score"] is None:
        return
    if not answer["reliable"]:
        yield "  Do not spend money on these figures."
    facts = {
        f"Score at {answer['n']:,}": _score(answer),
        f"Gain from doubling {largest:,}": f"{gain(answer)}: {answer['verdict']}",
        "Cost of doubling": cost(largest, question),
        f"A doubling gains under {question.min_gain:g} past": size_range(
            answer["diminishing_return"], largest
        ),
    }
    if answer["at_budget"]:
        facts["Score within the budget"] = (
            f"{_score(answer['at_budget'])} at {answer['at_budget']['n']:,}"
        )
    if target := answer["target"]:
        facts[f"Target {question.target}"] = (
            f"{_status(target, largest)}: {size_range(target, largest)}"
        )
        if more := target["more_reports"]:
            facts["Still to label"] = f"{more:,} reports, {cost(more, question)}"
        if target["chance"] is not None:
            facts["Chance within the budget"] = chance(target["chance"])
    if test := answer["backtest"]:
        facts[f"Backtest from {test['from_n']:,} to {test['n']:,}"] = (
            f"{_score(test)}, measured {test['observed']:.3f}, error {test['error']:.3f}"
        )
    yield from (f"  {line}" for line in _aligned(list(facts.items())))


def study_lines(study: Answer, at: Sequence[Answer] = ()) -> Iterator[str]:
    """The content of metrics/forecast.json. `at` has a `score_at` for each of its curves."""
    yield from (study["recommendation"], *study["caveats"], "")
    yield f"Model {study['model']} on {study['test_set']}; sizes are totals, ranges 90%."
    header = ["label", "score", "gain from doubling", "verdict", "diminishing return"]
    header += ["in positives", "backtest error", "test set"]
    header += [f"target {study['target']}"] * (study["target"] is not None)
    rows = [header + [f"score at {each['n']:,}" for each in at[:1]]]
    refused: dict[str, list[str]] = {}
    for number, answer in enumerate(study["curves"]):
        if (answer["test_set"], answer["model"]) == (study["test_set"], study["model"]):
            extra = at[number : number + 1]
            rows.append(_study_row(answer, study["target"] is not None) + list(map(_span, extra)))
            if reason := (extra or [answer])[0]["reason"]:
                refused.setdefault(reason, []).append(answer["label"])
    yield from _aligned(rows)
    if any(row[header.index("test set")] == TOO_SMALL for row in rows):
        yield ""
        yield f"A test set is {TOO_SMALL} where its interval is wider than the gain in question."
        yield "`labelcurve next --for test` draws reports to enlarge it."
    if refused:
        yield from ("", "Not reliable:")
        yield from (f"  {', '.join(labels)}: {reason}" for reason, labels in refused.items())


def _study_row(answer: Answer, with_target: bool) -> list[str]:
    trusted = answer["reliable"]
    point, target = answer["diminishing_return"], answer["target"]
    cells = [
        answer["label"],
        "-" if answer["score"] is None else f"{answer['score']:.3f}",
        _span(answer["doubling"], "gain") if trusted else "-",
        answer["verdict"],
        _count(point["reports"]) if trusted else "-",
        _count(point["positives"]) if trusted else "-",
        f"{answer['backtest']['error']:.3f}" if answer["backtest"] else "-",
        TOO_SMALL if answer["test_first"] else "enough",
    ]
    if not with_target:
        return cells
    if not trusted or target["status"] in (REACHED, OUT_OF_REACH):
        return [*cells, _status(target, answer["n_labelled"]) if trusted else "-"]
    needs = f"{_count(target['reports'])} ({_count(target['low'])} to {_count(target['high'])})"
    odds = "" if target["chance"] is None else f", {chance(target['chance'])} within budget"
    return [*cells, needs + odds]


def _status(target: Answer, largest: int) -> str:
    unsure = target["status"] == REACHED and (target["high"] is None or target["high"] > largest)
    return "probably reached" if unsure else target["status"]


def _count(size: int | None) -> str:
    return f"over {REACH}x" if size is None else f"{size:,}"


def _span(figures: Answer, key: str = "score") -> str:
    if figures[key] is None:
        return "-"
    return f"{figures[key]:z.3f} ({figures['low']:z.3f} to {figures['high']:z.3f})"


def _score(figures: Answer) -> str:
    return _span(figures).replace("(", "(90% interval ")


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()
