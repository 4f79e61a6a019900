"""File-name patterns such as `{subject}_{visit}_{task}.wav`, and the recordings that they are tried on."""

import os
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path, PurePosixPath

from phonia import InputError, Sensors, Table
from phonia_plugins.datasets.naming import identity

MAX_PARTS = 8
MISFIT = "its name does not fit `dataset.pattern`"

_PART = re.compile(r"(\{[^{}/]*\}|\*)")
_DIGITS_MEET_LETTERS = r"(?<=\d)(?=\D)|(?<=\D)(?=\d)"


def recordings_under(folder: Path, *, hidden: bool = False) -> Iterator[Path]:
    """The recordings at any depth, in no fixed order. `hidden` takes in names that start with a dot."""
    suffixes = Sensors().suffixes
    skipped = "._" if hidden else "."  # macOS leaves a ._ file beside each one that it copies
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if hidden or not name.startswith(".")]
        for name in names:
            if name.lower().endswith(suffixes) and not name.startswith(skipped):
                yield Path(parent, name)


class Pattern:
    """Text, `{fields}` and `*`, laid over the end of a path. Raises `ValueError` if it is ill-formed."""

    def __init__(self, written: str) -> None:
        self.written = unicodedata.normalize("NFC", written.replace("\\", "/")).removeprefix("./")
        pieces = _PART.split(self.written)
        texts, self._parts = pieces[::2], [Table.fold(part.strip("{}")) for part in pieces[1::2]]
        self.fields = [part for part in self._parts if part != "*"]
        if not self.fields or "" in self.fields or re.search("[{}]", "".join(texts)):
            raise ValueError("should have names in braces, as in '{subject}_{task}.wav'")
        if len(set(self.fields)) < len(self.fields):
            raise ValueError("has a name twice. Write * for one of them")
        if len(self._parts) > MAX_PARTS:
            raise ValueError(f"has more than the limit of {MAX_PARTS} names and stars")
        self._has_ending = bool(re.search(r"\.(\*|[A-Za-z0-9]{2,4})$", self.written))
        self._start = re.compile(re.escape(texts[0]), re.IGNORECASE)
        self._after = []
        for index, text in enumerate(texts[1:], 1):
            last, beside_star = index == len(self._parts), "*" in self._parts[index - 1 : index + 1]
            touching = _DIGITS_MEET_LETTERS + (r"|(?=[\W_])|(?<=[\W_])|\A|\Z" if beside_star else "")
            after = re.escape(text) + r"\Z" if last else re.escape(text) or touching
            self._after.append(re.compile(f"(?=({after}))", re.IGNORECASE))

    def without_folders(self) -> str:
        """The pattern without the fixed folders that it starts with."""
        return re.sub(r"^([^{}*/]*/)+", "", self.written)

    def read(self, file: Path, known: Collection[str] = ()) -> dict[str, str] | None:
        """The fields of a file, or None if it does not fit. `known` are the identities of the subjects.

        Where a name can be cut in several ways, the subject is a known one or else has the fewest separators,
        and the other fields end as early as they can.
        """
        tail = (*file.parts[:-1], file.name if self._has_ending else file.stem)[
            -1 - self.written.count("/") :
        ]
        name = unicodedata.normalize("NFC", "/".join(tail))
        start = self._start.match(name)
        ways: dict[str, dict[str, str]] = {}
        for fields in self._ways(name, start.end(), 0) if start else ():
            ways.setdefault(fields.get("subject", ""), fields)
        if len(ways) <= 1:
            return next(iter(ways.values()), None)
        separators = {subject: len(re.findall(r"[\W_]", subject)) for subject in ways}
        likely = [subject for subject in ways if identity(subject) in known] or [
            subject for subject in ways if separators[subject] == min(separators.values())
        ]
        if len(likely) > 1:
            raise InputError(
                f"{name}: by the pattern '{self.written}' its subject could be '{likely[0]}' or"
                f" '{likely[1]}'. Spell out more of the name in `dataset.pattern`."
            )
        return ways[likely[0]]

    def read_any(self, files: Iterable[Path], known: Collection[str] = ()) -> dict[str, str] | None:
        """The fields of the first file that fits."""
        return next(filter(None, (self.read(file, known) for file in files)), None)

    def _ways(self, name: str, at: int, index: int) -> Iterator[dict[str, str]]:
        if index == len(self._parts):
            yield {}
            return
        part = self._parts[index]
        for found in self._after[index].finditer(name, at):
            value = name[at : found.start()].strip()
            if "/" in value:
                return
            if value or part == "*":
                for rest in self._ways(name, found.end(1), index + 1):
                    yield rest if part == "*" else {part: value, **rest}


def checked(written: str | None) -> str | None:
    """For an option that holds a pattern."""
    if written is not None:
        Pattern(written)
    return written


def example_for(file: PurePosixPath) -> str:
    """A pattern that might suit a path below its class's folder, with what it would read."""
    if inner := len(file.parts) - 1:  # the outermost folder, since visits taken for people would leak
        return f"'{{subject}}{'/*' * inner}' takes '{file.parts[0]}' for the subject of {file}"
    found = re.search(r"[^\W_]*\d[^\W_]*", file.stem) or re.search(r"[^\W_]+|.+", file.stem)
    assert found
    before, after = file.stem[: found.start()], file.stem[found.end() :]
    pattern = f"{before}{{subject}}{after[:1]}{'*' if after[1:] else ''}{file.suffix}"
    return f"'{pattern}' takes '{found[0]}' for the subject of {file}"
