"""Kill `phonia run` and `phonia sweep`, and see that they resume to the same end. Run it by hand, on Linux:

    python tests/benchmarks/kills.py [--kills N] [--sweep-kills N] [--seed N]

Each `kill -9` goes to the main process alone, at a random moment of a phase, since most moments of a short
run are imports. The same command follows. Each folder starts with an empty cache, and must end with the bytes
of an uninterrupted run's predictions and weights. The data is synthetic. A failure keeps the folders.
"""

import argparse
import random
import shutil
import sys
import tempfile
import time
from collections import Counter
from itertools import cycle, groupby, pairwise
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from attempts import Attempt
from every_row.data import clinic, made

PHASES = ("imports", "extraction", "training", "saving", "report", "ending")
RUN_AIMS = ("imports", "extraction", "training", "training", "saving", "report")
SWEEP_AIMS = ("extraction", "training", "report", "training")
SHORT = ("training.epochs=6", "evaluation.folds=3")
SECONDS_BETWEEN_LOOKS = 0.005


class Uninterrupted:
    """A command's results, and how long its phases last."""

    def __init__(self, title, arguments, folder):
        self.title, self.arguments = title, arguments
        attempt, seen = Attempt(arguments, folder), []
        while attempt.runs():
            seen.append((time.time(), attempt.cpu_seconds(), attempt.cached(), attempt.late_phase()))
            time.sleep(SECONDS_BETWEEN_LOOKS)
        errors = attempt.end()
        assert attempt.process.returncode == 0, errors
        self.results, self.cached = results(attempt.out), attempt.cached()
        self.import_cpu_seconds = max(cpu for _, cpu, cached, _ in seen if not cached)
        spells = [(phase, next(looks)[0]) for phase, looks in groupby(seen, lambda s: self._phase(0, *s[1:]))]
        self.seconds = Counter()
        for (phase, began), (_, ended) in pairwise([*spells, (None, time.time())]):
            self.seconds[phase] = max(self.seconds[phase], ended - began)
        lengths = ", ".join(f"{phase} {self.seconds[phase]:.2f} s" for phase in PHASES)
        print(f"{title}, uninterrupted: {lengths}; {self.cached} features", flush=True)

    def phase_of(self, attempt):
        return self._phase(
            attempt.cached_before, attempt.cpu_seconds(), attempt.cached(), attempt.late_phase()
        )

    def _phase(self, cached_before, cpu_seconds, cached, late):
        """The end of the imports leaves no file when the cache is full, so CPU time stands in for one."""
        if late:
            return late
        if cached == cached_before and cpu_seconds <= self.import_cpu_seconds:
            return "imports"
        return "extraction" if cached < self.cached else "training"


def results(out):
    found = [list(out.rglob(name)) for name in ("predictions.csv", "weights.safetensors")]
    assert all(found), f"{out} lacks predictions or weights"
    return {path.relative_to(out): path.read_bytes() for paths in found for path in paths}


def kill(reference, folder, aim, delay):
    """Returns the phase in which it landed, or None if the command finished first."""
    attempt = Attempt(reference.arguments, folder)
    while attempt.runs() and PHASES.index(reference.phase_of(attempt)) < PHASES.index(aim):
        time.sleep(SECONDS_BETWEEN_LOOKS)
    time.sleep(delay)
    if not attempt.runs():
        require_success(attempt)
        return None
    attempt.process.suspend()  # so that what is seen is what the kill meets
    seconds, phase, children = time.time() - attempt.started, reference.phase_of(attempt), attempt.children()
    attempt.process.kill()
    attempt.end()
    print(f"  killed at {seconds:4.1f} s in {phase}, with {len(children)} children. Kept: {attempt.kept()}")
    return phase


def require_success(attempt):
    """A run that was killed after its last file is finished, and says so."""
    errors = attempt.end()
    assert attempt.process.returncode == 0 or "holds a finished run" in errors, errors


def interrupt(reference, folder, aims, rng):
    """Kill in each phase in turn, and then let it finish. Returns where the kills landed."""
    print(f"{reference.title}, in {folder.name}")
    landed = []
    for aim in aims:
        delay = rng.uniform(0, reference.seconds[aim] / aims.count(aim))
        if not (phase := kill(reference, folder, aim, delay)):
            break
        landed.append(phase)
    else:
        require_success(Attempt(reference.arguments, folder))
    found, wanted = results(folder / "out"), reference.results
    differing = [str(path) for path in found | wanted if found.get(path) != wanted.get(path)]
    assert not differing, f"{folder} differs from the uninterrupted run in {differing}"
    print(f"  the same {len(found)} files of predictions and weights, and no process left")
    return landed


def campaign(commands, kills, aims, scratch, rng):
    """The commands take turns, each time in a new folder."""
    references, landed = {}, []
    for number, (title, arguments) in enumerate(cycle(commands.items()), 1):
        if len(landed) >= kills:
            break
        folder = scratch / f"{arguments[0]}-{number}"
        if title not in references:
            references[title] = Uninterrupted(title, arguments, scratch / f"{folder.name}-uninterrupted")
        chosen = sorted(rng.sample(range(len(aims)), min(len(aims), kills - len(landed))))
        landed += interrupt(references[title], folder, [aims[place] for place in chosen], rng)
    return Counter(landed)


def main():
    parser = argparse.ArgumentParser(description="Kill runs and sweeps, and resume them.")
    parser.add_argument("--kills", type=int, default=20, help="of `run`; by default 20")
    parser.add_argument("--sweep-kills", type=int, default=4, help="by default 4")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="of the moments")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    rng, scratch = random.Random(options.seed), Path(tempfile.mkdtemp(prefix="phonia-kills-"))
    print(f"Seed {options.seed}, in {scratch}")

    common = ["demo-trimodal", "--data", made(clinic, 100), *SHORT]
    runs = {"run": ["run", *common], "run --jobs 1": ["run", *common, "--jobs", "1"]}
    sweeps = {"sweep": ["sweep", *common, "--grid", "training.learning_rate=[0.002,0.01]"]}
    tallies = {
        "run": campaign(runs, options.kills, RUN_AIMS, scratch, rng),
        "sweep": campaign(sweeps, options.sweep_kills, SWEEP_AIMS, scratch, rng),
    }
    for name, tally in tallies.items():
        print(f"{tally.total()} kills of {name}:", ", ".join(f"{tally[each]} in {each}" for each in PHASES))
    shutil.rmtree(scratch)


if __name__ == "__main__":
    main()
