"""Labelling speed of `bert` against `transformers.pipeline`, with the same weights, on one thread.

Both label reports held out of the training pool. The pipeline runs at several batch sizes, and its
best counts. Times are CPU seconds after loading.
"""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np
import torch
import transformers
from training import micro_auc_pr, pool_parts
from transformers.modeling_outputs import SequenceClassifierOutput

from labelcurve.core.dataset import TrainingData
from labelcurve.labelers.models.bert import HEAD_GAIN, Model, Settings
from labelcurve.labelers.models.classifier import Context
from labelcurve.labelers.models.neural.pretrained import find_encoder, quiet_libraries

REPORTS_A_TURN = 100


class TokenHeadClassifier(transformers.PreTrainedModel):
    _supports_sdpa = True

    def __init__(self, network):
        super().__init__(network.encoder.config)
        self.config.num_labels = network.head.out_features
        self.encoder, self.head = network.encoder, network.head

    def forward(self, input_ids, attention_mask, token_type_ids=None):
        logits = self.head(HEAD_GAIN * self.encoder(input_ids, attention_mask)[0])
        logits = logits.masked_fill(attention_mask[..., None] == 0, -torch.inf).amax(dim=1)
        return SequenceClassifierOutput(logits=logits)


def pipeline_of(model):
    tokenizer = transformers.AutoTokenizer.from_pretrained(find_encoder(model.settings.name))
    classifier = TokenHeadClassifier(model.network).eval()
    with quiet_libraries():
        pipeline = transformers.pipeline(
            "text-classification", classifier, tokenizer=tokenizer, device="cpu"
        )
    names = list(classifier.config.id2label.values())

    def predict(texts, batch_size):
        options = {"top_k": None, "function_to_apply": "sigmoid", "truncation": True}
        answers = pipeline(texts, batch_size=batch_size, **options)
        scores = [{one["label"]: one["score"] for one in answer} for answer in answers]
        return np.array([[row[name] for name in names] for row in scores])

    return predict


def timed(predict, *arguments):
    started = time.process_time()
    scores = predict(*arguments)
    return time.process_time() - started, scores


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", nargs="?", default=Path(), type=Path)
    parser.add_argument("--model", type=Path, help="a saved bert; by default one trains briefly")
    parser.add_argument("--reports", type=int, default=500)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    training, held_out = pool_parts(arguments.study, 400, arguments.reports)
    if arguments.model:
        model = Model.load(arguments.model)
        model.network.cpu()
    else:
        model = Model(Settings())
        model.fit(TrainingData(training, training.take(np.arange(0))), Context(device="cpu"))
    texts, peer = held_out.texts, pipeline_of(model)
    trials = {size: timed(peer, texts[:32], size)[0] for size in (1, 2, 4, 8, 32)}
    best = min(trials, key=trials.get)
    in_float = Model(model.settings.model_copy(update={"int8": False}))
    in_float.network, in_float.tokenizer = model.network, model.tokenizer
    sides = {
        "labelcurve": model.predict,
        "labelcurve, int8: false": in_float.predict,
        f"pipeline, batches of {best}": partial(peer, batch_size=best),
    }
    model.predict(texts[:1])  # which makes the int8 weights
    # The sides take turns, so that a busy machine slows them alike.
    parts = {title: [] for title in sides}
    for start in range(0, len(texts), REPORTS_A_TURN):
        for title, predict in sides.items():
            parts[title].append(timed(predict, texts[start : start + REPORTS_A_TURN]))
    runs = {
        title: (sum(seconds for seconds, _ in own), np.vstack([scores for _, scores in own]))
        for title, own in parts.items()
    }
    print("| Labelled by | Reports a CPU second | Times labelcurve's time | Micro AUC-PR |")
    print("|---|---|---|---|")
    for title, (seconds, scores) in runs.items():
        ratio, score = seconds / runs["labelcurve"][0], micro_auc_pr(held_out, scores)
        print(f"| {title} | {len(texts) / seconds:.0f} | {ratio:.2f} | {score:.4f} |")
    ours, exact, expected = (scores for _, scores in runs.values())
    print(f"Largest difference from the pipeline in float32: {np.abs(exact - expected).max():.1e}")
    moved, flipped = np.abs(ours - expected), (ours > 0.5) != (expected > 0.5)
    print(f"By default: {moved.max():.3f}, and {moved.mean():.4f} on average.")
    print(f"{flipped.sum()} of {flipped.size:,} probabilities cross 0.5.")


if __name__ == "__main__":
    main()
