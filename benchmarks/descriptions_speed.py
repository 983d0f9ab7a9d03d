"""`label` from descriptions beside commit 1797b8d, on OpenI's reports, in CPU seconds.

    python benchmarks/descriptions_speed.py NLMCXR_reports.tgz

Each version labels with the descriptions alone, with and without the encoder, and with the model
that it trains on 20 labels. Start-up counts, and no vector is cached.
"""

import json
import sys
import tempfile
from pathlib import Path

import pandas as pd
from descriptions import STAGE
from measure import distinct_copy, unpack_commit
from picking import REPOSITORY, label_batch, labelcurve

RELEASE, COPIES, IN_POOL = "1797b8d", 5, 500


def main(archive, folder):
    corpus, described = STAGE.openi(archive)
    (folder / "findings.yaml").write_text(json.dumps({"findings": described}))
    ids, texts = zip(*((report.id, report.raw) for report in corpus.reports), strict=True)
    reports = pd.DataFrame({"id": ids, "text": texts})
    reports.to_csv(folder / "openi.csv", index=False)
    reports.head(IN_POOL).to_csv(folder / "pool.csv", index=False)
    copies = [(n, distinct_copy(text, n)) for n, text in enumerate(texts * COPIES)]
    pd.DataFrame(copies, columns=["id", "text"]).to_csv(folder / "copies.csv", index=False)
    versions = {"now": REPOSITORY, "release": unpack_commit(RELEASE, folder / "code")}

    def compare(title, *arguments):
        seconds = []
        for name, code in versions.items():
            own = [each.format(version=name) for each in arguments]
            output = f"labels-{name}-{len(list(folder.iterdir()))}.csv"
            seconds.append(labelcurve(code, folder, "label", *own, "-o", output).cpu_seconds)
        now, before = seconds
        print(f"| {title} | {now:.1f} | {before:.1f} | {now / before:.2f} |", flush=True)

    print("| Labeler | Now | Release | Ratio |\n|---|--:|--:|--:|")
    direct = ("openi.csv", "--findings", "findings.yaml")
    compare(f"`--findings`, {len(reports):,} reports", *direct)
    compare("The same with `--encoder words`", *direct, "--encoder", "words")
    truth = pd.DataFrame(corpus.labels.astype(int), ids, corpus.label_names)
    for name, code in versions.items():
        labelcurve(code, folder, "init", name, "--pool", "pool.csv", "--findings", "findings.yaml")
        label_batch(code, folder / name, 1, truth)
        labelcurve(code, folder / name, "run")
    trained = ("copies.csv", "--model", "{version}/data/final")
    compare(f"A trained model, {len(copies):,} reports", *trained)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(temporary))
