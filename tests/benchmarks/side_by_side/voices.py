"""Praat's measures and an SVM on VOICED, beside nkululeko."""

import json
import shutil
from functools import cached_property
from pathlib import Path

import pandas as pd
import soundfile
import wfdb

from side_by_side.processes import Line, measured, median, phonia, spread

WARM_TRIALS = 3


class Voices:
    corpus = "voiced"
    requirements = ("nkululeko==1.14.*", "torch==2.13.0")

    def __init__(self, corpus, files, python, folder):
        self.python, self.folder = python, folder
        for part in ("corpus", "wav"):
            (folder / part).mkdir(parents=True)
        for header in spread(sorted(corpus.glob("voice*.hea")), files):
            for suffix in (".hea", ".dat", "-info.txt"):
                shutil.copy(corpus / f"{header.stem}{suffix}", folder / "corpus")
            samples, about = wfdb.rdsamp(header.with_suffix(""))
            soundfile.write(folder / "wav" / f"{header.stem}.wav", samples, about["fs"], "FLOAT")
        shutil.copy(Path(__file__).with_name("nkululeko.ini"), folder)
        # A first start builds font lists and reads the libraries from disk.
        self.peer("first start, not counted", "--version")

    def peer(self, title, argument="nkululeko.ini"):
        command = [self.python, "-I", "-m", "nkululeko.nkululeko", argument]
        return measured(f"nkululeko: {title}", command, self.folder)

    def ours(self, title, out):
        return phonia(
            title, ["run", "voice-measures", "--data", "corpus", "--out", out], self.folder, "cache"
        )

    def share_folds(self):
        cases = pd.read_csv(self.folder / "cold" / "predictions.csv").dropna(subset="fold")
        table = {
            "file": [self.folder / "wav" / f"{case}.wav" for case in cases["case"]],
            "speaker": cases["subject"],
            "health": cases["label"],
            "fold": cases["fold"],
            "side": ["test" if fold == cases["fold"].min() else "train" for fold in cases["fold"]],
        }
        pd.DataFrame(table).to_csv(self.folder / "voiced.csv", index=False)

    def scores(self, out):
        """Each side's UAR over its pooled out-of-fold predictions."""
        report = next((self.folder / "nkululeko" / "results").rglob("*_last_0_000.txt"))
        theirs = json.loads(report.read_text().partition("\n")[0])["macro avg"]
        cases = pd.read_csv(self.folder / out / "predictions.csv")
        ours = (cases["predicted"] == cases["label"]).groupby(cases["label"]).mean().mean()
        return f"UAR {theirs['recall']:.3f} on {theirs['support']:.0f}; phonia's {ours:.3f} on {len(cases)}"

    @cached_property
    def first_runs(self):
        ours = self.ours("cold", "cold")
        self.share_folds()
        return Line("Praat + SVM, cold (nkululeko)", self.peer("cold"), ours, self.scores("cold"))

    def cold(self):
        return [self.first_runs]

    def warm(self):
        self.cold()
        trials = [(self.peer("warm"), self.ours("warm", f"warm{trial}")) for trial in range(WARM_TRIALS)]
        peer, ours = map(median, zip(*trials, strict=True))
        return [Line("Praat + SVM, warm (nkululeko)", peer, ours, self.scores("warm0"))]
