"""Log-mel, training and prediction on SPRSound, beside autrainer."""

import json
import re
import shutil
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from phonia_plugins.datasets.sprsound import SprSound
from side_by_side.processes import Line, items_a_second, measured, median, phonia, spread

HERE = Path(__file__).parent
TRAINING_FILES, PREDICTIONS = 320, 3
PEER_EPOCHS, OUR_EPOCHS = 3, 6  # some seconds each, after the first

# glibc otherwise hands every step's activations back to the system. phonia asks for the like by itself.
TUNED_MALLOC = {"MALLOC_MMAP_THRESHOLD_": str(2**30), "MALLOC_TRIM_THRESHOLD_": str(2**32)}
WAYS = {
    "default-malloc": ({}, []),
    "tuned-malloc": (TUNED_MALLOC, []),
    "tuned-malloc-and-network": (TUNED_MALLOC, ["++model.optimised=true"]),
}
# autrainer cannot batch by length, so a batch of several pads each recording to the longest: 1,025 frames.
PADDED = "++dataset.transform.base=[{autrainer.transforms.Expand: {size: 1025}}]"
# Which setting is fastest depends on the machine, so each is tried and the best one counts. Batches of 32 are
# slower. Training has no loader workers: reading a feature file is quick, and they would take torch's cores.
BATCHES = {"batch 1": ["batch_size=1"], "padded batch 8": ["batch_size=8", PADDED]}
PREPROCESSING_WORKERS = (0, 2)


class Lungs:
    corpus = "sprsound"
    requirements = ("autrainer==0.10.*",)

    def __init__(self, corpus, files, python, folder):
        self.python, self.folder = python, folder
        shutil.copytree(HERE / "autrainer_project", folder)
        cases = spread(sorted(SprSound().cases(corpus), key=lambda case: case.labels["five-class"]), files)
        self.lay_out(cases, folder / "all")
        self.lay_out(spread(cases, TRAINING_FILES), folder / "some")
        # This also builds its font list and numba's cache.
        self.peer("features to train on, not counted", ["preprocess", "-u", "0"], **TUNED_MALLOC)

    @staticmethod
    def lay_out(cases, folder):
        """One copy of the recordings, with both sides' tables."""
        (folder / "default").mkdir(parents=True)
        rows = []
        for case in cases:
            file = Path(shutil.copy(case.recordings[0].path, folder / "default"))
            rows.append({"subject": case.subject, "label": case.labels["five-class"], "audio": file.name})
        table = pd.DataFrame(rows)
        tested = table["subject"].isin(table["subject"].unique()[9::20])
        for name, part in {"train": ~tested, "dev": tested, "test": tested}.items():
            table[part].to_csv(folder / f"{name}.csv", index=False)
        table = table.assign(audio="default/" + table["audio"], split=np.where(tested, "test", "train"))
        table.to_csv(folder / "table.csv", index=False)

    def peer(self, title, arguments, **variables):
        command = [self.python, "-I", self.python.with_name("autrainer"), *arguments]
        return measured(f"autrainer: {title}", command, self.folder, **variables)

    @cache  # noqa: B019 - there is one, for the life of the process
    def peer_trained(self, way, batch):
        variables, changes = WAYS[way]
        arguments = ["train", f"experiment_id={way}", f"iterations={PEER_EPOCHS}", *changes, *BATCHES[batch]]
        run = self.peer(f"training, {way}, {batch}", arguments, **variables)
        items, seconds = np.array(re.findall(r"epoch: (\d+) recordings in (\S+) s", run.output), float)[1:].T
        return replace(run, rate=items.sum() / seconds.sum())

    @cache  # noqa: B019
    def ours_trained(self, precision):
        settings = [f"training.epochs={OUR_EPOCHS}", f"training.precision={precision}"]
        arguments = ["run", HERE / "lungs.yaml", "--data", "some/table.csv", "--out", precision, *settings]
        run = phonia(f"training, precision {precision}", arguments, self.folder, "cache")
        return replace(run, rate=items_a_second(pd.read_csv(self.folder / precision / "history.csv")))

    def training(self):
        """autrainer has only fp32, so phonia is also timed in that."""
        lines = []
        for way, precision in [*((way, "auto") for way in WAYS), ("tuned-malloc", "fp32")]:
            trials = {batch: self.peer_trained(way, batch) for batch in BATCHES}
            best, ours = max(trials.values(), key=lambda trial: trial.rate), self.ours_trained(precision)
            used = json.loads((self.folder / precision / "metrics.json").read_text())["precision"]
            rates = ", ".join(f"{batch}: {trial.rate:.0f}" for batch, trial in trials.items())
            lines.append(Line(f"Training (autrainer, {way})", best, ours, f"{rates}; phonia in {used}"))
        return lines

    def log_mel(self):
        files, trials = len(list((self.folder / "all" / "default").iterdir())), {}
        for workers in PREPROCESSING_WORKERS:
            arguments = ["preprocess", "-u", "0", "-n", str(workers), "++dataset.path=all"]
            trials[workers] = self.peer(f"log-mel, {workers} workers", arguments, **TUNED_MALLOC)
            assert len(list((self.folder / "all" / "log_mel").iterdir())) == files
            shutil.rmtree(self.folder / "all" / "log_mel")
        command = [sys.executable, HERE / "phonia_log_mel.py", HERE / "lungs.yaml", "all/default"]
        ours = measured("phonia: log-mel", command, self.folder, PHONIA_CACHE=str(self.folder / "log-mel"))
        best = min(trials.values(), key=lambda trial: trial.seconds)
        notes = ", ".join(f"{workers} workers: {trial.seconds:.1f} s" for workers, trial in trials.items())
        made = int(ours.output.split()[-1])  # it gives a silent file no features
        return [Line(f"Log-mel of {files:,} files (autrainer)", best, ours, f"{notes}; phonia made {made:,}")]

    def predict(self):
        self.peer_trained("tuned-malloc", "batch 1")
        self.ours_trained("auto")
        model = next((self.folder / "results" / "tuned-malloc" / "training").glob("*_1_epoch_*"))
        (self.folder / "one").mkdir()  # autrainer takes only a folder
        file = shutil.copy(min((self.folder / "all" / "default").iterdir()), self.folder / "one")
        trials = [
            (
                self.peer("predict", ["inference", model, "one", f"peer{trial}", "-d", "cpu", "-u", "0"]),
                phonia(
                    "predict",
                    ["predict", "auto", file, "--out", f"{trial}.csv"],
                    self.folder,
                    f"empty{trial}",
                ),
            )
            for trial in range(PREDICTIONS)
        ]
        assert pd.read_csv(self.folder / "peer0" / "results.csv")["prediction"].count() == 1
        assert pd.read_csv(self.folder / "0.csv")["predicted"].count() == 1
        return [Line("Predicting one file (autrainer)", *map(median, zip(*trials, strict=True)))]
