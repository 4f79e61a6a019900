"""How fast `phonia serve` answers a 3 s recording, and whether 20 clients at once cost errors or memory.

python tests/benchmarks/serving.py MODEL [ROUNDS]

The recordings are synthetic. The targets, with a model of `sprsound-fcn`, are 100 ms, no error and no growth.
"""

import io
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np
import psutil
import soundfile

from phonia_plugins.synthetic import Voice, synthesise

RATE, CLIENTS, EACH, TIMED = 44_100, 20, 15, 100
VOICE = synthesise(Voice(), 10, RATE, np.random.default_rng(0)).audio


def recording(seconds):
    file = io.BytesIO()
    soundfile.write(file, VOICE[: round(seconds * RATE)], RATE, format="WAV")
    return file.getvalue()


def milliseconds(client, content, path="/predict"):
    """Raises for anything but a prediction."""
    started = time.perf_counter()
    answer = client.post(path, files={"audio": ("voice.wav", content)}).raise_for_status().json()
    assert answer["predicted"] is not None, answer
    return 1000 * (time.perf_counter() - started)


def summary(times):
    return "median {:.0f} ms, 95th percentile {:.0f}, slowest {:.0f}".format(
        *np.percentile(times, [50, 95, 100])
    )


def alone(client, process):
    content = recording(3)
    print(f"The first 3 s recording: {milliseconds(client, content):.0f} ms")
    before = sum(process.cpu_times()[:2])
    times = [milliseconds(client, content) for _ in range(TIMED)]
    cpu = 1000 * (sum(process.cpu_times()[:2]) - before) / TIMED
    print(f"The next {TIMED}: {summary(times)}; {cpu:.0f} ms of the server's CPU each")


def crowded(client, process, rounds):
    """Lengths differ, since libraries keep something for each shape that they meet."""

    def visit(seed):
        lengths = np.random.default_rng(seed).uniform(1, 10, EACH)
        return [milliseconds(client, recording(seconds)) for seconds in lengths]

    print(f"{CLIENTS} clients at once, each with {EACH} recordings of 1 to 10 s a round:")
    with ThreadPoolExecutor(CLIENTS) as pool:
        for number in range(rounds):
            started = time.perf_counter()
            times = np.concatenate(list(pool.map(visit, range(number * CLIENTS, (number + 1) * CLIENTS))))
            rate, memory = len(times) / (time.perf_counter() - started), process.memory_info().rss / 1e6
            print(f"  round {number + 1}: no error, {rate:.0f} a second, {summary(times)}; {memory:.0f} MB")


def beside_explanations(client):
    content, times = recording(3), []
    cold, warm = (milliseconds(client, content, "/explain") for _ in range(2))
    print(f"An explanation: {cold:.0f} ms at first, then {warm:.0f} ms")
    with ThreadPoolExecutor(1) as pool:
        explained = [pool.submit(milliseconds, client, content, "/explain") for _ in range(5)]
        while not explained[-1].done():
            times.append(milliseconds(client, content))
    print(f"A 3 s recording while others are explained: {summary(times)}")


def main(model, rounds=12):
    started, command = time.perf_counter(), [sys.executable, "-m", "phonia", "serve", model, "--port", "0"]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"http://\S+", process.stdout.readline())[0]
            with httpx.Client(base_url=address, trust_env=False, timeout=120) as client:
                client.get("/")
                print(f"Ready after {time.perf_counter() - started:.1f} s")
                alone(client, process)
                crowded(client, process, int(rounds))
                beside_explanations(client)
        finally:
            process.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
