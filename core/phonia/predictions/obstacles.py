"""What is known, without trying, to keep a model from being traced."""

from collections.abc import Iterator

from phonia.components.tasks import Task
from phonia.predictions.model import Model


def obstacles(model: Model) -> Iterator[str]:
    """A phrase that names each."""
    spec = model.spec
    for branch, chain in model.network.chains.items():
        first = chain.nodes[0]
        if first.step.exportable and not first.shape.rate:
            yield f"the {first.step.kind} '{first.step.name}', which has no fixed rate"
        if len(spec.branches[branch].input) > 1:
            yield f"the branch '{branch}', which has several inputs"
        for node in chain.nodes:
            follows_up = any(
                source.step.follow_up() and not source.step.exportable for source in node.sources
            )
            if not node.step.exportable and not follows_up:  # no spec names such a step
                yield f"the {node.step.kind} '{node.step.name}'"
    if spec.segments and not spec.segments.exportable:
        yield f"the segmenter '{spec.segments.name}'"
    if (spec.segments or spec.pooling != "mean") and type(model.learnt.task) is not Task:
        yield f"the head '{spec.head.name}', whose scores are pooled"
    if not spec.decision.exportable:
        yield f"the decision '{spec.decision.name}'"
