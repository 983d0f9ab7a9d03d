"""`labelcurve serve` on invented reports: latency with five readers, opening time, and kills.

python benchmarks/serve.py latency FOLDER     the study is made there, and kept for another run
python benchmarks/serve.py kills [COUNT]      half of them on each of two studies, at once
"""

import csv
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import httpx
import numpy as np

from labelcurve.annotation.choosing import own_index
from labelcurve.annotation.ledger import Ledger
from labelcurve.core.answers import Answer
from labelcurve.core.names import label_name
from labelcurve.core.storage import write_json
from labelcurve.core.study import Study
from labelcurve.server.desk import TEAM_ROUND
from labelcurve.server.folder import marks_path

sys.path += [str(Path(__file__).parents[1] / folder) for folder in ("tests", "examples")]
from invent_reports import FINDINGS, invent
from served import served

NAMES = ("A", "B", "C", "D", "E")
REPORTS, ANSWERED = 200_000, 5000
READS, READING_SECONDS = 25, 3
DESCRIPTIONS = (
    "stones in the gallbladder, but not a past cholecystectomy",
    "a calculus in a kidney",
    "hepatic steatosis of any degree",
    "free fluid, unless it is called physiological",
    "mechanical obstruction of the small or large bowel",
)


def empty_study(folder, size):
    with (folder / "pool.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("id", "patient", "text"), *(r[:3] for r in invent(size, 0))])
    lines = (f"  {name}: {text}\n" for name, text in zip(FINDINGS, DESCRIPTIONS, strict=True))
    (folder / "findings.yaml").write_text("findings:\n" + "".join(lines))
    command(folder, "init study --pool pool.csv --findings findings.yaml")
    return folder / "study"


def command(folder, arguments):
    line = [sys.executable, "-m", "labelcurve", *arguments.split()]
    subprocess.run(line, cwd=folder, check=True, capture_output=True)


def truth(report_id):
    return next(invent(1, int(report_id)))[3]


def true_answers(report_id):
    values = ("yes" if present else "no" for present in truth(report_id))
    return dict(zip(map(label_name, FINDINGS), values, strict=True))


def answer(reader, report):
    named = {name: report[name] for name in ("batch", "key", "wording", "revision")}
    reader.call("answer", **named, answers=true_answers(report["id"]), seconds=3)


def answer_earlier(study, count):
    """As if the readers had answered that many reports of the training queue, round by round."""
    ledger, pool = Ledger(study), own_index(Study.open(study))
    for start in range(0, count, TEAM_ROUND):
        reports = list(pool.reports(np.arange(start, min(count, start + TEAM_ROUND))))
        batch = ledger.open_batch(reports, list(ledger.declared()), "train")
        write_json(marks_path(study, batch.name), {})
        reader = NAMES[batch.number % len(NAMES)]
        ledger.record_in_sitting(
            [
                Answer(report.key, name, value, reader, batch.name, seconds=3)
                for report in reports
                for name, value in true_answers(report.id).items()
            ]
        )


def stay(reader, report, seconds):
    """An open page calls once a second."""
    while seconds > 0:
        time.sleep(min(seconds, 1))
        seconds -= 1
        if seconds > 0:
            reader.call("here", batch=report["batch"], key=report["key"], active=True)


def timed_reads(reader):
    """From sending an answer to holding the next report, with any wait for the queue."""
    report, seconds = reader.next()["report"], []
    for _ in range(READS):
        stay(reader, report, random.uniform(0.5, 1.5) * READING_SECONDS)
        started = time.perf_counter()
        answer(reader, report)
        report = reader.next()["report"]
        seconds.append(time.perf_counter() - started)
    return seconds


def watch(owner, done):
    """The owner's page is open, and asks once a second."""
    while not done.wait(1):
        owner.call("overview")


def latency(study):
    started, done = time.perf_counter(), Event()
    with served(study, NAMES) as (_, readers), ThreadPoolExecutor(len(NAMES) + 1) as threads:
        readers[0].next()
        print(
            f"First report, with a model to train: {time.perf_counter() - started:.1f} s",
            flush=True,
        )
        watching = threads.submit(watch, readers[0], done)
        try:
            times = 1000 * np.concatenate(list(threads.map(timed_reads, readers)))
        finally:
            done.set()
        watching.result()
    print(
        f"Next report, {len(times)} reads, {len(Ledger(study).read()[0])} rounds: median "
        f"{np.median(times):.0f} ms, 95th percentile {np.percentile(times, 95):.0f} ms, longest "
        f"{times.max():.0f} ms, {(times > 100).sum()} over 100 ms",
        flush=True,
    )
    started = time.perf_counter()
    with served(study, NAMES) as (_, readers):
        readers[0].next()
        print(f"First report of a started study: {time.perf_counter() - started:.1f} s", flush=True)


def kills(folder, count):
    study = empty_study(folder, 2500)
    command(study, "next --for test -n 2000 -o inputs/test.csv")
    work, acknowledged = Ledger(study).read()[0][-1].name, []

    def until_killed(reader):
        with suppress(httpx.TransportError):
            while True:
                report = reader.next(work)["report"]
                answer(reader, report)
                acknowledged.append(report["key"])

    for done in range(1, count + 1):
        with served(study, NAMES) as (process, readers), ThreadPoolExecutor(len(NAMES)) as threads:
            readers[0].next(work)
            reading = threads.map(until_killed, readers)
            time.sleep(random.uniform(0.02, 0.3))
            process.kill()
            list(reading)
        if done % 10 == 0 or done == count:
            print(f"{folder.name}: {done} kills, {losses(study, acknowledged)}", flush=True)


def losses(study, acknowledged):
    stored = [(each.key, each.finding) for each in Ledger(study).read()[1]]
    lost, doubled = set(acknowledged) - {key for key, _ in stored}, len(stored) - len(set(stored))
    return f"{len(acknowledged)} acknowledged: {len(lost)} lost, {doubled} doubled"


if __name__ == "__main__":
    random.seed(0)
    if sys.argv[1:2] == ["latency"]:
        kept = Path(sys.argv[2]).resolve()
        if not kept.exists():
            kept.mkdir(parents=True)
            answer_earlier(empty_study(kept, REPORTS), ANSWERED)
        latency(kept / "study")
    else:
        half = (int(sys.argv[2]) if sys.argv[2:] else 100) // 2
        with (
            TemporaryDirectory() as one,
            TemporaryDirectory() as other,
            ThreadPoolExecutor() as two,
        ):
            list(two.map(kills, (Path(one), Path(other)), (half, half)))
