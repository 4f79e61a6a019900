"""The executor that a command's `--jobs` and `--scheduler` ask for."""

import os
from collections.abc import Iterable
from pathlib import Path

from phonia.errors import InputError
from phonia.execution.executor import Executor
from phonia.execution.local import Local
from phonia.folders import cache_folder


def executor_for(
    jobs: int | None = None, scheduler: str | None = None, needs: Iterable[str | os.PathLike[str]] = ()
) -> Executor:
    """This machine, with at most `jobs` at once, or the Dask cluster at an address. Use it in a `with`.

    A cluster's workers must see the cache, the working folder and the paths in `needs`.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"--jobs must be at least 1, and is {jobs}.")
    if scheduler is None:
        return Local(jobs)
    if jobs is not None:
        raise InputError("Give --jobs or --scheduler, not both. A cluster runs a job on each of its workers.")
    try:
        from phonia.execution.cluster import Cluster
    except ModuleNotFoundError as error:
        raise InputError("--scheduler needs Dask. Install it with: pip install 'phonia[cluster]'") from error
    return Cluster(scheduler, cache_folder().resolve(), [Path(path).resolve() for path in needs])
