"""A page for each take, and the index."""

import math
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future
from importlib.metadata import version
from pathlib import Path, PurePath

from phonia import Grid, InputError, Progress, Section, Signal, compute_features, write_page
from phonia_plugins.features.voice.measures import LEADING
from phonia_plugins.measuring.comparison import comparisons
from phonia_plugins.measuring.folder import INDEX, earlier_pages, page_name
from phonia_plugins.measuring.groups import Grouping
from phonia_plugins.measuring.pictures import picture_of, pipelines_for
from phonia_plugins.measuring.plan import Plan
from phonia_plugins.measuring.readings import Readings
from phonia_plugins.measuring.takes import Take
from phonia_plugins.measuring.wording import shown, title_of

PAGES_AT_ONCE = 32
"""Their waveforms are in memory together."""
_FEW_PAGES = 6  # drawn here sooner than a worker starts
_BACK = "All recordings"
_DASH = "\N{EN DASH}"


def write_report(
    folder: Path,
    takes: Sequence[Take],
    readings: Sequence[Readings],
    names: Sequence[str],
    plan: Plan,
    grouping: Grouping | None,
    method: str,
) -> None:
    """Replace an earlier report. The index comes last, so a report that has one is whole."""
    titles = [_title(take) for take in takes]
    pages = [folder / page_name(number, title) for number, title in enumerate(titles, 1)]
    entries = [f"{number}. {title}" for number, title in enumerate(titles, 1)]

    def sections() -> Iterator[Section]:
        from parselmouth import PRAAT_VERSION

        compared = [name for name in names if name not in ("pitch_floor_hz", "pitch_ceiling_hz")]
        yield from comparisons(grouping, readings, compared) if grouping else ()
        yield Section("Recordings", [_listing(entries, takes, readings, names, grouping)])
        yield Section("Method", [f"{method} phonia {version('phonia')}, with Praat {PRAAT_VERSION}."])

    try:
        for page in earlier_pages(folder):
            page.unlink()
        folder.mkdir(parents=True, exist_ok=True)
        _write_pages(pages, takes, readings, plan)
        links = {entry: page.name for entry, page in zip(entries, pages, strict=True)}
        write_page(folder / INDEX, "Voice measures", sections(), links)
    except OSError as error:
        raise InputError(f"{folder} cannot hold the report: {error.strerror}.") from error


def _write_pages(
    pages: Sequence[Path], takes: Sequence[Take], readings: Sequence[Readings], plan: Plan
) -> None:
    from loky import ProcessPoolExecutor, cpu_count

    pipelines = pipelines_for(plan)
    # Idle workers end, and so cannot outlive a process that was killed.
    pool = ProcessPoolExecutor(min(cpu_count(), len(takes), PAGES_AT_ONCE // 2) or 1, timeout=20)
    with Progress("Drawing", len(takes)) as progress, pool:
        pending: list[Future[None]] = []
        for first in range(0, len(takes), PAGES_AT_ONCE):
            rows = range(first, min(first + PAGES_AT_ONCE, len(takes)))
            # A recording that could not be measured might hang a second time.
            cases = [takes[row].case() for row in rows if readings[row].values]
            examples = iter(compute_features(cases, pipelines))
            for future in pending:
                future.result()
            pending.clear()
            progress.update(first)
            for row in rows:
                made = next(examples).signals if readings[row].values else {}
                signals = {name: signal for name, steps in made.items() for signal in steps.values()}
                if len(takes) <= _FEW_PAGES:
                    _write_page(pages[row], takes[row], readings[row], signals)
                else:
                    pending.append(pool.submit(_write_page, pages[row], takes[row], readings[row], signals))
        for future in pending:
            future.result()


def _write_page(path: Path, take: Take, readings: Readings, signals: Mapping[str, Signal]) -> None:
    def sections() -> Iterator[Section]:
        start = (take.first.start or 0) if take.recordings else 0
        picture = picture_of(signals, start)
        yield Section("", [_BACK, *([picture] if picture else [])])
        values = [(title_of(name), shown(name, value)) for name, value in readings.values.items()]
        reason = [f"Not measured: {readings.reason}."] if readings.reason else []
        yield Section("Measures", [*([_in_columns(values, "Measure")] if values else []), *reason])
        about = [
            (name, f"{v:.4g}" if isinstance(v, float) else v) for name, v in take.about.items() if v != ""
        ]
        yield Section("Recording", [take.file, *([_in_columns(about, "Column")] if about else [])])

    write_page(path, _title(take), sections(), {_BACK: INDEX})


def _in_columns(pairs: Sequence[tuple[str, str]], header: str) -> Grid:
    """Down the page, in up to three columns."""
    across = min(-(-len(pairs) // 6), 3)
    down = -(-len(pairs) // across)
    padded = [*pairs, *[("", "")] * (across * down - len(pairs))]
    return Grid(
        [header, "Value"] * across, [[c for pair in padded[row::down] for c in pair] for row in range(down)]
    )


def _listing(
    entries: Sequence[str],
    takes: Sequence[Take],
    readings: Sequence[Readings],
    names: Sequence[str],
    grouping: Grouping | None,
) -> Grid:
    listed = [name for name in LEADING if name in names] or names[1 : 1 + len(LEADING)]
    by = [grouping.column] if grouping and any(grouping.column in take.about for take in takes) else []
    rows = [
        [
            entry,
            *(str(take.about.get(column, "")) for column in by),
            *(shown(name, found.values.get(name, math.nan)) for name in listed),
            "; ".join([*found.faults, *(why for why, each in found.lacking.items() if {*each} & {*listed})]),
        ]
        for entry, take, found in zip(entries, takes, readings, strict=True)
    ]
    return Grid(["Recording", *by, *map(title_of, listed), "Reason"], rows)


def _title(take: Take) -> str:
    name = PurePath(take.file.replace("\\", "/")).name or take.subject or "No recording"
    if take.interval:
        name += f", {take.interval}"
    if take.recordings and take.first.end is not None:
        name += f", {take.first.start or 0:.2f}{_DASH}{take.first.end:.2f} s"
    return name
