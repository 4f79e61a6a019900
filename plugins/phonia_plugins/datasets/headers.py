"""Give a table's columns their standard names, and say how where one is lacking."""

import re
from collections.abc import Mapping

from phonia import InputError, Sensors, Table, some, suggest
from phonia_plugins.datasets.sensors import names_a_recording

# Only ever offered: a wrong guess at the subject would put one person on both sides of a split.
_LIKELY = {
    "subject": "subj|patient|pacient|paziente|particip|speaker|person|proband|sprecher|mrn|id$|name",
    "label": "diagnos|class|klasse|patholog|disease|disorder|condition|status|group|gruppe|befund|outcome",
}


def standard(table: Table, columns: Mapping[str, str], *, strict: bool) -> Table:
    """Apply `dataset.columns`. Unless `strict`, a header that the table lacks is passed over."""
    headers = {Table.fold(name): Table.fold(header) for name, header in columns.items()}
    for name, header in columns.items():
        if strict and Table.fold(header) not in table.columns:
            advice = suggest(header, table.columns)
            if Table.fold(name) in table.columns:
                advice = f"The table's header goes on the right, as in {{{header}: {name}}}."
            raise InputError(f"dataset.columns.{name}: {table.path.name} has no column '{header}'. {advice}")
    table = table.renamed({name: header for name, header in headers.items() if header in table.columns})
    sensors, files = Sensors(), (row.cells.get("file", "") for row in table.rows)
    is_audio = any(names_a_recording(file, sensors) for file in files)  # not a file number
    return table.renamed({"audio": "file"}) if is_audio and "audio" not in table.columns else table


def no_subject(table: Table) -> InputError:
    """Ask who was recorded, with the mapping that the headers suggest."""
    guesses = {
        name: next((c for word in words.split("|") for c in table.columns if re.search(word, c)), None)
        for name, words in _LIKELY.items()
        if name not in table.columns
    }
    guesses["subject"] = guesses["subject"] or "YOUR HEADER"
    mapping = ", ".join(f"{name}: '{header}'" for name, header in guesses.items() if header)
    return InputError(
        f"{table.path.name} has no `subject` column; it has {some(table.columns, 20)}. Say who was recorded,"
        f" so that no one is both trained on and tested on: add the column, or name it in the spec, as in"
        f" dataset.columns: {{{mapping}}}. If each file is another person, set"
        " dataset.one_file_per_subject=true."
    )
