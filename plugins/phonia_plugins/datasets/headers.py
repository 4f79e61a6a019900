"""Give a table's columns their standard names, and say how where one is lacking."""

import re
import shlex
from collections.abc import Mapping

from phonia import InputError, Sensors, Table, some, suggest
from phonia_plugins.datasets.sensors import names_a_recording

# Only ever offered: a wrong guess at the subject would put one person on both sides of a split.
_LIKELY = {
    "age": r"(\b|_)(age|alter|edad|âge|età|idade|leeftijd)(\b|_)|年龄|年齢",
    "sex": r"(\b|_)(sex[eo]?|gender|geschlecht|sesso|[mfw]\W+[mfw]|male\W+female)(\b|_)|性别|性別",
    "subject": "subj patient pacient paziente particip speaker person proband sprecher mrn id$ name",
    "label": "diagnos class klasse patholog disease disorder finding condition status group gruppe befund"
    " outcome",
}
"""By standard name, what its header may hold: expressions between spaces, the likeliest first."""


def standard(table: Table, columns: Mapping[str, str], *, strict: bool) -> Table:
    """Apply `dataset.columns`. Unless `strict`, a header that the table lacks is passed over."""
    headers = {Table.fold(name): Table.fold(header) for name, header in columns.items()}
    for name, header in columns.items():
        if strict and Table.fold(header) not in table.columns:
            advice = suggest(header, _spelt(table))
            if Table.fold(name) in table.columns:
                advice = f"The table's header goes on the right, as in {argument(f'columns.{header}', name)}."
            raise InputError(f"dataset.columns.{name}: {table.path.name} has no column '{header}'. {advice}")
    table = table.renamed({name: header for name, header in headers.items() if header in table.columns})
    sensors, files = Sensors(), (row.cells.get("file", "") for row in table.rows)
    is_audio = any(names_a_recording(file, sensors) for file in files)  # not a file number
    return table.renamed({"audio": "file"}) if is_audio and "audio" not in table.columns else table


def argument(option: str, value: str) -> str:
    """A dataset's option, as it is typed on the command line."""
    typed = f"dataset.{option}={value}"
    return shlex.quote(typed) if re.search('["$`!]', typed) else f'"{typed}"'


def likely_headers(table: Table) -> dict[str, str]:
    """For the standard columns that the table lacks, the header that each may be under."""
    found: dict[str, str] = {}
    for name, words in _LIKELY.items():
        free = [] if name in table.columns else [c for c in table.columns if c not in found.values()]
        fitting = (c for word in words.split() for c in free if re.search(word, c))
        if name == "age":  # not an age group, and `Age (yrs)` before `Age at onset`
            fitting = (c for c in sorted(fitting, key=len) if all(row.is_number(c) for row in table.rows))
        if column := next(fitting, None):
            found[name] = column
    return {name: table.headers.get(column, column) for name, column in found.items()}


def no_subject(table: Table) -> InputError:
    """Ask who was recorded, with the mapping that the headers suggest."""
    guesses = {"subject": "YOUR HEADER"} | likely_headers(table)
    mapping = " ".join(argument(f"columns.{name}", header) for name, header in guesses.items())
    return InputError(
        f"{table.path.name} has no `subject` column; it has {some(_spelt(table), 20)}. Say who was recorded,"
        f" so that no one is both trained on and tested on: add the column, or name yours, as in {mapping}."
        " If each file is another person, set dataset.one_file_per_subject=true."
    )


def _spelt(table: Table) -> list[str]:
    return [table.headers.get(column, column) for column in table.columns]
