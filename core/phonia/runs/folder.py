"""A run's folder. Work goes on in `unfinished/`, and moves out only when all of it is there."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from phonia.errors import InputError, some, writing

LAST = "metrics.json"
"""Written last and moved last, so a folder that has it is finished."""
CONTENTS = (
    "spec.yaml",
    "folds.csv",
    "predictions.csv",
    "history.csv",
    "extras.csv",
    "events.csv",
    "report.html",
    "model",
    LAST,
)
JOBS = "finished-jobs"
"""In the workspace, the finished jobs' results, from which a run continues."""
_WORKSPACE, _LOCK = "unfinished", "phonia.lock"


def require_free(folder: Path) -> None:
    """Refuse a folder in which a run would replace anything."""
    with writing(folder):
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file. A run needs a folder.")
    workspace = folder / _WORKSPACE
    is_ours = (workspace / _LOCK).exists() or (workspace / JOBS).exists()  # a lock may leave no file
    if is_ours and any((each / LAST).exists() for each in (workspace, folder)):
        with locked(folder, workspace / _LOCK, "run"):  # killed while it was moving out
            _move_out(workspace)
        shutil.rmtree(workspace, ignore_errors=True)
    if (folder / LAST).exists():
        raise InputError(f"{folder} holds a finished run, which is never overwritten. Choose another folder.")
    taken = [name for name in CONTENTS if (folder / name).exists()]
    if workspace.exists() and not is_ours and _holds_anything(workspace):
        taken.append(_WORKSPACE)
    if taken:
        raise InputError(
            f"{folder} already holds {some(taken, 8)}, which a run writes. Choose another folder."
        )


@contextmanager
def building(folder: Path) -> Iterator[Path]:
    """A folder to write the run's files in. They move to `folder` if the block ends without an error.

    After an error, only the finished jobs stay.
    """
    workspace, existed = folder / _WORKSPACE, folder.exists()
    with writing(folder):
        workspace.mkdir(parents=True, exist_ok=True)
    ours = False
    try:
        with locked(folder, workspace / _LOCK, "run"):
            ours = True
            if (folder / LAST).exists() or (workspace / LAST).exists():
                raise InputError(f"{folder} holds a finished run, which is never overwritten.")
            _clear(workspace)  # of a killed run's files
            try:
                yield workspace
            except BaseException:
                if not (workspace / LAST).exists():
                    _clear(workspace)
                raise
            _move_out(workspace)
            shutil.rmtree(workspace / JOBS, ignore_errors=True)
    finally:
        if ours and not (workspace / LAST).exists() and not any(workspace.glob(f"{JOBS}/*.npz")):
            shutil.rmtree(workspace, ignore_errors=True)
            with suppress(OSError):
                if not existed:
                    folder.rmdir()


@contextmanager
def locked(folder: Path, lock_file: Path, worker: str) -> Iterator[None]:
    """Have a folder to oneself, or raise `InputError`. The system frees the lock of a process that is killed.

    `worker` is what the message calls whoever has it, such as "run".
    """
    lock = FileLock(lock_file, blocking=False)
    with writing(folder):
        try:
            lock.acquire()
        except Timeout:
            raise InputError(f"Another {worker} is working in {folder}. Choose another folder.") from None
    try:
        yield
    finally:
        lock.release()


def _clear(workspace: Path) -> None:
    for path in workspace.iterdir():
        if path.is_dir() and path.name != JOBS:
            shutil.rmtree(path, ignore_errors=True)
        elif path.name not in (JOBS, _LOCK):
            with suppress(OSError):
                path.unlink()


def _holds_anything(path: Path) -> bool:
    return not path.is_dir() or any(path.iterdir())


def _move_out(workspace: Path) -> None:
    for name in CONTENTS:
        if (workspace / name).exists():
            if (workspace.parent / name).exists():
                raise InputError(
                    f"{workspace.parent / name} is in the way. The finished run is in {workspace}."
                )
            (workspace / name).rename(workspace.parent / name)
