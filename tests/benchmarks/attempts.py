"""One start of a command that may be killed, and how far it has got, as its files show."""

import os
import time
from contextlib import suppress

import psutil
from side_by_side.processes import environment

from processes import alive, start, wait_until

SIGNS = {"ending": "metrics.json", "report": "model/README.md", "saving": "folds.csv"}
"""What appears in a run's workspace as each phase begins. The latest is first."""
SECONDS_TO_END = 5


class Attempt:
    """It works in `folder`, with the folders `out` and `cache`."""

    def __init__(self, arguments, folder):
        folder.mkdir(exist_ok=True)
        self.out, self.cache = folder / "out", folder / "cache"
        self.cached_before, self.started = self.cached(), time.time()
        variables = environment(PHONIA_CACHE=str(self.cache))
        self.process = start(*arguments, "--out", self.out, env=variables, start_new_session=True)

    def runs(self):
        return self.process.poll() is None

    def cached(self):
        return len(list(self.cache.glob("??/*.safetensors")))

    def cpu_seconds(self):
        return sum(self.process.cpu_times()[:2])

    def late_phase(self):
        """None until training is over. An earlier attempt's files do not count."""
        if (self.out / "metrics.json").exists():
            return "ending"
        for phase, sign in SIGNS.items():
            with suppress(OSError):  # they move
                if any(path.stat().st_mtime > self.started for path in self._in_workspaces(sign)):
                    return phase
        return None

    def kept(self):
        jobs, runs = self._in_workspaces("finished-jobs/*.npz"), list(self.out.glob("*/metrics.json"))
        runs = [path for path in runs if path.parent.name != "unfinished"]
        return f"{self.cached()} features, {len(jobs)} jobs" + (f", {len(runs)} variants" if runs else "")

    def children(self):
        """Found by their session, which even an orphan keeps."""
        found = []
        for process in psutil.process_iter():
            with suppress(OSError):
                if process.pid != self.process.pid and os.getsid(process.pid) == self.process.pid:
                    found.append(process)
        return alive(found)

    def end(self):
        """Wait for it, and require that it leaves no process. Returns its standard error."""
        self.process.wait()
        with suppress(AssertionError):
            wait_until(lambda: not self.children(), SECONDS_TO_END)
        left = self.children()
        commands = [each.cmdline() for each in left]
        for each in left:
            each.kill()
        assert not left, f"Left behind: {commands}"
        return self.process.communicate()[1]

    def _in_workspaces(self, pattern):
        return [*self.out.glob(f"unfinished/{pattern}"), *self.out.glob(f"*/unfinished/{pattern}")]
