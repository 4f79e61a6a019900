"""The sample data that an author gives the checks of a dataset or a modality."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from phonia import Case, Dataset, gather_cases
from phonia.cases.vetting import vetted
from phonia.testing.comparing import require

Data = str | os.PathLike[str] | Callable[[Path], object]


@dataclass(frozen=True)
class Sample:
    """What `checks` was given beside a component."""

    case: Case | None = None
    data: Data | None = None
    readers: Sequence[Dataset] = ()
    """The datasets among the components, which need not be installed."""

    @contextmanager
    def path(self) -> Iterator[Path]:
        """Where the data is, once it is written."""
        assert self.data is not None
        if not callable(self.data):
            require(Path(self.data).exists(), f"`data` is {self.data}, which is not there")
            yield Path(self.data).absolute()
            return
        with TemporaryDirectory() as folder:
            self.data(Path(folder))
            yield Path(folder)

    def cases(self, path: Path) -> list[Case]:
        """Those of the data at `path`."""
        for reader in self.readers:
            if reader.recognises(path):
                return vetted(reader.cases(path), reader.name)
        return gather_cases(path)
