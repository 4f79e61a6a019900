"""What a sweep concludes: its nested score and best model, and the `metrics.json` that records them."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from phonia import Metric, some, write_table, write_whole
from phonia_plugins.analyses.bootstrap import Estimate
from phonia_plugins.analyses.naming import counted
from phonia_plugins.analyses.score_intervals import as_values
from phonia_plugins.sweeping.best_model import fingerprint, replacing
from phonia_plugins.sweeping.choosing import Choice, IncomparableError, choose
from phonia_plugins.sweeping.folder import METRICS, SWEEP, earlier_record
from phonia_plugins.sweeping.nested import nested
from phonia_plugins.sweeping.trials import MODEL, PREDICTIONS, Trial

Summary = dict[str, Any]


def conclude(trials: Sequence[Trial], metrics: Sequence[Metric], out: Path) -> Summary:
    """Write all three, or take away those of an earlier, smaller sweep. Raises `OSError`."""
    summary: Summary = {"variants": len(trials), "aim": None, "scores": {}, "winners": {}, "best": None}
    try:
        choice = choose(trials, metrics)
        found = nested(choice)
    except IncomparableError as reason:
        summary["notes"] = [f"There is no nested score and no best model, since {reason}."]
        _record_with_model(summary, None, out)
        (out / PREDICTIONS).unlink(missing_ok=True)
        return summary
    winners = {
        job: {"variant": trial.variant.name, "folder": trial.folder.name, "held_out": choice.held_out[job]}
        for job, trial in choice.winners.items()
    }
    summary |= {
        "aim": metrics[0].name,
        "scores": as_values(found.scores),
        "winners": {job: winners[job] for job in winners if job in set(found.predictions["fold"])},
        "best": winners[choice.last_job],
        "notes": _notes(choice, trials),
    }
    write_table(found.predictions, out / PREDICTIONS)
    _record_with_model(summary, choice, out)
    return summary


def headline(summary: Summary) -> str:
    """The nested score on the aim, as a sentence."""
    aim, variants = summary["aim"], counted(summary["variants"], "variant")
    return (
        f"Nested {aim}: {Estimate(**summary['scores'][aim]).text()}. Each fold's winner, of {variants},"
        " was chosen inside that fold's training part."
    )


def _notes(choice: Choice, trials: Sequence[Trial]) -> list[str]:
    notes = []
    if failed := [trial.variant.name for trial in trials if trial not in choice.finished]:
        notes.append(f"These variants failed, and took no part in any choice: {some(failed)}.")
    if len({_holding_out(trial) for trial in choice.finished}) > 1:
        notes.append(
            "The variants hold out different subjects, as they differ in `seed` or in having a fitted head."
            " That adds luck to each choice, but does not flatter the nested score."
        )
    if undefined := [job for job, score in choice.held_out.items() if score is None]:
        notes.append(
            f"The next metrics chose for {some(undefined)}, on whose held-out cases"
            f" {choice.metrics[0].name} is undefined."
        )
    return notes


def _holding_out(trial: Trial) -> tuple[int, bool]:
    """What decides the cases that a variant's `held_out` scores are of."""
    only, *more = trial.spec.training.rounds()
    return trial.spec.seed, not more and (only.head or trial.spec.head).nature == "fitted"


def _record_with_model(summary: Summary, choice: Choice | None, out: Path) -> None:
    """`evaluate` and `training.start` read `learnt_from` beside a model, so it must cover it at all times."""
    model, earlier = out / MODEL, earlier_record(out)
    ours, subjects = earlier.get("model_fingerprints", []), earlier.get("learnt_from", [])
    summary["model"] = None
    if os.path.lexists(model) and (model.is_symlink() or fingerprint(model) not in ours):
        summary["notes"].append(f"`{MODEL}` is left as it is, since this sweep did not write all of it.")
        summary["model"] = choice and f"{choice.best.folder.name}/{MODEL}"
        _write_record(out, summary, ours, subjects)
        return
    source, remark, learnt = None, "", []
    if choice:
        source, learnt, summary["model"] = choice.best.folder / MODEL, list(choice.learnt_from), MODEL
        remark = f"A sweep chose this model, so the scores above may flatter it. {headline(summary)}"
    with replacing(out, source, remark) as copied:
        new = [copied] if copied else []
        _write_record(out, earlier.get(SWEEP, {}), [*ours, *new], sorted({*subjects, *learnt}))
    _write_record(out, summary, new, learnt)


def _write_record(out: Path, summary: Summary, fingerprints: list[str], subjects: list[str]) -> None:
    record = {SWEEP: summary, "model_fingerprints": fingerprints, "learnt_from": subjects}
    write_whole(out / METRICS, json.dumps(record, indent=1, allow_nan=False).encode())
