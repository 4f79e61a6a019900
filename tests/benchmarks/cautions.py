"""How often a model flags new subjects of its own corpus, and recordings of other corpora.

    python tests/benchmarks/cautions.py RECIPE CORPUS OTHER_CORPUS...

One model learns from three quarters of the subjects. Of each other corpus, up to 100 recordings are drawn.
"""

import argparse
import random
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import phonia

KINDS = ("bandwidth", "lasts", "clipped", "age", "embedding")


def report(title, model, cases):
    answers = [model.predict_case(case) for case in cases]
    flags = [each.cautions[0] for each in answers if each.table["predicted"][0] is not None]
    counts = Counter(kind for own in flags for kind in KINDS if re.search(rf"\b{kind}\b", " ".join(own)))
    print(f"{title}: {sum(map(bool, flags))} of {len(flags)} flagged. {dict(counts)}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipe")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("others", type=Path, nargs="*")
    given, rng = parser.parse_args(), random.Random(0)
    cases = phonia.gather_cases(given.corpus)
    subjects = sorted({case.subject for case in cases})
    new = set(rng.sample(subjects, len(subjects) // 4))
    with TemporaryDirectory() as folder:
        overrides = {"evaluation.test": {"subject": sorted(new)}, "analyses": []}
        model = phonia.load(phonia.run(given.recipe, given.corpus, out=folder, overrides=overrides).folder)
        report("New subjects", model, [case for case in cases if case.subject in new])
        name = model.spec.modalities()[0].recording
        for corpus in given.others:
            singles = [
                replace(case, recordings=(replace(recording, name=name),))
                for case in phonia.gather_cases(corpus)
                for recording in case.recordings
                if recording.sensor == "audio"
            ]
            report(corpus.name, model, rng.sample(singles, min(len(singles), 100)))


if __name__ == "__main__":
    main()
