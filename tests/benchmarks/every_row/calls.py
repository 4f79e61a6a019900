"""Time each argument, a Python expression, in turn. The seconds go to `seconds.json`."""

import json
import sys
import time
from pathlib import Path

import phonia

if __name__ == "__main__":
    seconds = []
    for call in sys.argv[1:]:
        started = time.perf_counter()
        eval(call, {"phonia": phonia})
        seconds.append(time.perf_counter() - started)
    Path("seconds.json").write_text(json.dumps(seconds))
