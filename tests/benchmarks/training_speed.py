"""How much faster phonia trains the thesis's FCN than plain PyTorch does. Run it by hand, on an idle machine:

    python tests/benchmarks/training_speed.py

The plain side is the thesis's way: torch's own layers in fp32, one recording a step, with the features
computed beforehand and kept on the device. The other side is `phonia.run`. Both read the same synthetic WAV
files, and each has a fresh process, so that neither inherits the other's allocator settings or kernels. Only
training is timed, without validation and without the first epoch.
"""

import argparse
import multiprocessing
import os
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
import soxr
import torch
from side_by_side.processes import items_a_second
from torch import nn

import phonia
from phonia.network.device import choose_device, uses_bf16
from phonia_plugins.features.mel import LogMel

FILE_RATE, FEATURE_RATE = 8_000, 16_000
SHORT, LONG, LONG_SHARE = 73_728, 122_880, 0.27  # samples in SPRSound's recordings
CLASSES = 5
TEST_RECORDINGS = 2 * CLASSES


def corpora(count):
    """The samples in each file of each corpus."""
    rng = np.random.default_rng(0)
    return {
        "SPRSound's": rng.permutation(np.where(np.arange(count) < LONG_SHARE * count, LONG, SHORT)),
        "all different": rng.choice(np.arange(SHORT, LONG), count, replace=False),
    }


def write_corpus(folder, lengths):
    """Noise with a tone that gives away the class. Returns the table's path."""
    folder.mkdir()
    rng = np.random.default_rng(0)
    rows = []
    for index, length in enumerate(lengths):
        label = index % CLASSES
        tone = np.sin(2 * np.pi * 200 * (label + 1) * np.arange(length) / FILE_RATE)
        soundfile.write(folder / f"{index}.wav", 0.02 * tone + rng.normal(0, 0.1, length), FILE_RATE)
        split = "test" if index < TEST_RECORDINGS else "train"
        rows.append({"subject": f"s{index}", "label": f"c{label}", "audio": f"{index}.wav", "split": split})
    pd.DataFrame(rows).to_csv(folder / "table.csv", index=False)
    return folder / "table.csv"


def plain_fcn(channels, width):
    layers = []
    for inputs, filters in pairwise((1, *channels)):
        layers += [nn.Conv2d(inputs, filters, 3), nn.ReLU(), nn.MaxPool2d(2), nn.BatchNorm2d(filters)]
    return nn.Sequential(*layers, nn.Conv2d(channels[-1], width, 1), nn.AdaptiveMaxPool2d(1), nn.Flatten())


def plain_head(width, classes):
    return nn.Sequential(nn.Linear(width, 128), nn.ReLU(), nn.Dropout(0.5), nn.Linear(128, classes))


def plain_examples(table, device):
    log_mel = LogMel().build(phonia.FeatureShape("waveform", 1, FEATURE_RATE))
    examples = []
    for row in pd.read_csv(table).query("split == 'train'").itertuples():
        samples, rate = soundfile.read(table.parent / row.audio, dtype="float32")
        waveform = torch.from_numpy(soxr.resample(samples, rate, FEATURE_RATE))
        image = log_mel(phonia.Padded(waveform[None, None])).values[None].contiguous()
        examples.append((image.to(device), torch.tensor([int(row.label[1:])], device=device)))
    return examples


def train_plainly(table, epochs):
    """Recordings a second."""
    torch.manual_seed(0)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    examples = plain_examples(table, device)
    network = nn.Sequential(plain_fcn((64, 64, 32), 32), plain_head(32, CLASSES)).to(device)
    optimiser = torch.optim.Adam(network.parameters(), 1e-4)
    seconds = []
    for _ in range(epochs):
        start = time.perf_counter()
        for index in torch.randperm(len(examples)).tolist():
            image, label = examples[index]
            optimiser.zero_grad()
            loss = nn.functional.cross_entropy(network(image), label)
            loss.backward()
            optimiser.step()
        loss.item()  # waits for a GPU to finish
        seconds.append(time.perf_counter() - start)
    return len(examples) * (epochs - 1) / sum(seconds[1:])


def train_with_phonia(table, epochs, precision):
    """Recordings a second."""
    overrides = {
        "dataset.use": "table",
        "target": "label",
        "healthy": None,
        "training.epochs": epochs,
        "training.precision": precision,
        "evaluation.folds": 2,
    }
    run = phonia.run("sprsound-fcn", data=table, out=table.parent / f"run-{precision}", overrides=overrides)
    return items_a_second(run.history)


def in_fresh_process(function, *arguments):
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def hardware():
    """Its name, and whether it computes in bf16."""
    device = choose_device("auto")
    name = (
        torch.cuda.get_device_name() if device.type == "cuda" else f"CPU, {torch.get_num_threads()} threads"
    )
    return name, uses_bf16("auto", device)


def main():
    parser = argparse.ArgumentParser(description="Time plain PyTorch and phonia on the same network.")
    parser.add_argument("--recordings", type=int, default=1949 if torch.cuda.is_available() else 250)
    parser.add_argument("--epochs", type=int, default=4, help="counting the first, which is not timed")
    options = parser.parse_args()
    if options.epochs < 2:
        parser.error("--epochs must be at least 2")
    device, has_bf16 = hardware()
    precisions = {"bf16": "auto", "fp32": "fp32"} if has_bf16 else {"fp32": "fp32"}
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PHONIA_CACHE"] = str(Path(folder, "cache"))
        for number, (name, lengths) in enumerate(corpora(options.recordings).items()):
            table = write_corpus(Path(folder, f"corpus{number}"), lengths)
            plain = in_fresh_process(train_plainly, table, options.epochs)
            for precision, setting in precisions.items():
                tuned = in_fresh_process(train_with_phonia, table, options.epochs, setting)
                rows.append((name, precision, f"{plain:.0f}", f"{tuned:.0f}", f"{tuned / plain:.1f}x"))
    print(f"\nRecordings trained on a second ({options.recordings} synthetic files; {device})")
    print(
        pd.DataFrame(rows, columns=["lengths", "precision", "plain", "phonia", "ratio"]).to_string(
            index=False
        )
    )


if __name__ == "__main__":
    main()
