"""`phonia.measure`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from phonia import Case, InputError, gather_cases, load_spec, suggest, using_cache
from phonia_plugins.measuring.folder import earlier_pages
from phonia_plugins.measuring.groups import grouping
from phonia_plugins.measuring.intervals import intervals_of
from phonia_plugins.measuring.plan import plan_for
from phonia_plugins.measuring.readings import add_avqi, read, read_middles
from phonia_plugins.measuring.sheet import sheet_of
from phonia_plugins.measuring.takes import require_recorded, takes_of
from phonia_plugins.measuring.user_rows import UserRows

if TYPE_CHECKING:
    import pandas as pd

Place = str | os.PathLike[str]
Part = Literal["whole", "middle", "textgrid"]
_PARTS = {
    "whole": "each whole recording",
    "middle": "each vowel's steady middle, but phonation time and SNR on the whole recording",
    "textgrid": "TextGrid intervals",
}
_TRACKERS = {"praat": "Praat's autocorrelation", "pyin": "pYIN"}


@using_cache()
def measure(
    inputs: Place | Iterable[Place],
    *,
    part: Part | None = None,
    tier: str | int | None = None,
    recordings: str | Sequence[str] = (),
    measures: str | Sequence[str] = (),
    pitch: str = "praat",
    pitch_range: tuple[float, float] | None = None,
    audio_channel: int | None = None,
    egg_channel: int | None = None,
    avqi: tuple[str, str] | None = None,
    dataset: Mapping[str, Any] | Sequence[str] = (),
    report: Place | None = None,
    by: str | None = None,
) -> pd.DataFrame:
    """A row of voice and EGG measures for each recording. Raises `InputError`.

    Args:
        inputs: Files, folders, tables and corpora.
        part: The `whole` recording (the default), a vowel's steady `middle`, or each labelled interval in
            the `textgrid` beside it.
        tier: The TextGrid's tier, by name or number. It implies that part.
        recordings: Which of each case's recordings, such as `a_n`; by default all.
        measures: Columns, families such as `jitter`, `voice`, `egg`, or patterns; by default all.
        pitch: The F0 tracker, `praat` or `pyin`.
        pitch_range: Its floor and ceiling in Hz; by default fitted to each voice.
        audio_channel: The microphone's channel, counted from 1.
        egg_channel: The EGG's channel, in the sound's own file unless it has another.
        avqi: The names of each case's speech and vowel. The vowel's row gets the AVQI.
        dataset: A table's options, as `{"columns": {"audio": "File"}}` or `["columns.audio=File"]`.
        report: A folder in which to write a page for each row, and `index.html`.
        by: A column whose groups the index compares.
    """
    part = part or ("whole" if tier is None else "textgrid")
    if part not in get_args(Part):
        raise InputError(f"No part is named '{part}'. {suggest(part, get_args(Part))}")
    pair = [name.casefold() for name in avqi or ()]
    for fault, message in (
        (
            tier is not None and part != "textgrid",
            "--tier names a TextGrid's tier, so it needs --part textgrid.",
        ),
        (avqi and part == "textgrid", "--avqi reads two whole recordings, and cannot go with a TextGrid."),
        (avqi and len(set(pair)) != 2, "--avqi needs two recordings: the speech, and then the vowel."),
        (by is not None and report is None, "`by` is shown in the report. Give `report` a folder."),
        (any(c is not None and c < 1 for c in (audio_channel, egg_channel)), "Channels count from 1."),
    ):
        if fault:
            raise InputError(message)
    if report is not None:
        earlier_pages(Path(report))

    whole = takes_of(_cases(inputs, dataset), audio_channel, egg_channel)
    wanted = [name.casefold() for name in _listed(recordings)]
    require_recorded(whole, [*wanted, *pair])
    takes = [take for take in whole if not wanted or take.name in ("", *wanted, *pair[1:])]
    floor, ceiling = pitch_range or (None, None)
    tracking = {"pitch": pitch, "pitch_floor_hz": floor, "pitch_ceiling_hz": ceiling}
    plan = plan_for(_listed(measures), tracking, {sensor for take in takes for sensor in take.recordings})
    if part == "textgrid":
        takes = [each for take in takes for each in intervals_of(take, None if tier is None else str(tier))]
    groups = None if by is None else grouping(takes, by)
    takes, readings = read_middles(takes, plan) if part == "middle" else (takes, read(takes, plan))
    names = ["duration_s", *(name for columns in plan.columns.values() for name in columns)]
    if pair:
        names += add_avqi(readings, takes, whole, *pair)
    if report is not None:
        from phonia_plugins.measuring.report import write_report

        span = f"from {floor:g} to {ceiling:g} Hz" if pitch_range else "in a range fitted to each voice"
        method = f"Measured on {_PARTS[part]}. F0 was tracked by {_TRACKERS.get(pitch, pitch)}, {span}."
        write_report(Path(report), takes, readings, names, plan, groups, method)
    return sheet_of(takes, readings, names, cut=part != "whole")


def _cases(inputs: Place | Iterable[Place], options: Mapping[str, Any] | Sequence[str]) -> list[Case]:
    reader = UserRows()
    if options:  # checked as a spec's are, with the same messages
        spec = {
            "extends": "demo",
            "dataset": {"use": "table", **(options if isinstance(options, Mapping) else {})},
        }
        lines = () if isinstance(options, Mapping) else [options] if isinstance(options, str) else options
        checked = load_spec(spec, [f"dataset.{line.removeprefix('dataset.')}" for line in lines]).dataset
        if checked is None or checked.name != reader.name:
            raise InputError("--dataset takes a table's options. A corpus is recognised by its layout.")
        reader = UserRows(**dict(checked))
    return gather_cases(inputs if isinstance(inputs, str | os.PathLike) else list(inputs), reader)


def _listed(given: str | Sequence[str]) -> list[str]:
    each = [given] if isinstance(given, str) else given
    return [name.strip() for names in each for name in names.split(",") if name.strip()]
