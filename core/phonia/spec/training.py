"""The keys under `training`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, PositiveInt, model_validator

from phonia.components.base import Options
from phonia.components.features import Augmenter, Segmenter
from phonia.components.inputs import Dataset
from phonia.components.networks import Head
from phonia.components.registry import Use
from phonia.spec.conditions import Classes, Names, Target, Where

MAX_STAGES = 20


class Schedule(Options):
    """How one round of training goes."""

    epochs: PositiveInt = Field(100, description="The most passes over the training cases.")
    patience: PositiveInt = Field(10, description="Stop after this many epochs without a better loss.")
    optimiser: Literal["adam", "sgd"] = Field("adam", description="Adam, or SGD with a momentum of 0.9.")
    learning_rate: float = Field(1e-3, gt=0, description="The optimiser's step size.")
    schedule: Literal["constant", "one-cycle"] = Field(
        "constant", description="`one-cycle` raises and then lowers the rate over all the epochs."
    )
    weight_decay: float = Field(0, ge=0, description="Shrinks the weights at each step.")
    trainable: tuple[str, ...] = Field(
        (), description="The layers that learn, such as `head` or `voice.conv3`; by default all."
    )


class Stage(Schedule):
    """One round of training, which starts from the weights of the round before."""

    name: str | None = Field(None, description="What the report calls it.")
    head: Use[Head] | None = Field(None, description="By default the spec's.")
    segments: Use[Segmenter] | None = Field(None, description="By default the spec's.")
    augment: tuple[Use[Augmenter], ...] | None = Field(None, description="In place of the branches' own.")
    recordings: dict[str, str] = Field({}, description="What to read in place of each recording.")
    where: Where = Field({}, description="Use only the cases that meet these conditions.")
    split: Literal["pretrain"] | None = Field(None, description="Use that split, if the data has it.")
    data: Path | None = Field(None, description="Another corpus or table.")
    dataset: Use[Dataset] | None = Field(None, description="Its reader; by default the one that knows it.")
    target: Target | None = Field(None, description="Another label to learn.")
    classes: Classes = Field({}, description="Each class's labels, for another corpus or target.")


class Training(Schedule):
    """How the network learns."""

    batch_size: Annotated[int, Field(ge=1, le=10**6)] | Literal["auto"] = Field(
        "auto", description="Items in a step."
    )
    precision: Literal["auto", "fp32"] = Field("auto", description="`auto` is bf16 if the hardware has it.")
    device: Literal["auto", "cpu", "cuda"] = Field("auto", description="`auto` is CUDA if there is a GPU.")
    match: Names = Field((), description="Fields, such as age, in which to weight the classes alike.")
    start: Path | None = Field(None, description="A saved model whose weights to start from.")
    stages: tuple[Stage, ...] = Field(
        (), max_length=MAX_STAGES, description="Rounds of training. Each inherits the schedule above."
    )

    @model_validator(mode="before")
    @classmethod
    def _hand_down(cls, given: Any) -> Any:
        if isinstance(given, dict) and isinstance(given.get("stages"), list | tuple):
            shared = {key: value for key, value in given.items() if key in Schedule.model_fields}
            return given | {"stages": [shared | s if isinstance(s, dict) else s for s in given["stages"]]}
        return given

    def rounds(self) -> tuple[Stage, ...]:
        """The stages to run; usually one."""
        return self.stages or (Stage(**{key: getattr(self, key) for key in Schedule.model_fields}),)
