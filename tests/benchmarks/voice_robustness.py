"""How much UAR `voice` loses when its test recordings are changed. Run it by hand:

    python tests/benchmarks/voice_robustness.py SVD_FOLDER

One model learns from the sentences of three folds, as they are. The other two test it in each condition.
The recipe trains on copies with steady noise, so babble is tried as well.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile
import soxr
from sklearn.metrics import balanced_accuracy_score

import phonia

RNG = np.random.default_rng(0)


def with_noise(samples, noise):
    """At 20 dB SNR."""
    return 0.8 * (samples + noise * samples.std() / noise.std() / 10)


def babble(samples):
    """Eight voices, each the recording itself at another speed and from another start."""
    voices = [soxr.resample(samples, 1, RNG.uniform(0.7, 1.4)) for _ in range(8)]
    return sum(np.resize(np.roll(voice, RNG.integers(len(voice))), len(samples)) for voice in voices)


CHANGES = {
    "as recorded": lambda x, rate: (x, rate, ".wav"),
    "20 dB quieter": lambda x, rate: (x / 10, rate, ".wav"),
    "1 s of silence at each end": lambda x, rate: (np.pad(x, rate), rate, ".wav"),
    "MP3": lambda x, rate: (x, rate, ".mp3"),
    "8 kHz": lambda x, rate: (0.9 * soxr.resample(x, rate, 8000), 8000, ".wav"),
    "white noise at 20 dB SNR": lambda x, rate: (with_noise(x, RNG.normal(size=len(x))), rate, ".wav"),
    "babble at 20 dB SNR": lambda x, rate: (with_noise(x, babble(x)), rate, ".wav"),
}


def main(corpus):
    folds = phonia.deal_folds("voice", corpus)
    tested = folds["case"][folds["fold"].isin(["1", "2"])].tolist()
    with tempfile.TemporaryDirectory() as name:
        overrides = {"evaluation.test": {"case": tested}, "analyses": []}
        run = phonia.run("voice", corpus, out=Path(name, "run"), overrides=overrides)
        labels = run.predictions.dropna(subset="predicted").set_index("case")["label"]
        model, cases = phonia.load(run.folder), {case.id: case for case in phonia.gather_cases(corpus)}
        print(f"UAR on {len(labels)} cases")
        for number, (condition, change) in enumerate(CHANGES.items()):
            files = []
            for case in labels.index:
                (recording,) = (
                    r for r in cases[case].recordings if (r.name, r.sensor) == ("phrase", "audio")
                )
                samples, rate, suffix = change(*soundfile.read(recording.path))
                files.append(Path(name, f"{number}-{case}{suffix}"))
                soundfile.write(files[-1], samples, rate)
            print(f"{condition:28}{balanced_accuracy_score(labels, model.predict(files)['predicted']):.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
