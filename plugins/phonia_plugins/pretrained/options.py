"""The options that a pretrained feature and its encoder share."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field, field_validator

from phonia import OneOrMore, Options

_MODEL = "A name on the Hugging Face hub, or a folder with its config.json and model.safetensors."


class PretrainedOptions(Options):
    """Which model, how deep, and whether it learns."""

    file_options: ClassVar[tuple[str, ...]] = ("model",)

    model: str = Field(min_length=1, description=_MODEL)
    layer: OneOrMore[Annotated[int, Field(ge=0)]] = Field(
        (1,), min_length=1, description="The layer to read, or several to stack. 0 is the first one's input."
    )
    trainable: bool = Field(False, description="Fine-tune it. Otherwise it is frozen, and cached.")
    precision: Literal["auto", "fp32"] = Field(
        "auto", description="With `auto`, what is cached is computed in bf16 on a CPU that has it."
    )

    @field_validator("layer")
    @classmethod
    def _refuse_repeats(cls, layers: tuple[int, ...]) -> tuple[int, ...]:
        if len(set(layers)) < len(layers):
            raise ValueError("names a layer twice")
        return layers


class WhisperOptions(PretrainedOptions):
    """With Whisper's default."""

    model: str = Field("openai/whisper-tiny", min_length=1, description=_MODEL)


class Wav2Vec2Options(PretrainedOptions):
    """With the default of wav2vec 2.0."""

    model: str = Field("facebook/wav2vec2-base-960h", min_length=1, description=_MODEL)
