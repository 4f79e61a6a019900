"""What each stage of training achieved."""

from phonia import Analysis, Grid, Run, Section, Task
from phonia_plugins.analyses.scores import OF_A_CLASS, class_scores
from phonia_plugins.heads.ratings import EVERY_FORM
from phonia_plugins.metrics.overall import Accuracy, Uar

MOST_CLASSES = 20

ByStage = dict[int, dict[str, float | None]]


class Stages(Analysis):
    """Each stage's accuracy by segment and by subject, and each class's sensitivity and specificity.

    For numbers or several diagnoses, it gives each stage's metrics.
    """

    name = "stages"
    tasks = EVERY_FORM

    def section(self, run: Run) -> Section | None:
        numbers = sorted({*(stage.stage for stage in run.stages), *run.history["stage"].tolist()})
        segmented, of_classes = len(run.stages[-1].items) > len(run.scored), type(run.task) is Task
        if len(numbers) == 1 and not (segmented and of_classes):
            return None
        scores = _accuracies(run, "Segment" if segmented else "Case") if of_classes else _metrics(run)
        columns = list(scores[numbers[-1]])
        kept = run.history[run.history["kept"].astype(bool)]
        losses = {n: f"{rows['validation_loss'].mean():.3g}" for n, rows in kept.groupby("stage")}
        overall = Grid(
            ["Stage", "Held-out loss", *columns],
            [[stage_name(run, n), losses.get(n), *map(scores.get(n, {}).get, columns)] for n in numbers],
        )
        blocks: list[str | Grid] = [overall]
        if len(numbers) > 1:
            blocks.append(
                "The test cases are scored after each stage that has the run's labels, always on the same"
                " recordings. The loss is the folds' mean at the kept epoch, and each head has its own scale."
            )
        if of_classes and len(run.task.classes) <= MOST_CLASSES:
            blocks += ["Each class against all the others, by subject:", _by_class(run)]
        return Section("Stages" if len(numbers) > 1 else "Segments and subjects", blocks)


def stage_name(run: Run, number: int) -> str:
    """What the report calls a stage, counted from 1."""
    given = run.spec.get("training", {}).get("stages", ())
    names = {n: stage["name"] for n, stage in enumerate(given, 1)} | {s.stage: s.name for s in run.stages}
    return names.get(number) or f"Stage {number}"


def _metrics(run: Run) -> ByStage:
    return {stage["stage"]: stage["cases"] for stage in run.metrics["stages"]}


def _accuracies(run: Run, item: str) -> ByStage:
    return {
        stage.stage: {
            f"{item} accuracy": Accuracy().score(stage.items),
            "Subject accuracy": Accuracy().score(stage.subjects),
            "Subject UAR": Uar().score(stage.subjects),
        }
        for stage in run.stages
        if len(stage.items)
    }


def _by_class(run: Run) -> Grid:
    found = [(stage.name, class_scores(stage.subjects)) for stage in run.stages]
    rows = [
        [OF_A_CLASS[measure], stage, *(scores[name, measure] for name in run.task.classes)]
        for measure in ("sensitivity", "specificity")
        for stage, scores in found
    ]
    return Grid(["Measure", "Stage", *run.task.classes], rows)
