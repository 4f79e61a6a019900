"""A user's own table: a row for each case, each file or each patient."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field

from phonia import Case, Dataset, InputError, Spec, Table, read_table, some
from phonia_plugins.datasets.footers import without_footers
from phonia_plugins.datasets.headers import argument, likely_headers, no_subject, standard
from phonia_plugins.datasets.joining import joined, stray_cases
from phonia_plugins.datasets.listing import files_in
from phonia_plugins.datasets.patterns import Pattern, checked
from phonia_plugins.datasets.recording_columns import likelier_folder, locate, recording_columns
from phonia_plugins.datasets.row_cases import COLUMNS, cases_of

_SOUGHT = (".csv", ".tsv", ".xlsx", ".xlsm")  # in a folder, where corpora keep thousands of .txt annotations
_NOBODY = re.compile(r"\W*|unknown|missing|none", re.IGNORECASE)  # who may be anyone else in the table


class UserTable(Dataset):
    """Your own CSV or xlsx table, with a row for each case, each file or each patient.

    Its columns are `subject`, `label` and `audio` (a path, relative to the table), and optionally `case`,
    `age`, `sex`, `split`, `start` and `end` (seconds) and `events` (an Audacity label file). Any other column
    is a recording if it holds paths to recordings, and otherwise a field of the record. With a `task` column,
    the rows of one subject and `visit` are one case.
    """

    name = "table"
    general = True

    sheet: str | None = Field(None, description="The workbook's sheet, where several could be the table.")
    columns: dict[str, str] = Field({}, description="Your headers, as in `{subject: Patient ID}`.")
    pattern: Annotated[str | None, AfterValidator(checked)] = Field(
        None, description="Finds each row's files by their names, as in `'{subject}_{visit}_{task}.wav'`."
    )
    folder: str = Field(
        ".",
        description="Where `pattern` looks, or else where the table's paths start. Relative to the table.",
    )
    one_file_per_subject: bool = Field(
        False, description="Each file is another person, so the table needs no `subject`."
    )
    sex_codes: dict[str, Literal["female", "male", "unknown"]] = Field(
        {}, description="What the codes in `sex` mean, as in `{1: male, 2: female}`."
    )
    label_separator: str | None = Field(
        None, min_length=1, description="What stands between several diagnoses in one `label` cell."
    )

    @classmethod
    def recognises(cls, path: Path) -> bool:
        with suppress(OSError):
            if path.is_dir():
                return len(cls()._tables_in(path)) == 1
            # Reading an xls or ods file tells its owner how to save it.
            return path.is_file() and path.suffix.lower() in (*_SOUGHT, ".txt", ".xls", ".ods")
        return False

    def cases(self, path: Path) -> list[Case]:
        table = self._read(self._find(path), strict=True)
        if "subject" in table.columns:
            for row in table.rows:
                if _NOBODY.fullmatch(row.text("subject") or ""):
                    raise row.error("subject", "names nobody. Every row must say who was recorded.")
        elif not self.one_file_per_subject:
            raise no_subject(table)
        if self.pattern and "audio" in table.columns:
            raise InputError(f"{table.path.name} names its files itself, so `dataset.pattern` has no use.")
        return self._cases(table, self.pattern)

    def cases_to_predict(self, path: Path) -> list[Case]:
        table = self._read(self._find(path), strict=False)
        return self._cases(
            table, None if "audio" in table.columns or recording_columns(table) else self.pattern
        )

    def shareable(self) -> Self:
        pattern = self.pattern and Pattern(self.pattern).without_folders()
        return self.model_copy(update={"sheet": None, "folder": ".", "pattern": pattern})

    def advice(self, path: Path) -> dict[str, str]:
        """A sentence on each of `folder`, `label`, `age` and `sex` that seems to need setting."""
        table, said = self._read(self._find(path), strict=False), {}
        if self.pattern is None and (found := likelier_folder(table, self._folder(table))):
            said["folder"] = f"The table's files are in '{found}': set {argument('folder', found)}."
        for name, header in likely_headers(table).items():
            if name != "subject":
                need = "" if name == "label" else ", which the confounder tests need"
                setting = argument(f"columns.{name}", header)
                said[name] = f"No column is named `{name}`{need}. If '{header}' holds it, set {setting}."
        return said

    def _folder(self, table: Table) -> Path:
        return locate(self.folder, table.path.absolute().parent)

    def _cases(self, table: Table, pattern: str | None) -> list[Case]:
        folder = self._folder(table)
        if pattern is None:
            return cases_of(
                table, self.sex_codes, self.label_separator, folder=None if self.pattern else folder
            )
        table, strays = joined(table, folder, Pattern(pattern))
        return cases_of(table, self.sex_codes, self.label_separator) + stray_cases(strays, folder)

    def _find(self, path: Path) -> Path:
        if not path.is_dir():
            return path
        files = table_files(path)
        found = files if len(files) == 1 else self._tables_in(path)  # reading a lone one says what it lacks
        if len(found) != 1:
            held = f"several tables ({some(file.name for file in found)})" if found else "no table"
            raise InputError(
                f"{path} holds {held} with `subject` and `audio` columns. Give the table's path."
            )
        return found[0]

    def _read(self, file: Path, *, strict: bool) -> Table:
        written = read_table(file, [*COLUMNS, "file", "visit", *self.columns.values()], sheet=self.sheet)
        table = replace(
            without_footers(standard(written, self.columns, strict=strict)), headers=written.headers
        )
        if not table.rows:
            raise InputError(f"{file.name} has no rows below its header ({some(table.columns)}).")
        return table

    def _tables_in(self, folder: Path) -> list[Path]:
        found = []
        for file in table_files(folder):
            with suppress(InputError):
                table = self._read(file, strict=False)
                if "subject" in table.columns and (self.pattern or recording_columns(table)):
                    found.append(file)
        return found


def table_files(folder: Path) -> list[Path]:
    """The files of a folder that may be tables."""
    return files_in(folder, _SOUGHT)


def advice_for(spec: Spec) -> list[str]:
    """The settings that a spec's dataset seems to need. With a target, it needs no `label`."""
    said = spec.dataset.advice(spec.data) if spec.data and spec.dataset else {}
    return [sentence for topic, sentence in said.items() if not (topic == "label" and spec.target)]
