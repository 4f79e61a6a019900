"""Which checks apply to a component."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from inspect import signature

from pydantic import ValidationError

from phonia import (
    Case,
    Component,
    Dataset,
    FeatureExtractor,
    FeatureShape,
    Head,
    RecordingModality,
    TorchFeature,
)
from phonia.components.registry import Registry
from phonia.testing import (
    augmenters,
    cautions,
    datasets,
    evidence,
    examples,
    features,
    modalities,
    modules,
    networks,
    options,
    surveys,
)
from phonia.testing.comparing import require, seeded
from phonia.testing.samples import Data, Sample

_BY_KIND: dict[str, tuple[Callable[..., None], ...]] = {
    "dataset": datasets.CHECKS,
    "modality": modalities.CHECKS,
    "feature": features.CHECKS,
    "segmenter": (features.gives_cuts,),
    "augmenter": augmenters.CHECKS,
    "encoder": (networks.gives_encoded, *modules.CHECKS),
    "fusion": (networks.gives_encoded, networks.ignores_absent_branches, *modules.CHECKS),
    "head": (networks.gives_scores, networks.weighs_items, *modules.CHECKS),
    "decision": evidence.DECISION_CHECKS,
    "caution": (cautions.flags_each_case_alone,),
    "metric": (evidence.gives_a_score,),
    "analysis": (evidence.gives_a_section,),
    "check": (surveys.gives_problems,),
    "recipe": (options.is_a_valid_spec,),
}


@dataclass(frozen=True)
class Check:
    """One promise of one component. Calling it raises if the promise is broken.

    A check that needs a GPU raises `unittest.SkipTest` without one, which pytest reports as a skip.
    """

    component: type[Component]
    name: str
    run: Callable[[], None]
    shapes: tuple[FeatureShape, ...] = ()

    def __call__(self) -> None:
        with seeded(0), examples.offering(self.shapes):
            self.run()

    def __str__(self) -> str:
        named = self.component
        return f"{getattr(named, 'kind', 'class')}:{getattr(named, 'name', named.__name__)}:{self.name}"


def checks(
    *components: type[Component] | Component,
    data: Data | None = None,
    case: Case | None = None,
    shapes: Sequence[FeatureShape] = (),
) -> list[Check]:
    """Every check that applies to these components. Nothing is computed until a check is called.

    Args:
        components: Classes, which are checked with their default options, or instances.
        data: A sample for the datasets and modalities among them: a small corpus, one file, or a function
            that writes a corpus into the empty folder that it is given. It adds checks of what they read.
        case: An example for a modality, in place of one from `data`. Without either, a modality gets a WAV
            file and a record with `age` and `sex`.
        shapes: More inputs to try features, augmenters and encoders on, such as a waveform of three channels.
    """
    made = [_made(given) for given in components]
    sample = Sample(case, data, [each for each in made if isinstance(each, Dataset)])
    return [
        check
        for each in made
        for check in ([each] if isinstance(each, Check) else _checks_of(each, sample, tuple(shapes)))
    ]


def _made(given: type[Component] | Component) -> Component | Check:
    """An instance, or a check that fails and says why there is none. Raising would stop pytest collecting."""
    component = given if isinstance(given, type) else type(given)
    try:
        Registry().replace("", [component])
        return given if isinstance(given, Component) else given()
    except TypeError as error:
        return Check(component, "is_complete", partial(require, False, str(error)))
    except ValidationError as error:
        advice = f"it has no default options, so give `checks` an instance. {error}"
        return Check(component, "has_options", partial(require, False, advice))


def _checks_of(component: Component, sample: Sample, shapes: tuple[FeatureShape, ...]) -> list[Check]:
    def bound(function: Callable[..., None]) -> Check:
        more = {"sample": sample} if "sample" in signature(function).parameters else {}
        return Check(type(component), function.__name__, partial(function, component, **more), shapes)

    return [bound(function) for function in (*options.CHECKS, *_of_kind(component, sample.data is not None))]


def _of_kind(component: Component, has_data: bool) -> list[Callable[..., None]]:
    functions = list(_BY_KIND.get(component.kind, ()))  # a plugin may define a kind of its own
    if isinstance(component, TorchFeature):
        functions += modules.CHECKS
    if isinstance(component, FeatureExtractor) and component.nature == "fitted":
        functions.append(features.state_survives_saving)
    if isinstance(component, Head) and component.nature != "fitted":
        functions += (networks.loss_is_per_item, networks.loss_gives_gradients)
    if isinstance(component, RecordingModality):
        functions += (modalities.declares_its_files, modalities.refuses_unusable_files)
        functions += modalities.SAMPLE_CHECKS if has_data else ()
    if isinstance(component, Dataset) and has_data:
        functions += datasets.SAMPLE_CHECKS
    return functions
