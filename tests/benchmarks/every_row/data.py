"""Synthetic data. Each maker fills an empty folder with about so many cases, and returns what to read."""

import csv
import multiprocessing
import os
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import phonia
import sounding_trees
from cohorts import write_rows
from lung_sounds import KINDS, write_breath, write_lungs
from movement_disorders import write_movement_cohort
from phonia_plugins.synthetic import write_cohort

KEPT_IN = Path(tempfile.gettempdir()) / "phonia-benchmark-data"
CAPS = ("training.epochs=1", "evaluation.folds=2")


def made(maker, cases):
    """Made once, in another process, since Linux counts a parent's peak memory into its child's."""
    folder = KEPT_IN / f"{maker.__name__}-{cases}"
    receipt = folder.with_suffix(".txt")
    if not (receipt.exists() and folder.exists()):
        receipt.unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        print(f"Making {folder}", flush=True)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            receipt.write_text(str(pool.submit(maker, folder, cases).result()))
    return Path(receipt.read_text())


def clinic(folder, cases, seed=0):
    """Vowels of 1 to 1.5 s, with their EGGs and records."""
    table = write_cohort(folder, cases, seed, seconds=(1, 1.5))
    rows = list(csv.DictReader(table.read_text().splitlines()))
    return write_rows(table, rows[:cases])  # some subjects come twice


def svd(folder, cases):
    """Vowels of 0.5 s with their EGGs, and SVD's names for the recordings and diagnoses."""
    rows = []
    for number in range(cases):
        files = {"a_n": f"{number}.wav", "a_n_egg": f"{number}-egg.wav"}
        sounding_trees.write_voice(folder / files["a_n"], number, egg=folder / files["a_n_egg"])
        diagnosis = sounding_trees.SVD_DIAGNOSES[number % 4] or "healthy"
        record = {"diagnosis": diagnosis, "age": 20 + number % 53, "sex": "FM"[number // 4 % 2]}
        rows.append({"subject": f"s{number}", "label": diagnosis} | files | record)
    return write_rows(folder / "svd.csv", rows)


def coswara(folder, cases):
    """Up to nine sounds of 0.5 s each, in Coswara's layout."""
    return sounding_trees.coswara(folder, cases + 1)  # the recipe leaves out the last


def movement(folder, cases):
    """Speech of 3 s and vowels of 2 s. A fifth are for the autoencoder."""
    return write_movement_cohort(folder, each=cases // 5, pretrain=cases // 5, seconds=3)


def lungs(folder, cases):
    """Breaths of 3.2 s, with a timed event each."""
    return write_lungs(folder, cases)


def long_lungs(folder, cases):
    """Breaths of 9 s, of which a fifth are a test split."""
    rows = []
    for number in range(cases):
        kind, split = KINDS[number % 3], "train" if number % 5 else "test"
        file = write_breath(folder / f"{number}.wav", [(2, 4, kind)], number, seconds=9)
        rows.append({"subject": f"s{number}", "label": kind, "audio": file.name, "split": split})
    return write_rows(folder / "lungs.csv", rows)


def finished_runs(folder, cases):
    """The runs `a` and `b` of `demo` on one clinic, their `cache`, and another clinic, `new`."""
    os.environ["PHONIA_CACHE"] = str(folder / "cache")
    table = clinic(folder / "old", cases)
    for name, rate in {"a": 0.002, "b": 0.01}.items():
        overrides = [*CAPS, f"training.learning_rate={rate}", "analyses=[]"]
        phonia.run("demo", table, out=folder / name, overrides=overrides, jobs=1)
    clinic(folder / "new", cases, seed=1)
    return folder
