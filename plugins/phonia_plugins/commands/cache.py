"""`phonia cache`."""

from typing import Annotated

import typer

from phonia import Grid, cache_contents, clear_cache
from phonia_plugins.commands.terminal import say, show


def cache(
    clear: Annotated[
        bool, typer.Option("--clear", help="Remove all that no running experiment uses.")
    ] = False,
) -> None:
    """Show the cache's place, size and bound, or clear it."""
    from huggingface_hub.constants import HF_HUB_CACHE
    from rich.filesize import decimal

    contents = cache_contents()
    say(f"Cache: {contents.folder} (PHONIA_CACHE moves it)\n")
    if clear:
        say(f"Removed {decimal(clear_cache())}.")
        contents = cache_contents()
    else:
        rows = [(kind, count, decimal(contents.sizes[kind])) for kind, count in contents.counts.items()]
        show(Grid(("Kind", "Entries", "Size"), rows))
        say()
    size = sum(contents.sizes.values())
    if contents.in_use:
        say(f"{'Kept' if clear else 'In use'}: {decimal(contents.in_use)}, for a running experiment.")
    if clear and size > contents.in_use:
        say(f"Not removed: {decimal(size - contents.in_use)}, which is open, read-only or was just in use.")
    say(f"It holds {decimal(size)}. Its bound is {contents.bound / 1e9:g} GB (PHONIA_CACHE_GB sets it).")
    say(f"Downloaded models are in the Hugging Face cache, which is not counted or cleared: {HF_HUB_CACHE}")
