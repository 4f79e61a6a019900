"""`model` in a sweep's folder: a copy, which takes the place of nothing but an earlier copy."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from phonia_plugins.sweeping.trials import MODEL

_NEW, _OLD = ".model.new", ".model.old"


def fingerprint(model: Path) -> str:
    """Of every file's name and content, so that a folder that someone has changed is no longer ours."""
    digest = hashlib.sha256()
    for path in sorted(model.rglob("*"), key=Path.as_posix):
        digest.update(path.relative_to(model).as_posix().encode(errors="backslashreplace") + b"\0")
        if path.is_file():
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


@contextmanager
def replacing(out: Path, source: Path | None, remark: str) -> Iterator[str | None]:
    """Copy a model beside `model`, give its fingerprint, and swap the two if the block ends well.

    Without a source, `model` is removed. The remark goes at the end of the model's card.
    """
    new, model = out / _NEW, out / MODEL
    try:
        if source:
            shutil.copytree(source, new)
            if (card := new / "README.md").is_file():
                card.write_bytes(card.read_bytes() + f"\n## Choice\n\n{remark}\n".encode())
        yield fingerprint(new) if source else None
        if model.exists():
            model.rename(out / _OLD)
        if source:
            new.rename(model)
    finally:
        tidy(out)


def tidy(out: Path) -> None:
    """Clear up after a swap. One that stopped between its two renames is finished."""
    new, old, model = out / _NEW, out / _OLD, out / MODEL
    if old.exists() and new.exists() and not model.exists():
        new.rename(model)
    for left in (old, new):
        if left.exists():
            shutil.rmtree(left)
