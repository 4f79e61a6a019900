"""A command's output must not take the place of anything else."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from phonia import InputError, read_table

SUFFIXES = (".csv", ".xlsx")


def require_replaceable(
    out: Path,
    first_columns: Sequence[str],
    last_columns: Sequence[str] = (),
    inputs: Iterable[Path] = (),
    option: str = "--out",
) -> None:
    """Refuse, before the work starts, an input or a file that is not a table of this command's making."""
    if out.suffix.lower() not in SUFFIXES:
        raise InputError(f"{option} {out}: the file's name must end in {' or '.join(SUFFIXES)}.")
    if not out.exists():
        return
    for given in inputs:
        with suppress(OSError):
            if out.samefile(given):
                raise InputError(f"{option} {out} is one of the inputs. Choose another name.")
    if not (out.is_file() and (not out.stat().st_size or _is_output(out, first_columns, last_columns))):
        raise InputError(
            f"{out} is there already, and is not an earlier output of this command. Choose another."
        )


def _is_output(path: Path, first: Sequence[str], last: Sequence[str]) -> bool:
    """A column added at the end, or another sheet, is someone's work."""
    try:
        table = read_table(path, first)
    except InputError:
        return False
    columns = table.columns
    fits = (*columns[: len(first)], *columns[len(columns) - len(last) :]) == (*first, *last)
    return fits and not _has_more_sheets(path)


def _has_more_sheets(path: Path) -> bool:
    from zipfile import ZipFile, is_zipfile

    if not is_zipfile(path):
        return False
    with ZipFile(path) as book:
        return (
            sum(name.startswith(("xl/worksheets/sheet", "xl/chartsheets/sheet")) for name in book.namelist())
            > 1
        )
