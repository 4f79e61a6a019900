"""The saved model's README."""

import html
import re
from collections.abc import Iterator, Sequence

from phonia import Analysis, Modality, RecordingModality, Run, Spec, cell_text
from phonia_plugins.analyses.methods_text import predicts
from phonia_plugins.analyses.naming import counted, listed, package_of
from phonia_plugins.analyses.population import by_class, learnt_from, population
from phonia_plugins.heads.ratings import EVERY_FORM

FEWEST_DESCRIBED = 10
"""The sex and age of fewer subjects would say too much about each."""

_OF_THE_FOLDS = " They come from cross-validation, after which this model learnt from every fold."
_USE = """## Use

```sh
phonia predict THIS_FOLDER new-cases.csv
```

In Python, `phonia.load("THIS_FOLDER").predict("new-cases.csv")`."""
_LIMITS = """## Limits

- It has been tested only as told below. Other devices, rooms, languages and populations can give much lower
  scores: measure that with `phonia evaluate`.
- It knows only what it was trained to predict, and gives an answer for any usable input.
- It may have learnt age, sex or recording conditions where they differ with the label."""


class ModelCard(Analysis):
    """The saved model's README.md: what it predicts, whom it learnt from, its limits and its scores."""

    name = "model-card"
    tasks = EVERY_FORM

    def section(self, run: Run) -> None:
        return None

    def card(self, run: Run) -> str:
        spec = Spec.model_validate(run.spec)
        plugins = sorted({*map(package_of, spec.needed_to_predict())} - {"phonia"})
        packages = listed([f"phonia {run.metrics['versions']['phonia']} or later", *plugins])
        inputs = dict.fromkeys(f"- {as_markdown(_input(each))}" for each in spec.modalities())
        scores = [[name, cell_text(score)] for name, score in run.metrics["scores"].items()]
        final = "" if "test" in run.training else _OF_THE_FOLDS
        parts = [
            "# Model card",
            "For research use only. It is not a medical device, and must not guide anyone's care.",
            f"This model predicts {as_markdown(predicts(run))}. It reads:",
            "\n".join(inputs),
            f"{_USE} It needs {as_markdown(packages)}.",
            "## Training population",
            *_population(run, spec),
            _LIMITS,
            "## Scores",
            f"Per case, on subjects that were kept out of training.{final}",
            _table(["Metric", "Score"], scores),
        ]
        return "\n\n".join(parts)


def as_markdown(text: str) -> str:
    """On one line, and never read as a link, a table's edge, emphasis or HTML."""
    marked = re.sub(r"[\\`*_\[\]|~$#@]|:(?=\S)|(?<=www)\.", r"\\\g<0>", " ".join(text.split()), flags=re.I)
    return html.escape(marked, quote=False)


def _input(modality: Modality) -> str:
    if isinstance(modality, RecordingModality) and modality.recording not in (None, "audio"):
        return f"{modality.name}: the recording {modality.recording}"
    return f"{modality.name}: {listed(modality.record_fields)}".removesuffix(": ")


def _population(run: Run, spec: Spec) -> Iterator[str]:
    cases = learnt_from(run)
    who = population(cases)
    sentences = [f"It was given {counted(who.cases, 'case')} of {counted(who.subjects, 'subject')}."]
    if who.female + who.male >= FEWEST_DESCRIBED:
        sentences.append(f"Of those of known sex, {who.female:,} were female and {who.male:,} male.")
    if who.with_age >= FEWEST_DESCRIBED:
        sentences.append(f"Their mean age was {who.age_mean:.0f} years (SD {who.age_sd:.0f}).")
    if spec.training.start or any(stage.data or stage.split for stage in spec.training.stages):
        sentences.append("Data that it was pretrained on is not counted here.")
    yield " ".join(sentences)
    if classes := by_class(run, cases):
        rows = [[name, f"{each.subjects:,}", f"{each.cases:,}"] for name, each in classes.items()]
        yield _table(["Class", "Subjects", "Cases"], rows)


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(as_markdown, line))} |" for line in lines)
