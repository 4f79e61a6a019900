"""Write a table that a spreadsheet opens as it was meant."""

from __future__ import annotations

import io
import math
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phonia.errors import InputError
from phonia.files import write_whole

if TYPE_CHECKING:
    import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]*[.,]?[0-9]+")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SHEET_ROWS = 1_048_576


def write_table(table: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Save as a workbook if the name ends in .xlsx, else as CSV. The file is replaced whole or not at all."""
    path = Path(path)
    content = _workbook(table, path) if path.suffix.lower() == ".xlsx" else _csv(table)
    write_whole(path, content)


def csv_text(table: pd.DataFrame) -> str:
    """The table as CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    guarded = table.rename(columns=_guarded)
    for column in guarded.select_dtypes(exclude=["number", "bool"]):
        guarded[column] = guarded[column].map(_guarded)
    return guarded.to_csv(index=False, lineterminator="\n", float_format="%.9g")


def _guarded(cell: Any) -> Any:
    # A lone sign is no formula, and is a usual label.
    is_formula = isinstance(cell, str) and len(cell) > 1 and cell.startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula and not _NEGATIVE_NUMBER.fullmatch(cell) else cell


def _csv(table: pd.DataFrame) -> bytes:
    text = csv_text(table)
    # Without the mark, Excel reads accents in the system's old code page.
    return text.encode("ascii" if text.isascii() else "utf-8-sig", "backslashreplace")


def _workbook(table: pd.DataFrame, path: Path) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    if len(table) >= _SHEET_ROWS:
        raise InputError(f"{path}: a sheet cannot hold {len(table):,} rows. Write a CSV file.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("phonia")
    sheet.freeze_panes = "B2"
    for number, name in enumerate(table.columns, 1):
        sheet.column_dimensions[get_column_letter(number)].width = max(len(str(name)) + 2, 12)

    def cell(value: Any) -> Any:
        if isinstance(value, float) and math.isinf(value):
            value = str(value)
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, _NOT_IN_XML.sub(lambda found: ascii(found[0])[1:-1], value))
        text.data_type = "s"  # openpyxl takes `=1+1` for a formula, and `#N/A` for an error
        text.number_format = "@"  # so it stays text when it is edited
        return text if value else None

    for row in [list(table.columns), *table.astype(object).where(table.notna(), None).to_numpy().tolist()]:
        sheet.append([cell(value) for value in row])
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()
