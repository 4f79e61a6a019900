import os
import re
import select
import socket
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from subprocess import PIPE, STDOUT

import httpx
import numpy as np
import psutil
import pytest
import soundfile

from cohorts import write_tone
from phonia_plugins.serving import explanations, limits, server

TOKEN = "a-token-of-enough-length"
FORM = {"Content-Type": "multipart/form-data; boundary=B"}
OPENING = b'--B\r\nContent-Disposition: form-data; name="audio"; filename="a.wav"\r\n\r\n'


def predict(client, file, path="/predict", **headers):
    return client.post(path, files={"audio": (file.name, file.read_bytes())}, headers=headers)


@contextmanager
def unfinished(client, size=10**7, start=b""):
    """A request whose body never ends."""
    connection = HTTPConnection(client.base_url.host, client.base_url.port, timeout=30)
    connection.request("POST", "/predict", start, FORM | {"Content-Length": str(size)})
    try:
        yield connection
    finally:
        connection.close()


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:80", "Origin": "http://localhost:80"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "127.0.0.1.other.example:8000", "Origin": "http://127.0.0.1.other.example:8000"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_only_this_machine_and_its_own_page_are_answered(client, tone, headers, status):
    response = predict(client, tone, **headers)
    assert response.status_code == status
    assert response.headers["Cache-Control"] == "no-store"
    assert response.headers["Content-Security-Policy"].startswith("default-src 'none'")


def test_a_token_guards_all_but_the_empty_page_and_comes_before_the_body(serve, model, tone):
    client = serve(model, TOKEN)
    for wrong in ("", "Bearer", f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}x", f"Basic {TOKEN}", b"Bearer \xe9"):
        assert predict(client, tone, Authorization=wrong).status_code == 401
    assert [client.get(path).status_code for path in ("/", "/model", "/openapi.json")] == [200, 401, 401]
    with unfinished(client) as connection:
        assert connection.getresponse().status == 401
    right = {"Authorization": f"Bearer {TOKEN}", "Host": "clinic.example"}
    assert predict(client, tone, **right).json()["predicted"]
    assert client.get("/openapi.json", headers=right).json()["security"] == [{"token": []}]


def test_a_large_upload_is_refused_with_or_without_its_length(client, monkeypatch):
    with unfinished(client, 50_000_001) as connection:
        assert connection.getresponse().status == 413
    monkeypatch.setattr(limits, "MOST_MB", 1)
    response = client.post("/predict", content=iter([OPENING, *[bytes(100_000)] * 11]), headers=FORM)
    assert "content-length" not in response.request.headers
    assert (response.status_code, "limit of 1 MB" in response.text) == (413, True)


@pytest.mark.parametrize(("seconds", "level", "status"), [(120, 1, 200), (120.5, 1, 413), (1500, 0, 413)])
def test_a_long_recording_is_refused_however_small_its_file(client, tmp_path, seconds, level, status):
    samples = np.sin(np.arange(int(seconds * 2000))) / 2
    samples[2000:] *= level
    soundfile.write(tmp_path / "long.flac", samples, 2000)
    assert predict(client, tmp_path / "long.flac").status_code == status


def test_a_broken_form_is_refused(client, tone):
    assert client.post("/predict", json={"audio": "a.wav"}).status_code == 415
    for body in (b"nonsense", OPENING + tone.read_bytes()):
        assert client.post("/predict", content=body, headers=FORM).status_code == 400
    assert client.post("/predict", files=[(f"f{n}", (None, "1")) for n in range(99)]).status_code == 400


def test_too_many_requests_are_refused_at_once_and_a_stalled_one_loses_its_place(client, tone, monkeypatch):
    with ExitStack() as stack:
        stalled = [stack.enter_context(unfinished(client)).sock for _ in range(limits.MOST_REQUESTS + 1)]
        (refused,), _, _ = select.select(stalled, [], [], 20)
        assert refused.recv(12) == b"HTTP/1.1 503"
    eventually(lambda: predict(client, tone).status_code == 200)
    monkeypatch.setattr(limits, "SENDING_SECONDS", 0.05)
    with unfinished(client) as connection:
        assert connection.getresponse().status == 408


def test_twenty_clients_each_get_their_own_answer(client, tmp_path):
    files = [write_tone(tmp_path / f"{n}.wav", 400 + 45 * n, seed=n) for n in range(20)]
    alone = [predict(client, file).json() for file in files]
    assert len({str(each) for each in alone}) == 20
    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(lambda file: predict(client, file).json(), files * 2)) == alone * 2


def test_a_prediction_does_not_wait_for_an_explanation(client, tone, monkeypatch):
    started, release = threading.Event(), threading.Event()
    monkeypatch.setattr(explanations.Explanation, "draw", lambda *_: None)
    monkeypatch.setattr(explanations.Explanation, "show", lambda *_: (started.set(), release.wait(20)))
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(predict, client, tone, "/explain")
        assert started.wait(20)
        assert predict(client, tone).status_code == 200
        assert not slow.done()
        release.set()


def test_no_upload_is_kept_or_logged(client, model, tone, tmp_path, monkeypatch, caplog, capfd):
    large = write_tone(tmp_path / "Jane Doe.wav", 400, 70)  # too large to stay in memory
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    monkeypatch.setenv("PHONIA_CACHE", str(temporary / "cache"))

    def held():
        """Files without a name too."""
        own = Path("/proc/self/fd")
        opened = map(os.path.realpath, own.iterdir()) if own.exists() else ()
        names = [*opened, *(file.path for file in psutil.Process().open_files())]
        return [*temporary.iterdir(), *(name for name in names if name.startswith(str(temporary)))]

    assert predict(client, large).status_code == predict(client, tone, "/explain").status_code == 200
    assert client.post("/predict", files={"audio": large.read_bytes(), "x": b""}).status_code == 422
    with unfinished(client, start=OPENING + large.read_bytes()):
        eventually(held)
    eventually(lambda: not held())
    monkeypatch.setattr(model, "predict_case", lambda case: int(case.record["smoker"]))
    failed = client.post("/predict", files={"audio": large.read_bytes(), "smoker": (None, "Jane Doe")})
    assert (failed.status_code, held()) == (500, [])
    assert "ValueError" in caplog.text
    own_log = [record.getMessage() for record in caplog.records if record.name != "httpx"]
    assert "Jane" not in "".join([failed.text, *own_log, *capfd.readouterr()])


def test_a_header_or_playlist_cannot_reach_another_file(client, tone, tmp_path):
    (tmp_path / "private.dat").write_bytes(tone.read_bytes()[44:])
    names = (tmp_path / "private.dat", "../1/upload.wav", "upload.wav", "upload.hea")
    texts = [("a.hea", f"upload 1 8000\n{name} 16 200 16 0 0 0 0 voice\n" + "#" * 999) for name in names]
    texts += [
        ("a.m3u8", f"#EXTM3U\n#EXTINF:1,\n{tone}\n"),
        ("a.mp4", f"ffconcat version 1.0\nfile '{tone}'\n"),
    ]
    for name, text in texts:
        given = client.post("/predict", files={"audio": (name, text), "egg": tone.read_bytes()}).json()
        assert "refers to other files" in given.get("detail", "") or given["reason"].startswith("voice: ")


def test_another_host_needs_a_good_token_before_anything_listens(cli, clinic, monkeypatch):
    monkeypatch.setattr(server, "listening", None)
    monkeypatch.delenv("PHONIA_TOKEN", raising=False)
    for host in ("0.0.0.0", "", "::"):
        refused = cli("serve", clinic / "run", "--host", host)
        assert (refused.status, refused.err.count("\n"), "PHONIA_TOKEN must" in refused.err) == (2, 1, True)
    monkeypatch.setenv("PHONIA_TOKEN", "hunter2")
    refused = cli("serve", clinic / "run")
    assert (refused.status, "at least 16" in refused.err, "hunter2" in refused.err) == (2, True, False)


@pytest.mark.skipif(sys.platform == "win32", reason="it ends a process outright")
def test_the_command_says_where_it_serves_logs_nothing_and_ends_cleanly(clinic, tone):
    command = [sys.executable, "-m", "phonia", "serve", clinic / "run", "--port", "0"]
    environment = os.environ | {"PHONIA_TOKEN": TOKEN}
    with subprocess.Popen(command, stdout=PIPE, stderr=STDOUT, text=True, env=environment) as process:
        try:
            address = re.search(r"http://127.0.0.1:\d+", process.stdout.readline())[0]
            with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
                assert predict(client, tone, Authorization=f"Bearer {TOKEN}").json()["predicted"]
                assert predict(client, tone, f"/predict?token={TOKEN}").status_code == 401
        finally:
            process.terminate()
        assert (
            process.stdout.read() == "It asks for the token. It encrypts nothing: put TLS in front of it.\n"
        )
    assert process.returncode == 0


def test_a_port_in_use_gets_one_message(cli, clinic):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = cli("serve", clinic / "run", "--port", port := taken.getsockname()[1])
    assert (refused.status, refused.err.count("\n")) == (2, 1)
    assert refused.err.startswith(f"Error: Cannot listen on 127.0.0.1, port {port}: ")


@pytest.mark.parametrize("package", ["fastapi", "uvicorn", "python_multipart"])
def test_without_the_extra_there_is_one_message(cli, monkeypatch, package):
    monkeypatch.setitem(sys.modules, package, None)
    monkeypatch.delitem(sys.modules, "phonia_plugins.serving.app")
    refused = cli("serve", "model", "--port", 0)
    assert (refused.status, refused.err.count("\n"), "phonia[serve]" in refused.err) == (2, 1, True)
