"""How much faster phonia trains nine branches than plain PyTorch does. Run it by hand, on an idle machine:

    python tests/benchmarks/branch_speed.py

Each synthetic case has nine sounds of 2 to 20 s, of which a tenth are absent. Each sound's log-mel goes
through the FCN of the thesis's chapter 4, and the embeddings are concatenated. The plain side has torch's
own layers in fp32, pads each sound to the batch's longest and gives an absent one as zeros. The two are
timed as in `training_speed.py`.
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
import yaml
from side_by_side.processes import items_a_second
from torch import nn
from training_speed import FEATURE_RATE, hardware, in_fresh_process, plain_fcn, plain_head

import phonia
from phonia_plugins.features.mel import LogMel

# Each sound's median length in seconds and the spread of its logarithm, chosen to be like Coswara's.
SOUNDS = {
    "breathing_deep": (15, 0.35),
    "breathing_shallow": (9, 0.45),
    "cough_heavy": (6, 0.4),
    "cough_shallow": (5, 0.4),
    "counting_fast": (6, 0.3),
    "counting_normal": (14, 0.25),
    "vowel_a": (10, 0.5),
    "vowel_e": (10, 0.5),
    "vowel_o": (10, 0.5),
}
SHORTEST, LONGEST, ABSENT_SHARE = 2, 20, 0.1
CHANNELS, WIDTH, BANDS, TEST_CASES = (64, 64, 128), 128, 32, 4


def write_corpus(folder, count):
    """Noise with a tone that gives away the class. Returns the table's path."""
    rng = np.random.default_rng(0)
    rows = []
    for index in range(count + TEST_CASES):
        row = {"subject": f"s{index}", "label": f"c{index % 2}"}
        for sound, (median, spread) in SOUNDS.items():
            if rng.random() >= ABSENT_SHARE:
                seconds = np.clip(median * rng.lognormal(0, spread), SHORTEST, LONGEST)
                times = np.arange(int(seconds * FEATURE_RATE)) / FEATURE_RATE
                tone = np.sin(2 * np.pi * 200 * (index % 2 + 1) * times)
                row[sound] = f"{index}-{sound}.wav"
                soundfile.write(
                    folder / row[sound], 0.02 * tone + rng.normal(0, 0.1, len(tone)), FEATURE_RATE
                )
        rows.append(row | {"split": "test" if index < TEST_CASES else "train"})
    pd.DataFrame(rows).to_csv(folder / "table.csv", index=False)
    return folder / "table.csv"


def plain_examples(table, device):
    """Each sound's (time, bands) for each case, and the labels."""
    log_mel = LogMel(bands=BANDS).build(phonia.FeatureShape("waveform", 1, FEATURE_RATE))

    def image(file):
        if pd.isna(file):
            return torch.zeros(32, BANDS, device=device)  # enough for three blocks
        waveform = torch.from_numpy(soundfile.read(table.parent / file, dtype="float32")[0])
        return log_mel(phonia.Padded(waveform[None, None])).values[0].T.to(device)

    cases = pd.read_csv(table).query("split == 'train'")
    labels = torch.tensor([int(label[1:]) for label in cases["label"]], device=device)
    return [[image(file) for file in cases[sound]] for sound in SOUNDS], labels


def train_plainly(table, epochs, shared, batch_size):
    """Cases a second."""
    torch.manual_seed(0)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    sounds, labels = plain_examples(table, device)
    first, *others = (plain_fcn(CHANNELS, WIDTH) for _ in SOUNDS)
    encoders = [first] * len(SOUNDS) if shared else [first, *others]
    head = plain_head(len(SOUNDS) * WIDTH, 2)
    optimiser = torch.optim.Adam(nn.ModuleList([*encoders, head]).to(device).parameters(), 1e-4)
    seconds = []
    for _ in range(epochs):
        start = time.perf_counter()
        for batch in torch.randperm(len(labels)).split(batch_size):
            padded = [
                nn.utils.rnn.pad_sequence([each[i] for i in batch], batch_first=True) for each in sounds
            ]
            images = [values.mT.contiguous()[:, None] for values in padded]
            embeddings = [encoder(image) for encoder, image in zip(encoders, images, strict=True)]
            optimiser.zero_grad()
            loss = nn.functional.cross_entropy(head(torch.cat(embeddings, 1)), labels[batch])
            loss.backward()
            optimiser.step()
        loss.item()  # waits for a GPU to finish
        seconds.append(time.perf_counter() - start)
    return len(labels) * (epochs - 1) / sum(seconds[1:])


def train_with_phonia(table, epochs, shared, precision):
    """Cases a second."""
    branch = {
        "features": [{"use": "log-mel", "bands": BANDS}],
        "encoder": {"use": "fcn", "channels": list(CHANNELS), "width": WIDTH},
        "share": "all" if shared else None,
    }
    spec = {
        "branches": {
            sound: branch | {"input": {"use": "audio", "recording": sound, "rate": FEATURE_RATE}}
            for sound in SOUNDS
        },
        "head": {"use": "classifier", "hidden": [128], "dropout": 0.5},
        "training": {"epochs": epochs, "patience": epochs, "learning_rate": 1e-4, "precision": precision},
        "evaluation": {"folds": 2},
        "analyses": [],
    }
    file = table.with_name(f"{'shared' if shared else 'separate'}.yaml")
    file.write_text(yaml.safe_dump(spec), encoding="utf-8")
    return items_a_second(phonia.run(file, data=table, out=file.with_suffix("")).history)


def main():
    gpu = torch.cuda.is_available()
    parser = argparse.ArgumentParser(description="Time plain PyTorch and phonia on nine branches.")
    parser.add_argument("--cases", type=int, default=640 if gpu else 24)
    parser.add_argument("--epochs", type=int, default=2, help="counting the first, which is not timed")
    parser.add_argument("--batch-size", type=int, default=32 if gpu else 4, help="of the plain side")
    parser.add_argument("--precision", choices=["auto", "fp32"], default="auto", help="of phonia's side")
    options = parser.parse_args()
    if options.epochs < 2:
        parser.error("--epochs must be at least 2")
    device, has_bf16 = hardware()
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PHONIA_CACHE"] = str(Path(folder, "cache"))
        table = write_corpus(Path(folder), options.cases)
        for weights, shared in {"separate": False, "shared": True}.items():
            plain = in_fresh_process(train_plainly, table, options.epochs, shared, options.batch_size)
            tuned = in_fresh_process(train_with_phonia, table, options.epochs, shared, options.precision)
            rows.append((weights, f"{plain:.1f}", f"{tuned:.1f}", f"{tuned / plain:.1f}x"))
    precision = "bf16" if has_bf16 and options.precision == "auto" else "fp32"
    print(f"\nCases trained on a second ({options.cases} synthetic cases; {device}; phonia in {precision})")
    print(pd.DataFrame(rows, columns=["weights", "plain", "phonia", "ratio"]).to_string(index=False))


if __name__ == "__main__":
    main()
