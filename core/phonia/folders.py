"""Where phonia keeps what is no run's own."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """The folder that `PHONIA_CACHE` names, or else the user's cache folder. It may not be there yet."""
    return Path(os.environ.get("PHONIA_CACHE") or user_cache_path("phonia", False)).expanduser()
