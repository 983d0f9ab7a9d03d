"""Training speed against plain PyTorch and Hugging Face's Trainer, on one CPU thread.

Both sides get the same reports, tokens, architecture, batch size, schedule and epochs, and are
scored on reports held out of the training pool. Times are CPU seconds after imports. One training's
score is noisy, so each side trains with several seeds.
"""

import argparse
import math
import multiprocessing
import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import average_precision_score
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.utils.rnn import pad_sequence

from labelcurve.core import layout
from labelcurve.core.corpus import Corpus
from labelcurve.core.dataset import TrainingData
from labelcurve.core.split import Split
from labelcurve.labelers.models.bert import HEAD_GAIN
from labelcurve.labelers.models.classifier import Context, model_settings, new_model
from labelcurve.labelers.models.neural.devices import cpu_has
from labelcurve.labelers.models.neural.pretrained import find_encoder, quiet_libraries
from labelcurve.labelers.models.neural.training import WARM_UP_SHARE, rate_at
from labelcurve.labelers.models.neural.words import FIRST_WORD, UNKNOWN, shared_words, split_words
from labelcurve.labelers.models.rcnn import FORGET_BIAS
from labelcurve.labelers.models.rnn import EMBEDDING_SPREAD, SHARPNESS

AVX2_ONLY = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
}


def pool_parts(study, training, held_out):
    """Two parts of the training pool. The test set is never read."""
    pool = Split.load(study / layout.SPLIT).pool_rows(0)
    rows = np.random.default_rng(0).permutation(pool)
    corpus = Corpus.load(study / layout.CORPUS)
    held_out = min(held_out, len(rows) // 2)
    return corpus.take(rows[held_out : held_out + training]), corpus.take(rows[:held_out])


def micro_auc_pr(corpus, scores):
    return average_precision_score(corpus.labels[corpus.mask], np.asarray(scores)[corpus.mask])


def labels_and_mask(corpus):
    return torch.tensor(corpus.labels).float(), torch.tensor(corpus.mask).float()


def start_at_prevalence(head, corpus):
    labels, mask = labels_and_mask(corpus)
    head.bias.detach().copy_(((labels.sum(dim=0) + 0.5) / (mask.sum(dim=0) + 1)).logit())


class PlainNetwork(nn.Module):
    """The three small networks from PyTorch's stock layers."""

    def __init__(self, name, tokens, labels, settings):
        super().__init__()
        self.name, width = name, settings.embedding_size
        self.embedding = nn.Embedding(tokens, width, padding_idx=0)
        spread = EMBEDDING_SPREAD if name == "rnn" else 0.1
        self.embedding.weight.detach()[1:].uniform_(-spread, spread)
        self.embedding_dropout = nn.Dropout(settings.embedding_dropout)
        if name == "cnn":
            sizes, filters = settings.kernel_sizes, settings.filters
            self.filters = nn.ModuleList(
                nn.Conv1d(width, filters, k, padding=k // 2) for k in sizes
            )
            features = filters * len(sizes)
        else:
            units = settings.units
            self.lstm = nn.LSTM(width, units, batch_first=True, bidirectional=True)
            self.meaning = nn.Linear(2 * units + width, 2 * units)
            features = 2 * units
            if name == "rcnn":
                for bias in (self.lstm.bias_hh_l0, self.lstm.bias_hh_l0_reverse):
                    bias.detach()[units : 2 * units] += FORGET_BIAS
        self.dropout, self.head = nn.Dropout(settings.dropout), nn.Linear(features, labels)

    def forward(self, rows):
        ids = pad_sequence(rows, batch_first=True)
        words, padding = self.embedding_dropout(self.embedding(ids)), (ids == 0)[..., None]
        if self.name == "cnn":
            pooled = [conv(words.transpose(1, 2)).max(dim=2).values for conv in self.filters]
            return self.head(self.dropout(torch.cat(pooled, dim=1).relu()))
        states = self.lstm(words)[0]  # unpacked, which on a CPU is the faster way
        if self.name == "rnn":
            relevance = SHARPNESS * states @ self.head.weight.T
            attention = relevance.masked_fill(padding, -torch.inf).softmax(dim=1)
            summaries = self.dropout(attention.transpose(1, 2) @ states)
            return (summaries * self.head.weight).sum(dim=2) + self.head.bias
        meanings = self.meaning(torch.cat([states, words], dim=2)).masked_fill(padding, -torch.inf)
        return self.head(self.dropout(meanings.max(dim=1).values.relu()))


def plain_loop(name, settings, training, seed):
    torch.manual_seed(seed)
    words = shared_words(training, settings.min_patients)
    ids = {word: number for number, word in enumerate(words, FIRST_WORD)}

    def encode(text):
        return torch.tensor([ids.get(word, UNKNOWN) for word in split_words(text)] or [UNKNOWN])

    rows, (labels, mask) = [*map(encode, training.texts)], labels_and_mask(training)
    network = PlainNetwork(name, FIRST_WORD + len(ids), labels.shape[1], settings)
    start_at_prevalence(network.head, training)
    optimizer = torch.optim.Adam(network.parameters())
    batches = [
        batch
        for _ in range(settings.epochs)
        for batch in torch.randperm(len(rows)).split(settings.batch_size)
    ]
    for update, batch in enumerate(batches):
        optimizer.param_groups[0]["lr"] = rate_at(update, len(batches), settings)
        optimizer.zero_grad()
        logits = network([rows[row] for row in batch])
        binary_cross_entropy_with_logits(logits, labels[batch], weight=mask[batch]).backward()
        optimizer.step()
    network.eval()
    return lambda texts: network([*map(encode, texts)]).detach()


class TokenHead(nn.Module):
    def __init__(self, encoder, labels):
        super().__init__()
        self.encoder, self.head = encoder, nn.Linear(encoder.config.hidden_size, labels)
        self.head.weight.detach().div_(HEAD_GAIN)

    def forward(self, input_ids, attention_mask, labels=None, known=None):
        logits = self.head(HEAD_GAIN * self.encoder(input_ids, attention_mask)[0]).float()
        logits = logits.masked_fill(attention_mask[..., None] == 0, -torch.inf).max(dim=1).values
        if labels is None:
            return {"logits": logits}
        return {"loss": binary_cross_entropy_with_logits(logits, labels, weight=known)}


def trainer(_, settings, training, seed):
    """Grouped by length, and in bfloat16 where the CPU has it: its fastest settings."""
    import transformers

    torch.manual_seed(seed)
    folder = find_encoder(settings.name)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    dropouts = dict.fromkeys(
        ["hidden_dropout_prob", "attention_probs_dropout_prob"], settings.dropout
    )
    encoder = transformers.AutoModel.from_pretrained(folder, **dropouts)
    encoder.embeddings.requires_grad_(settings.train_embeddings)
    encoder.encoder.layer[:-1][: settings.frozen_layers].requires_grad_(False)
    network = TokenHead(encoder, len(training.label_names))
    start_at_prevalence(network.head, training)
    options = {"truncation": True, "return_token_type_ids": False}
    examples = [
        {**tokenizer(text, **options), "labels": labels.tolist(), "known": known.tolist()}
        for text, labels, known in zip(training.texts, *labels_and_mask(training), strict=True)
    ]
    updates = settings.epochs * math.ceil(len(examples) / settings.batch_size)
    with tempfile.TemporaryDirectory() as output:
        arguments = transformers.TrainingArguments(
            output,
            seed=seed,
            use_cpu=True,
            bf16=cpu_has("avx512_bf16"),
            train_sampling_strategy="group_by_length",
            per_device_train_batch_size=settings.batch_size,
            learning_rate=settings.learning_rate,
            num_train_epochs=settings.epochs,
            warmup_steps=round(WARM_UP_SHARE * updates),
            max_grad_norm=0,
            save_strategy="no",
            report_to="none",
        )
        collator = transformers.DataCollatorWithPadding(tokenizer)
        run = transformers.Trainer(network, arguments, collator, examples)
        run.remove_callback(transformers.ProgressCallback)
        run.remove_callback(transformers.PrinterCallback)
        run.train()
    network.eval()

    @torch.no_grad()
    def predict(texts):
        inputs = (tokenizer(text, return_tensors="pt", **options) for text in texts)
        return torch.cat([network(**one)["logits"] for one in inputs])

    return predict


def ours(name, settings, training, seed):
    model = new_model(name, settings)
    model.fit(TrainingData(training, training.take(np.arange(0))), Context(seed=seed, device="cpu"))
    return model.predict


def time_and_score(contender, name, settings, training, held_out, seed):
    torch.set_num_threads(1)
    with quiet_libraries():
        # Two reports first, so that no side is timed importing.
        contender(name, settings, training.take(np.arange(2)), 0)
        started = time.process_time()
        predict = contender(name, settings, training, seed)
        seconds = time.process_time() - started
        score = micro_auc_pr(held_out, predict(held_out.texts))
    run = f"{name}, {contender.__name__}, seed {seed}"
    print(f"{run}: {seconds:.1f} s, {score:.3f}", file=sys.stderr, flush=True)
    return seconds, score


def compare(name, arguments, processes):
    reports, epochs = (384, 3) if name == "bert" else (1024, model_settings(name, {}).epochs)
    parts = pool_parts(arguments.study, arguments.reports or reports, 500)
    params = {"epochs": arguments.epochs or epochs, "min_updates": 0, "max_updates": None}
    settings, peer = model_settings(name, params), trainer if name == "bert" else plain_loop
    # The two sides take turns, so that a busy machine slows both alike.
    runs = [
        (side, processes.submit(time_and_score, side, name, settings, *parts, seed))
        for seed in arguments.seeds
        for side in (peer, ours)
    ]
    results = {ours: [], peer: []}
    for side, run in runs:
        results[side].append(run.result())
    our_seconds = np.mean(results[ours], axis=0)[0]
    titles = {ours: "labelcurve", trainer: "Trainer, grouped by length", plain_loop: "plain loop"}
    for side in results:
        seconds, scores = np.transpose(results[side])
        speed = f"{seconds.mean():.1f} | {seconds.mean() / our_seconds:.2f}"
        score = f"{scores.mean():.3f} ({scores.min():.3f} to {scores.max():.3f})"
        print(f"| `{name}` | {titles[side]} | {speed} | {score} |", flush=True)


def hide_avx512():
    """From labelcurve and `trainer`. The variables in AVX2_ONLY hide it from PyTorch's kernels."""
    usable = {name: has for name, has in torch.cpu.get_capabilities().items() if "512" not in name}
    torch.cpu.get_capabilities = lambda: usable


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", nargs="?", default=Path(), type=Path)
    parser.add_argument("--models", nargs="+", default=["cnn", "rnn", "rcnn", "bert"])
    parser.add_argument("--reports", type=int, help="to train on; default 1024, for bert 384")
    parser.add_argument("--epochs", type=int, help="by default the model's own, for bert 3")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--jobs", type=int, default=1, help="trainings at once")
    parser.add_argument("--avx2", action="store_true", help="run as a CPU without AVX-512 would")
    arguments = parser.parse_args()
    if arguments.avx2:
        os.environ.update(AVX2_ONLY)
    print("| Model | Trained by | CPU seconds | Times labelcurve's | Micro AUC-PR (range) |")
    print("|---|---|--:|--:|--:|", flush=True)
    spawn = multiprocessing.get_context("spawn")
    initializer = hide_avx512 if arguments.avx2 else None
    with ProcessPoolExecutor(arguments.jobs, spawn, initializer) as processes:
        for name in arguments.models:
            compare(name, arguments, processes)


if __name__ == "__main__":
    main()
