"""The finder beside a model that answers questions by quoting, and how its costs grow.

    python benchmarks/abstraction_peer.py FOLDER WORK [--reports N] [--growth]

FOLDER and WORK are those of abstraction.py, which must have run. The peer reads the first N test
reports of each set. It takes no labels, so the finder is scored both with none and with 100.
Seconds are CPU time on one core, for one finding of one report.
"""

import argparse
import functools
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from abstraction import RESULTS, read_set

from labelcurve.core import layout
from labelcurve.core.quantities import read_quantities
from labelcurve.labelers.mentions.finder import Finder
from labelcurve.labelers.model_folder import DeployedModel

PEER = "distilbert/distilbert-base-cased-distilled-squad"
WINDOW, STRIDE, LONGEST_ANSWER = 384, 128, 15  # in tokens, as in the model's own pipeline


@functools.cache
def question_answering():
    """A function from a finding and a text to the model's answer, read as that finding's value."""
    import torch
    from transformers import AutoModelForQuestionAnswering, AutoTokenizer

    torch.set_num_threads(1)
    tokenizer = AutoTokenizer.from_pretrained(PEER)
    model = AutoModelForQuestionAnswering.from_pretrained(PEER).eval()

    def answer(finding, text):
        cutting = {"truncation": "only_second", "max_length": WINDOW, "stride": STRIDE}
        wanted = {"return_overflowing_tokens": True, "return_offsets_mapping": True}
        windows = tokenizer(f"What is {finding.description}?", text, **cutting, **wanted)
        spans = []
        for at, offsets in enumerate(windows["offset_mapping"]):
            with torch.inference_mode():
                output = model(torch.tensor([windows["input_ids"][at]]))
            outside = torch.tensor([part != 1 for part in windows.sequence_ids(at)])
            outside[0] = False  # the first token takes the chance that a window has no answer
            starts, ends = (
                logits[0].masked_fill(outside, -1e4).softmax(0)
                for logits in (output.start_logits, output.end_logits)
            )
            starts[0] = ends[0] = 0
            chances = torch.outer(starts, ends).triu().tril(LONGEST_ANSWER - 1)
            first, last = divmod(int(chances.argmax()), len(offsets))
            spans.append((float(chances.max()), text[offsets[first][0] : offsets[last][1]]))
        return values_in(finding, max(spans)[1])

    return answer


def values_in(finding, words):
    """Generously: the peer is right if any choice or number in its words is the answer."""
    numbers = [number for each in read_quantities(words) for number in each.numbers]
    values = [each.in_unit(finding.unit) if finding.unit else each.value for each in numbers]
    named = {choice for choice in finding.choices if choice.casefold() in words.casefold()}
    return named | {f"{value:.12g}" for value in values if value is not None}


def timed(function, *arguments):
    started = time.process_time()
    return function(*arguments), time.process_time() - started


def beside_peer(path, work, count):
    findings, pool, test = read_set(path)
    model = DeployedModel.load(work / f"{path.stem}-100" / layout.FINAL)
    names = list(model.finder.rankers)
    sample = test.dropna(subset=names).head(count)
    texts, peer = list(sample["text"]), question_answering()
    model.decide(list(pool["text"].head(3)))  # compiles its patterns
    trained, whole = timed(model.decide, texts)
    untrained, seconds = timed(Finder.start(findings).predict, texts)
    for name in names:
        finding = findings[name]
        truth = np.array([finding.read(cell) for cell in sample[name]])
        quoted, peer_seconds = timed(list, (peer(finding, text) for text in texts))
        yield {
            "set": path.stem,
            "finding": name,
            "kind": finding.kind,
            "n": len(texts),
            "peer": np.mean([true in own for true, own in zip(truth, quoted, strict=True)]),
            "no_labels": np.mean(truth == untrained[name].values(finding)),
            "100_labels": np.mean(truth == trained[name].values(finding)),
            "peer_seconds": peer_seconds / len(texts),
            "finder_seconds": seconds / len(texts) / len(names),
            "model_seconds": whole / len(texts) / len(names),
        }


def growth(path):
    """Time against a report's length, and the peak of traced memory against the reports read."""
    findings, pool, _ = read_set(path)
    finder, texts = Finder.start(findings), list(pool["text"].head(32))
    finder.predict(texts)
    for joined in (1, 4, 16, 32):
        reports = ["\n".join(texts[at : at + joined]) for at in range(0, len(texts), joined)]
        seconds = timed(finder.predict, reports)[1]
        print(f"{len(texts)} reports joined by {joined}: {seconds:.2f} seconds", flush=True)
    for rounds in (1, 4, 16):
        tracemalloc.start()
        finder.predict(f"{text} {number}" for number in range(rounds) for text in texts[:8])
        print(f"{8 * rounds} reports: {tracemalloc.get_traced_memory()[1] / 1e6:.2f} MB")
        tracemalloc.stop()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--sets", nargs="*", help="all by default")
    parser.add_argument("--reports", type=int, default=10, metavar="N")
    parser.add_argument("--growth", action="store_true", help=growth.__doc__)
    arguments = parser.parse_args()
    paths = sorted(arguments.folder.glob("*.yaml"))
    saved = {path: arguments.work / f"{path.stem}-peer.csv" for path in paths}
    for path in (path for path in paths if not arguments.sets or path.stem in arguments.sets):
        if arguments.growth:
            growth(path)
        elif not saved[path].exists():
            rows = beside_peer(path, arguments.work, arguments.reports)
            pd.DataFrame(rows).to_csv(saved[path], index=False)
    if not arguments.growth and all(map(Path.exists, saved.values())):
        table = pd.concat(map(pd.read_csv, saved.values()))
        table.round(4).to_csv(RESULTS / "abstraction_peer.csv", index=False)
        print(table.groupby("kind").mean(numeric_only=True).round(4).to_string())


if __name__ == "__main__":
    main()
