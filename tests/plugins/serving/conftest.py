import threading
import time
from contextlib import ExitStack, contextmanager

import httpx
import pytest

import phonia
from cohorts import tiny, tone_rows, write_rows
from phonia_plugins.serving.app import app_for
from phonia_plugins.serving.server import listening, server_of
from report.conftest import browser  # noqa: F401

ILL, FIELD, CATEGORY = "<img src=x.png onerror=alert(1)>", "<b>work", "<i>sings"


@contextmanager
def serving(model, token=None):
    """A client of a real server, which runs in a thread."""
    server, listener = server_of(app_for(model, "<u>trial", token)), listening("127.0.0.1", 0)
    address = f"http://127.0.0.1:{listener.getsockname()[1]}"
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    while thread.is_alive() and not server.started:
        time.sleep(0.01)
    try:
        with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
            yield client
    finally:
        server.should_exit = True
        thread.join()


@pytest.fixture(scope="package")
def clinic(tmp_path_factory):
    """A model of a voice, its EGG and a record, with markup in a class, a field and a category."""
    folder = tmp_path_factory.mktemp("clinic")
    rows = [
        row
        | {"label": ILL if row["label"] == "ill" else "healthy", "egg": row["audio"], "age": 30 + n}
        | {
            "sex": "fm"[n // 4 % 2],
            "smoker": "yes" if n % 3 else "no",
            FIELD: (CATEGORY, "talks")[n // 2 % 2],
        }
        for n, row in enumerate(tone_rows(folder, subjects=30, visits=1))
    ]
    spec = tiny(healthy="healthy")
    spec["training"]["epochs"] = 15
    voice, record = spec["branches"]["voice"], {"use": "record", "fields": ["age", "sex", "smoker", FIELD]}
    spec["branches"] |= {
        "glottis": voice | {"input": {"use": "egg", "rate": 8000}, "dropout": 0.5},
        "record": {"input": record, "encoder": {"use": "mlp", "hidden": [4]}, "dropout": 0.5},
    }
    phonia.run(spec, write_rows(folder / "clinic.csv", rows), out=folder / "run")
    return folder


@pytest.fixture(scope="package")
def model(clinic):
    return phonia.load(clinic / "run")


@pytest.fixture(scope="package")
def client(model):
    with serving(model) as client:
        yield client


@pytest.fixture
def serve():
    """Start another server, for one test."""
    with ExitStack() as stack:
        yield lambda *arguments: stack.enter_context(serving(*arguments))


@pytest.fixture(scope="package")
def tone(clinic):
    """A recording of the class that is not healthy."""
    return clinic / "wav" / "patient01-0.wav"
