"""What waveform augmentation adds to the time of training. Run it by hand, on an idle machine:

    python tests/benchmarks/augment_speed.py

Without it, a branch trains on cached features. With `coloured-noise`, every batch's features are computed
from its waveforms. Both sides train the thesis's FCN on the same synthetic vowels of 2 to 5 s, in one
process, taking turns. Each figure is the best of several rounds, and covers a stage's training and
validation. A CPU uses one thread.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
import torch

import phonia
from phonia.batches.items import Items
from phonia.features.extraction import Extractor
from phonia.network.assembly import Network
from phonia.network.device import uses_bf16
from phonia.network.training import Labelled, Trainer

FILE_RATE = 44_100
HELD_OUT_SHARE = 0.2
TASK = phonia.Task(("a", "b", "c", "d"))
BRANCHES = {
    "44.1 kHz cepstral image": {
        "input": {"use": "audio", "rate": 44_100},
        "features": [
            {"use": "log-mel", "bands": 26, "window_ms": 40, "hop_ms": 20},
            {"use": "mfcc", "of": "log-mel"},
            {"use": "deltas", "of": "mfcc"},
        ],
    },
    "16 kHz log-mel": {"input": {"use": "audio", "rate": 16_000}, "features": [{"use": "log-mel"}]},
}


def write_corpus(folder, count):
    """Returns the table's path."""
    rng = np.random.default_rng(0)
    rows = []
    for index in range(count):
        cycles = rng.uniform(100, 250) * np.arange(rng.integers(2 * FILE_RATE, 5 * FILE_RATE)) / FILE_RATE
        soundfile.write(
            folder / f"{index}.wav", 0.5 * (cycles % 1 - 0.5) + rng.normal(0, 0.01, len(cycles)), FILE_RATE
        )
        rows.append({"subject": index, "label": TASK.classes[index % 4], "audio": f"{index}.wav"})
    pd.DataFrame(rows).to_csv(folder / "table.csv", index=False)
    return folder / "table.csv"


def stage(table, branch, precision, epochs, device):
    """A function that trains for so many epochs."""
    document = {
        "dataset": {"use": "table"},
        "target": "label",
        "branches": {"voice": {**branch, "encoder": {"use": "fcn", "channels": [64, 64, 32]}}},
        "training": {"epochs": epochs, "patience": epochs, "precision": precision},
        "analyses": [],
    }
    spec = phonia.load_spec(document, data=table)
    chains = {"voice": spec.branches["voice"].chain()}
    examples = Extractor().examples(spec.dataset.cases(table), chains)
    network = Network(spec, chains)
    network.use_head(spec.head, TASK)
    network.to(device)

    def labelled(part):
        items = Items(part, network.shapes, None, device)
        return Labelled(items, np.arange(len(part)) % 4, [()] * len(part), np.ones(len(part)), ())

    cut = round(HELD_OUT_SHARE * len(examples))
    held_out, training = labelled(examples[:cut]), labelled(examples[cut:])
    return lambda: Trainer(network, spec, TASK, spec.training, training, 0).train(held_out, lambda *_: None)


def best_seconds(ways, rounds, clock):
    seconds = np.zeros((1 + rounds, len(ways)))  # the first round prepares kernels
    for turn, way in np.ndindex(seconds.shape):
        started = clock()
        ways[way]()  # ends by reading a loss, which waits for a GPU
        seconds[turn, way] = clock() - started
    return seconds[1:].min(0)


def main():
    gpu = torch.cuda.is_available()
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--recordings", type=int, default=400 if gpu else 100)
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    torch.set_num_threads(1)
    device, clock = (
        (torch.device("cuda"), time.perf_counter) if gpu else (torch.device("cpu"), time.process_time)
    )
    precisions = {"bf16": "auto", "fp32": "fp32"} if uses_bf16("auto", device) else {"fp32": "fp32"}
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PHONIA_CACHE"] = str(Path(folder, "cache"))
        table = write_corpus(Path(folder), options.recordings)
        for name, branch in BRANCHES.items():
            for precision, setting in precisions.items():
                ways = [
                    stage(table, {**branch, "augment": augment}, setting, options.epochs, device)
                    for augment in ([], ["coloured-noise"])
                ]
                cached, noisy = best_seconds(ways, options.rounds, clock) / options.epochs
                rows.append((name, precision, f"{cached:.3f}", f"{noisy:.3f}", f"{noisy / cached:.2f}x"))
    hardware = torch.cuda.get_device_name() if gpu else "CPU, one thread"
    print(f"\nSeconds an epoch ({options.recordings} synthetic vowels; {hardware})")
    columns = ["branch", "precision", "cached", "coloured-noise", "ratio"]
    print(pd.DataFrame(rows, columns=columns).to_string(index=False))


if __name__ == "__main__":
    main()
