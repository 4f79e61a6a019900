"""Install a peer, and measure a whole process."""

import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

# Both sides choose their own threads and allocator, and keep their compiled modules.
UNSET = ("OMP_", "MKL_", "OPENBLAS_", "MALLOC_", "GLIBC_TUNABLES", "PYTHONDONTWRITEBYTECODE")
ON_THE_CPU_AND_OFFLINE = {
    "CUDA_VISIBLE_DEVICES": "",
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
}
SECONDS_BETWEEN_LOOKS = 1  # reading a large process's memory map takes some milliseconds
SECONDS_BETWEEN_GLANCES = 0.05  # at its status, which takes some microseconds


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak_bytes: int
    output: str
    rate: float | None = None
    """Recordings a second, where that is what is compared."""
    peak_unmapped_bytes: int = 0
    """The most that all its processes were seen to hold together, without what is mapped from files."""


@dataclass(frozen=True)
class Line:
    work: str
    peer: Measured
    ours: Measured
    notes: str = ""


def installed(requirements, environments):
    """The Python of an environment that is named after the first requirement."""
    folder = environments / requirements[0].partition("=")[0]
    python, receipt = folder / "bin" / "python", folder / "installed.txt"
    if not receipt.exists() or receipt.read_text() != " ".join(requirements):
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([python, "-I", "-m", "pip", "install", "--quiet", *requirements], check=True)
        receipt.write_text(" ".join(requirements))
    return python


def environment(**variables):
    kept = {name: value for name, value in os.environ.items() if not name.startswith(UNSET)}
    return kept | ON_THE_CPU_AND_OFFLINE | variables


def unmapped_bytes(process):
    with suppress(OSError):
        if found := re.search(r"RssAnon:\s*(\d+) kB", Path(f"/proc/{process.pid}/status").read_text()):
            return int(found[1]) * 1024
    return 0


def measured(title, command, folder, **variables):
    """Run a command in a folder.

    Its memory is the larger of its largest process's peak, and the most that all its processes were seen to
    hold together, with shared pages counted once.
    """
    sizes, unmapped, children, ended = [], [0], [], threading.Event()

    def watch(parent):
        while not ended.wait(SECONDS_BETWEEN_LOOKS):
            with suppress(psutil.Error):
                children[:] = parent.children(recursive=True)
                if children:
                    sizes.append(sum(each.memory_full_info().pss for each in [parent, *children]))

    def glance(parent):
        while not ended.wait(SECONDS_BETWEEN_GLANCES):
            unmapped.append(sum(map(unmapped_bytes, [parent, *children])))

    with tempfile.TemporaryFile("w+", errors="replace") as log:
        started = time.perf_counter()
        process = psutil.Popen(command, cwd=folder, env=environment(**variables), stdout=log, stderr=log)
        for watcher in (watch, glance):
            threading.Thread(target=watcher, args=[process], daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        ended.set()
        log.seek(0)
        output = log.read()
    if status:
        sys.exit(f"{output[-4000:]}\nFailed: {title}")
    print(f"{seconds:7.2f} s  {title}", flush=True)
    peak = max([usage.ru_maxrss * 1024, *sizes, *unmapped])
    return Measured(seconds, peak, output, peak_unmapped_bytes=max(unmapped))


def phonia(title, arguments, folder, cache):
    """`cache` names a folder in `folder`."""
    command = [sys.executable, "-m", "phonia", *arguments]
    return measured(f"phonia: {title}", command, folder, PHONIA_CACHE=str(folder / cache))


def items_a_second(history):
    """In a run's epochs after the first."""
    timed = history[history["epoch"] > history["epoch"].min()]
    return timed["items"].sum() / timed["seconds"].sum()


def median(trials):
    ordered = sorted(trials, key=lambda trial: trial.seconds)
    return ordered[len(ordered) // 2]


def spread(items, count):
    """At most `count` of them, from the whole list."""
    count = min(count or len(items), len(items))
    return [items[place * len(items) // count] for place in range(count)]
