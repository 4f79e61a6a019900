import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from filelock import FileLock

from corpus_trees import packed, split_in_three
from phonia import InputError, cache_contents, clear_cache, note_added, note_used, using_cache
from phonia.features import inventory, upkeep
from phonia.features.cache import Cache
from phonia.features.inventory import BLOCK
from phonia.features.keys import digest
from phonia_plugins.datasets.archives import unpacked

USER = """
import pathlib, sys, phonia
with phonia.using_cache():
    for name in sys.argv[1:]:
        phonia.note_used(phonia.cache_folder(), pathlib.Path(name))
    print(flush=True)
    sys.stdin.read()
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A cache with room for ten entries."""
    monkeypatch.setenv("PHONIA_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PHONIA_CACHE_GB", str(10 * BLOCK / 1e9))
    return tmp_path / "cache"


@pytest.fixture
def scans(monkeypatch):
    calls = []
    monkeypatch.setattr(upkeep, "scan", lambda folder: calls.append(folder) or inventory.scan(folder))
    return calls


def aged(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)
    return path


def write(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"x")
    return aged(path, 1e6)


def put(name, age=0):
    cache = Cache()
    cache.put(digest(name), np.zeros(10, np.float32), {})
    path = cache.path(digest(name))
    return aged(path, age) if age else path


def old(count):
    """Entries, the least recently used first."""
    return [put(("old", number), age=1000 - number) for number in range(count)]


def there(paths):
    return [path for path in paths if path.exists()]


def visit():
    with using_cache():
        pass


@contextmanager
def another_process(*reads):
    command = [sys.executable, "-c", USER, *reads]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        yield process


def test_the_least_recently_used_go(folder, caplog):
    entries = old(12)
    with using_cache():
        note_used(folder, entries[0])
    assert there(entries) == [entries[0], *entries[4:]]
    assert not caplog.messages


def test_small_calls_scan_only_when_the_tally_passes_the_bound(scans, monkeypatch):
    entries = old(7)
    for number in range(4):
        with using_cache():
            entries += [put(number)] if number else []
    assert (len(scans), there(entries)) == (1, entries)
    with using_cache():
        entries.append(put("one too many"))
    assert (len(scans), there(entries)) == (2, entries[2:])
    monkeypatch.setenv("PHONIA_CACHE_GB", str(5 * BLOCK / 1e9))
    visit()
    assert len(there(entries)) <= 5


def test_a_run_that_just_fits_keeps_all_its_features(caplog):
    before = old(3)
    with using_cache():
        own = [put(number) for number in range(10)]
    assert (there(before), there(own), caplog.messages) == ([], own, [])


def test_a_run_over_the_bound_keeps_its_features_to_the_end_and_warns_once(caplog):
    with using_cache():
        with using_cache():
            own = [put(number) for number in range(15)]
        assert there(own) == own
    assert len(there(own)) == 9
    (warning,) = caplog.messages
    assert "computed again next time, unless you raise PHONIA_CACHE_GB" in warning


def test_another_process_keeps_what_it_uses_until_it_leaves(scans, cli):
    entries = old(15)
    with another_process(*entries[:12]):
        for _ in range(3):
            visit()
        assert (there(entries), len(scans)) == (entries[:12], 1)  # a second scan could remove nothing
        put("unused", age=500)
        said = cli("cache", "--clear").out
        assert "Removed 4.1 kB" in said
        assert "Kept: 49.2 kB, for a running experiment" in said
        assert there(entries) == entries[:12]
    assert len(there(entries)) == 9


def test_a_killed_process_keeps_nothing_and_is_cleaned_up_after(folder):
    entries = old(3)
    visit()
    with another_process(*entries) as process:
        partials = [folder / "ab" / f"{'0' * 32}.partial", folder / "unpacked" / f"{'0' * 24}.partial"]
        write(partials[0]).touch()
        write(partials[1] / "files" / "a.wav")
        assert clear_cache() == 0
        process.kill()
    assert len(list(folder.rglob("*.lease"))) == 1
    visit()
    assert not [*folder.rglob("*.lease"), *folder.rglob("*.partial")]
    assert there(entries) == entries
    assert clear_cache() == 3 * BLOCK


def test_coarse_dates_are_allowed_for():
    with using_cache():
        entry = put("rounded down", age=1.5)
        assert (clear_cache(), entry.exists()) == (0, True)


def test_an_entry_used_after_the_scan_stays(folder, monkeypatch):
    entries = old(2)
    found = inventory.scan(folder)
    monkeypatch.setattr(upkeep, "scan", lambda _: found)
    with using_cache():
        note_used(folder, entries[0])
        clear_cache()
    assert there(entries) == entries[:1]


@pytest.mark.parametrize("begins", ["before the removal", "during it"])
def test_a_reader_never_finds_an_entry_that_is_about_to_go(folder, monkeypatch, begins):
    (entry,) = old(1)
    ready, judged, real = threading.Event(), threading.Event(), inventory.status_now

    def dawdle(path):
        status = real(path)
        judged.set()
        time.sleep(0.2)
        return status

    def read():
        if begins == "during it":
            ready.set()
            judged.wait(10)
        with using_cache():
            ready.set()
            judged.wait(10)
            note_used(folder, entry)
            return entry.exists()

    monkeypatch.setattr(inventory, "status_now", dawdle)
    with ThreadPoolExecutor(1) as pool:
        found = pool.submit(read)
        ready.wait(10)
        clear_cache()
        assert (found.result(), entry.exists()) == (False, False)


def test_threads_keep_their_entries_while_others_trim_and_clear(folder, monkeypatch):
    monkeypatch.setattr("phonia.features.leases.COARSEST_STAMP_NS", 0)

    def work(number):
        with using_cache():
            own = [put((number, each)) for each in range(4)]
            clear_cache()
            return there(own) == own

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(24)))
    assert not list(folder.rglob("*.lease"))


def test_ctrl_c_does_not_wait_for_a_trim(folder, scans):
    with pytest.raises(KeyboardInterrupt), using_cache():
        raise KeyboardInterrupt
    assert not [*scans, *folder.rglob("*.lease")]


def test_archives_count_whole_and_their_reuse_is_use(folder, tmp_path):
    def unpack(name):
        archive = packed({f"{name}{number}.wav": b"x" for number in range(3)})
        return unpacked([split_in_three(archive, tmp_path / name)])[0]

    with using_cache():
        first, second = unpack("a"), unpack("b")
    assert cache_contents().sizes["unpacked archives"] == 8 * BLOCK
    aged(first.parent / "sizes.json", 200)
    aged(second.parent / "sizes.json", 100)
    with using_cache():
        unpack("a")
        third = unpack("c")
    assert there([first.parent, second.parent, third.parent]) == [first.parent, third.parent]
    assert [len(list(files.iterdir())) for files in (first, third)] == [3, 3]
    assert not list(folder.rglob("*.partial"))


def test_an_archive_that_is_being_unpacked_stays(folder):
    file = write(folder / "unpacked" / f"{'0' * 24}.partial" / "files" / "a.wav")
    with FileLock(folder / "unpacked" / f"{'0' * 24}.lock"):
        assert (clear_cache(), file.exists()) == (0, True)


def test_a_users_own_files_are_never_counted_or_removed(folder):
    names = ["notes.txt", "01/model.safetensors", "01/talk.partial", f"01/{'0' * 38}.safetensors/a.wav"]
    names += [f"unpacked/{'0' * 24}/a.wav", "unpacked/corpus/sizes.json", "pretrained/config.json"]
    theirs = [write(folder / name) for name in (*names, f"models/{'0' * 38}.safetensors")]
    old(12)
    write(folder / "pretrained" / f"{'0' * 64}.json")
    assert list(cache_contents().counts.values()) == [12, 0, 1, 0]
    visit()
    assert (clear_cache(), there(theirs)) == (9 * BLOCK, theirs)


def test_a_folder_that_is_absent_or_cannot_be_written(folder, cli):
    assert cli("cache", "--clear").status == 0
    assert not folder.exists()
    folder.touch()
    with using_cache():
        note_added(folder, 1)
        note_used(folder, folder / "absent")
    folder.unlink()
    visit()
    assert sys.platform == "win32" or folder.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("bound", ["20GB", "0", "-1", "nan", "inf", "1e308"])
def test_a_bad_bound(monkeypatch, cli, bound):
    entries = old(1)
    monkeypatch.setenv("PHONIA_CACHE_GB", bound)
    with pytest.raises(InputError, match=f"PHONIA_CACHE_GB must be a number .* not '{bound}'"):
        visit()
    assert (cli("cache", "--clear").status, there(entries)) == (2, entries)


def test_the_command_shows_the_cache_without_torch(folder, tmp_path, monkeypatch):
    old(3)
    monkeypatch.delenv("PHONIA_CACHE_GB")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    command = [sys.executable, "-X", "importtime", "-m", "phonia", "cache"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "torch" not in {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    for expected in (str(folder), "features 3 12.3 kB", "bound is 20 GB", str(tmp_path / "hub")):
        assert expected in " ".join(done.stdout.split())
