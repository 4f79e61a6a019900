"""The sentences of a methods paragraph. They know no component, and so hold for a plugin's too."""

from collections.abc import Iterator

from phonia import Diagnoses, Numbers, Run, Spec
from phonia_plugins.analyses.bootstrap import DRAWS
from phonia_plugins.analyses.cohort import exclusions
from phonia_plugins.analyses.naming import counted, listed, named
from phonia_plugins.analyses.population import learnt_from, population
from phonia_plugins.analyses.scores import protocol

_OPTIMISERS = {"adam": "AdamW", "sgd": "SGD with a momentum of 0.9"}


def paragraph(run: Run, spec: Spec) -> str:
    """A saved model does not keep how it was trained, so its evaluation does not say."""
    parts = (_data, _splits, _network, *([_training] if run.training else []), _scoring)
    return " ".join(sentence for part in parts for sentence in part(run, spec))


def predicts(run: Run) -> str:
    """What the model gives for a case, as a noun phrase."""
    names = listed(run.task.classes)
    if isinstance(run.task, Numbers):
        return f"the {'values' if len(run.task.classes) > 1 else 'value'} of {names}"
    if isinstance(run.task, Diagnoses):
        return f"any number of the diagnoses {names}"
    return f"one of the classes {names}"


def _data(run: Run, spec: Spec) -> Iterator[str]:
    reader = f"read as the dataset \u201c{spec.dataset.name}\u201d" if spec.dataset else "read"
    yield f"The data were {reader} and analysed with phonia {run.metrics['versions']['phonia']}."
    yield f"The task was to predict, for each {'timed event' if spec.events else 'case'}, {predicts(run)}."
    if spec.where:
        yield f"Cases were selected by {listed(spec.where)}."
    if count := exclusions(run).total():
        yield f"We excluded {counted(count, 'case')}."


def _splits(run: Run, spec: Spec) -> Iterator[str]:
    yield protocol(run)
    if not run.training:
        yield "Nothing was refitted."
        if met := run.metrics["trained_on"]["cases"]:
            yield f"We scored apart {counted(met, 'case')} whose subjects the model had met."
        return
    if "test" in run.training:
        who = population(learnt_from(run))
        yield f"The training part had {counted(who.cases, 'case')} of {counted(who.subjects, 'subject')}."
    elif not spec.evaluation.leave_out:
        dealt = isinstance(spec.evaluation.folds, int)
        yield f"The folds were {'stratified by label' if dealt else 'fixed beforehand'}."
    yield "No subject, and no detected copy of a recording, was on both sides of any split."


def _network(run: Run, spec: Spec) -> Iterator[str]:
    last = spec.training.rounds()[-1]
    if segments := last.segments or spec.segments:
        how = {"mean": "mean", "vote": "median" if isinstance(run.task, Numbers | Diagnoses) else "vote"}
        yield f"Recordings were cut by the segmenter {named(segments)}."
        yield f"A case's prediction was the {how[spec.pooling]} of its segments."
    alike: dict[str, list[str]] = {}
    for branch in spec.branches.values():
        features = f"the features {listed(map(named, branch.features))} and then " * bool(branch.features)
        steps = f"{features}the encoder {named(branch.encoder)}"
        if run.training and branch.augment:
            steps += f", augmented in training by {listed(map(named, branch.augment))}"
        for copy in branch.copies if run.training else ():
            steps += f", with a training copy of each recording made by {listed(map(named, copy))}"
        if run.training and branch.dropout:
            steps += f", and was withheld in training with probability {branch.dropout:g}"
        alike.setdefault(steps, []).append(" with ".join(map(named, branch.input)))
    for steps, inputs in alike.items():
        which = "The input" if len(inputs) == 1 else "Each of the inputs"
        yield f"{which} {listed(inputs)} went through {steps}."
    for names in spec.sharing():
        if len(names) > 1:
            yield f"The branches {listed(names)} shared their weights."
    joined = f"The branches were joined by the fusion {named(spec.fusion)}. " * (len(spec.branches) > 1)
    yield f"{joined}The head was {named(last.head or spec.head)}."


def _training(run: Run, spec: Spec) -> Iterator[str]:
    stages = spec.training.rounds()
    if spec.training.start:
        yield "Training started from the weights of a saved model."
    for number, stage in enumerate(stages, 1):
        own = [
            *(["another corpus"] if stage.data else []),
            *(["the pretraining split if the data had one"] if stage.split else []),
            *([f"cases selected by {listed(stage.where)}"] if stage.where else []),
            *([f"the recordings {listed(stage.recordings.values())}"] if stage.recordings else []),
            *(["other labels"] if stage.target or stage.classes else []),
            *([f"the segmenter {named(stage.segments)}"] if stage.segments else []),
            *([f"the augmenters {listed(map(named, stage.augment))}"] if stage.augment else []),
            *(["no augmentation"] if stage.augment == () else []),
            *([f"the head {named(stage.head)}"] if stage.head else []),
        ]
        lead = f"In stage {number} of {len(stages)}" if len(stages) > 1 else "In each training part"
        yield f"{lead}{f', with {listed(own)}' * bool(own)}, {_schedule(run, spec, number)}."
    if len(stages) == 1 and (stages[0].head or spec.head).nature == "fitted":
        held = "scores from inner folds of each training part, split by subject"
    else:
        held = "the subjects held out inside each training part, about one in six"
    if len(run.history) and any(stage.schedule == "constant" for stage in stages):
        only = " in stages with a constant rate" * any(stage.schedule != "constant" for stage in stages)
        yield f"The weights with the lowest held-out loss were kept{only}."
    yield f"Any fitting of the decision {named(spec.decision)} used only {held}."
    yield f"The seed was {spec.seed}."


def _schedule(run: Run, spec: Spec, number: int) -> str:
    stage = spec.training.rounds()[number - 1]
    if (stage.head or spec.head).nature == "fitted":
        return "the head was fitted to the encoders' outputs"
    if not (run.history["stage"] == number).any():
        return "no weights were trained"
    what = f"only {listed(stage.trainable)} learnt" if stage.trainable else "the network was trained"
    size = spec.training.batch_size
    settings = [
        f"learning rate {stage.learning_rate:g}",
        f"weight decay {stage.weight_decay:g}",
        "automatic batch size" if size == "auto" else f"batch size {size}",
        run.metrics["precision"],
    ]
    how = f"{what} by {_OPTIMISERS[stage.optimiser]} ({', '.join(settings)})"
    if stage.schedule == "one-cycle":
        return f"{how} for {counted(stage.epochs, 'epoch')}, with one cycle of the rate"
    stopping = f", stopping after {stage.patience} without a lower held-out loss"
    return f"{how} for at most {counted(stage.epochs, 'epoch')}{stopping * (stage.patience < stage.epochs)}"


def _scoring(run: Run, spec: Spec) -> Iterator[str]:
    if not run.training:
        yield f"Its decision was {named(spec.decision)}."
    if len(run.metrics["folds"]) > 1:
        yield "Scores are of all the folds' test predictions together."
    yield f"The 95% intervals of scores, where given, are from {DRAWS:,} bootstrap resamples of subjects."
