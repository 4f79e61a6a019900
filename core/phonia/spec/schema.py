"""The keys of a spec."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeInt, field_validator, model_validator

from phonia.components.base import Component, Options, key_error
from phonia.components.cautions import Caution
from phonia.components.evidence import Analysis, Decision, Metric
from phonia.components.features import Segmenter
from phonia.components.inputs import Dataset, Modality
from phonia.components.networks import Fusion, Head
from phonia.components.registry import Use
from phonia.components.tasks import Pooling, Task
from phonia.errors import InputError
from phonia.spec.branches import Branch, Phase
from phonia.spec.conditions import Classes, Names, Target, Where
from phonia.spec.training import Training

MAX_FOLDS = 1000
EVERY_OTHER = "*"
"""In `classes`, the labels that no other class names."""


class Evaluation(Options):
    """How the model is tested."""

    folds: Annotated[int, Field(ge=2, le=MAX_FOLDS)] | Path = Field(
        5, description="The number of folds, or the `folds.csv` of an earlier run."
    )
    least_subjects: int | None = Field(
        None, ge=2, description="The fewest subjects that a class may have; by default one for each fold."
    )
    repeats: int = Field(1, ge=1, le=100, description="How many times to deal the folds and cross-validate.")
    leave_out: str | None = Field(None, description="A field, such as `site`, whose values are the folds.")
    test: Literal["given", "none"] | Where = Field(
        "given", description="The test split: the data's own, none, or the cases that meet some conditions."
    )

    @model_validator(mode="after")
    def _check_repeats(self) -> Self:
        if self.leave_out and self.repeats > 1:
            raise key_error("repeats", "would give the same folds each time, since `leave_out` fixes them.")
        return self


class Spec(Options):
    """A whole experiment."""

    data: Path | None = Field(None, description="The corpus or table.")
    dataset: Use[Dataset] | None = Field(None, description="Its reader; by default the one that knows it.")
    target: Target | None = Field(
        None, description="The label or record field to predict, or several numbers."
    )
    events: bool = Field(False, description="Make each timed event a case, with the label `event`.")
    where: Where = Field({}, description="Use only the cases that meet these conditions.")
    classes: Classes = Field({}, description="Each class's labels; by default a class a label.")
    drop: Names = Field((), description="Labels whose cases are left out.")
    several: Literal["leave-out", "first"] = Field(
        "leave-out", description="What to do with a case whose diagnoses are not all of one class."
    )
    healthy: str | None = Field(None, description="The class without a disorder; by default by its name.")
    recordings: dict[str, str] = Field({}, description="The data's name for each recording that is read.")
    segments: Use[Segmenter] | None = Field(None, description="Cuts recordings; by default they stay whole.")
    pooling: Pooling = Field("mean", description="How items give cases and subjects their predictions.")
    branches: dict[str, Branch] = Field(min_length=1, description="Each input's way to its encoder.")
    fusion: Use[Fusion] = Field(description="Joins the branches.")
    head: Use[Head] = Field(description="Turns the joined branches into scores.")
    decision: Use[Decision] = Field(description="Turns scores into probabilities and a class.")
    cautions: tuple[Use[Caution], ...] = Field(
        (), description="How to notice input unlike the training data."
    )
    training: Training = Field(default_factory=Training, description="How the network learns.")
    evaluation: Evaluation = Field(default_factory=Evaluation, description="How the model is tested.")
    metrics: tuple[Use[Metric], ...] = Field((), description="The scores to report.")
    analyses: tuple[Use[Analysis], ...] = Field((), description="The sections of the report.")
    comparisons: dict[str, dict[str, tuple[str, ...]]] = Field(
        {}, description="For `phonia sweep`: sets of named variants, each a list of `key=value`."
    )
    seed: NonNegativeInt = Field(0, description="Decides the folds, the first weights and all other chance.")

    @field_validator("branches", mode="before")
    @classmethod
    def _check_names(cls, given: Any) -> Any:
        for name, branch in given.items() if isinstance(given, dict) else ():
            if branch is None:
                raise key_error(str(name), "is empty, and there is no such branch to delete.")
            if "." in str(name) or name in ("head", "fusion"):
                raise key_error(str(name), "a branch's name cannot hold a dot, or be `head` or `fusion`.")
        return given

    @model_validator(mode="after")
    def _check_repeats(self) -> Self:
        for key, listed in (("metrics", self.metrics), ("cautions", self.cautions)):
            names = [each.name for each in listed]
            if twice := next((name for name in names if names.count(name) > 1), None):
                raise key_error(key, f"'{twice}' is listed twice.")
        return self

    @model_validator(mode="after")
    def _check_sharing(self) -> Self:
        def weighted_part(name: str) -> object:
            branch, chain = self.branches[name], self.branches[name].chain()
            given = [(node.name, node.shape) for node in chain.kept_after(Phase.PER_FOLD)]
            return (
                given,
                [node.step for node in chain.during(Phase.PER_BATCH)],
                branch.augment,
                branch.encoder,
            )

        for first, *others in self.sharing():
            for name in others:
                if weighted_part(name) != weighted_part(first):
                    raise key_error(
                        f"branches.{name}.share", f"needs the features, augmenters and encoder of '{first}'."
                    )
        return self

    @model_validator(mode="after")
    def _check_segments(self) -> Self:
        kept = (node for b in self.branches.values() for node in b.chain().kept_after(Phase.PER_FOLD))
        if self.segments and self.branches and all(node.shape.form == "vector" for node in kept):
            raise key_error(
                "segments",
                "has nothing to cut: each branch makes one vector of a whole recording. Set it to null.",
            )
        return self

    @model_validator(mode="after")
    def _check_last_head(self) -> Self:
        last = self.training.rounds()[-1].head
        if last and last.predicts is not self.head.predicts:
            raise key_error(
                "head", f"predicts another kind of label than the last stage's head, {last.name}."
            )
        return self

    def sharing(self) -> list[list[str]]:
        """The branches' names, together where they have one set of weights."""
        together: dict[object, list[str]] = {}
        for name, branch in self.branches.items():
            together.setdefault(branch.share or (name,), []).append(name)
        return list(together.values())

    def targets(self) -> tuple[str, ...]:
        """The names in `target`."""
        return (self.target,) if isinstance(self.target, str) else self.target or ()

    def modalities(self) -> list[Modality]:
        """Every branch's inputs."""
        return [modality for branch in self.branches.values() for modality in branch.input]

    def with_head(self, head: Head, task: Task) -> Self:
        """A copy with this head, and a decision that suits it."""
        decision = self.decision if self.decision.suits(task) else head.usual_decision()
        if decision is None:
            raise InputError(f"decision: {self.decision.name} does not suit the head {head.name}.")
        return self.model_copy(update={"head": head, "decision": decision})

    def suited_to(self, task: Task) -> Self:
        """A copy without the metrics and analyses of other forms of task."""
        kept = {key: tuple(c for c in getattr(self, key) if c.suits(task)) for key in ("metrics", "analyses")}
        return self.with_head(self.head, task).model_copy(update=kept)

    def needed_to_predict(self) -> list[Component]:
        """The components without which a saved model cannot work."""
        parts: list[Component] = [self.fusion, self.head, self.decision, *filter(None, [self.segments])]
        parts += self.cautions
        for branch in self.branches.values():
            parts += [*branch.input, *branch.augment, *branch.features, branch.encoder]
            parts += [augmenter for copy in branch.copies for augmenter in copy]
        return parts
