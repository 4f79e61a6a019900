"""What the readers of published corpora share: finding the corpus in the folder that a user names."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from phonia import Case, Dataset, InputError, Table, read_table
from phonia_plugins.datasets.listing import files_in, folders_in
from phonia_plugins.modalities.decoding import SUFFIXES

HEALTHY, PATHOLOGICAL, POSITIVE = "healthy", "pathological", "positive"
TABLE_SUFFIXES = (".csv", ".xlsx", ".tsv")
MAX_WRAPPERS = 3


class Corpus(Dataset):
    """A corpus in its published layout, perhaps inside the folders that unpacking puts around it."""

    title: ClassVar[str]
    layout: ClassVar[str]
    """What the corpus's folder holds. It follows "that has" in a message."""

    @classmethod
    @abstractmethod
    def is_at(cls, folder: Path) -> bool:
        """Whether this very folder has the layout. It may raise `OSError` or `InputError` to say no."""

    @abstractmethod
    def read(self, folder: Path) -> list[Case]:
        """The cases in a folder that has the layout."""

    @classmethod
    def recognises(cls, path: Path) -> bool:
        with suppress(OSError, ValueError):
            return any(map(cls.is_at, _unwrapped(path)))
        return False

    def cases(self, path: Path) -> list[Case]:
        try:
            folder = next(filter(self.is_at, _unwrapped(path.absolute())), None)
            if folder is None:
                raise InputError(f"{path} is not {self.title}. Give the folder that has {self.layout}.")
            cases = self.read(folder)
        except OSError as error:
            raise InputError(f"{error.filename or path} cannot be read: {error.strerror}.") from error
        if not cases:
            raise InputError(f"{folder} holds no recordings. Give the folder that has {self.layout}.")
        return cases


def _unwrapped(folder: Path) -> Iterator[Path]:
    """The folder, then each lone folder inside it. Beside other data, a corpus is not what the user meant."""
    yield folder
    for _ in range(MAX_WRAPPERS):
        inner = folders_in(folder)
        if len(inner) != 1 or has_own_data(folder):
            return
        (folder,) = inner
        yield folder


def has_own_data(folder: Path) -> bool:
    """Whether tables or sound files lie directly in it."""
    return bool(files_in(folder, (*TABLE_SUFFIXES, *SUFFIXES)))


def table_in(folder: Path, *stems: str) -> Path | None:
    """The first of the named tables that is there, as published or saved again as a workbook."""
    named = (folder / f"{stem}{suffix}" for stem in stems for suffix in TABLE_SUFFIXES)
    return next((path for path in named if path.is_file()), None)


def table_with(path: Path, *columns: str) -> Table:
    """Read a table that must have these columns."""
    table = read_table(path, [Table.fold(column) for column in columns])
    if lacking := [column for column in columns if Table.fold(column) not in table.columns]:
        raise InputError(f"{path} has no column named {' or '.join(lacking)}.")
    return table


def mentions(table: Path, *words: str) -> bool:
    """Whether a table may have one of the words in its header, told without parsing someone's large file."""
    if table.suffix.lower() == ".xlsx":
        return table.stat().st_size < 500_000
    with table.open("rb") as file:
        start = file.read(8192).replace(b"\0", b"").lower()  # UTF-16 has a zero beside each letter
    return any(word.encode() in start for word in words)
