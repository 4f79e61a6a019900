"""The units, totals and notes that people and exports put around a table's rows."""

import re
from collections import Counter
from dataclasses import replace

from phonia import Row, Sensors, Table
from phonia_plugins.datasets.sensors import names_a_recording

_TOTAL = re.compile(
    r"((grand |sub-? ?)?total[se]?|sum|summe|gesamt\w*|somme|suma|mean|average|median|mittelwert|moyenne"
    r"|count|итого|合计|合計|总计)\b[\s:=(]*(n ?= ?)?[\d.,]*\)?",
    re.IGNORECASE,
)
_REMARK = re.compile(r"[#*(\N{COPYRIGHT SIGN}]+ ?\S+ |\S+: |\S+ \S+ \S|[-=_*`]{3}")


def without_footers(table: Table) -> Table:
    """Leave out units, totals, and the notes after the last row. A row that names a recording is data."""
    rows = [row for row in table.rows if _filled(row) and not _is_total(row)]
    sensors = Sensors()
    if len(rows) > 1 and _is_units(rows[0], sensors):
        del rows[0]
    # Where the rows themselves start with several words, such as names, that is no sign of a note.
    wordy = 2 * sum(" " in row.cells[table.columns[0]] for row in rows) > len(rows)
    labels = Counter(Table.fold(row.cells.get("label", "")) for row in rows)
    while len(rows) > 1 and not any(names_a_recording(cell, sensors) for cell in rows[-1].cells.values()):
        row, filled = rows[-1], _filled(rows[-1])
        first = row.cells[table.columns[0]]
        lone = len(filled) == 1 < len(_filled(rows[0]))
        # A comma in a note carries its end into the next column.
        spilt = len(filled) == 2 < len(table.columns) and labels[Table.fold(row.cells[filled[1]])] <= 1
        set_apart = lone and " " in first and row.line > rows[-2].line + 1
        remark = (lone or spilt) and not wordy and _REMARK.match(first)
        sums = row.cells.get("subject") == "" and "label" not in filled and all(map(row.is_number, filled))
        if not (set_apart or remark or sums):
            break
        rows.pop()
    return replace(table, rows=tuple(rows))


def _filled(row: Row) -> list[str]:
    return [name for name, cell in row.cells.items() if cell]


def _is_total(row: Row) -> bool:
    first, *others = _filled(row)
    return bool(_TOTAL.fullmatch(row.cells[first])) and all(map(row.is_number, others))


def _is_units(row: Row, sensors: Sensors) -> bool:
    """Text about the columns, where the first row of data would have a subject, a label or a value."""
    texts = not any(row.is_number(c) or names_a_recording(row.cells[c], sensors) for c in _filled(row))
    return texts and row.cells.get("subject") == "" and not row.cells.get("label")
