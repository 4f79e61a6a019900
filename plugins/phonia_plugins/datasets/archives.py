"""Unpack a gzipped tar archive, which may be split into parts, into the cache."""

import gzip
import hashlib
import io
import json
import os
import shutil
import tarfile
import zlib
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path, PurePosixPath
from typing import Any

from phonia import InputError, Progress, cache_folder, note_added, note_used

MAX_EXPANSION = 20
ALWAYS_ALLOWED_BYTES = 100_000_000
MAX_MEMBERS = 20_000
_BLOCK = 1 << 16


def unpacked(archives: Sequence[Sequence[Path]]) -> list[Path]:
    """For each archive, given as its parts in order, the folder of its files. `using_cache` keeps it."""
    from filelock import FileLock

    homes = [cache_folder() / "unpacked" / _key(parts) for parts in archives]
    for home in homes:
        note_used(cache_folder(), home / "sizes.json")
    to_do = [(parts, home) for parts, home in zip(archives, homes, strict=True) if not _is_whole(home)]
    if to_do:
        with Progress("Unpacking", sum(_size(parts) for parts, _ in to_do) or 1) as progress:
            done = 0

            def advance(count: int) -> None:
                nonlocal done
                done += count
                progress.update(done)

            for parts, home in to_do:
                try:
                    cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)  # these are patient data
                    home.parent.mkdir(mode=0o700, exist_ok=True)
                    with FileLock(home.with_suffix(".lock")):
                        if not _is_whole(home):  # another process may have done it meanwhile
                            _unpack(parts, home, advance)
                except OSError as error:
                    raise InputError(
                        f"{parts[0]} cannot be unpacked into {home.parent}: {error.strerror}."
                        " PHONIA_CACHE moves that folder."
                    ) from error
    return [home / "files" for home in homes]


def _size(parts: Sequence[Path]) -> int:
    return sum(part.stat().st_size for part in parts)


def _key(parts: Sequence[Path]) -> str:
    """A gzip stream ends with a checksum of its content, so the ends of the parts stand for all of it."""
    digest = hashlib.sha256()
    for part in parts:
        with part.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            digest.update(size.to_bytes(8) + file.read(_BLOCK))
            file.seek(max(size - _BLOCK, 0))
            digest.update(file.read())
    return digest.hexdigest()[:24]


def _is_whole(home: Path) -> bool:
    """A tool that clears old files out of caches must not cost cases unnoticed."""
    with suppress(OSError, ValueError):
        sizes = json.loads((home / "sizes.json").read_bytes())
        return all((home / "files" / name).stat().st_size == size for name, size in sizes.items())
    return False


def _unpack(parts: Sequence[Path], home: Path, advance: Callable[[int], None]) -> None:
    partial = home.with_suffix(".partial")
    for stale in (home, partial):
        shutil.rmtree(stale, ignore_errors=True)
    (partial / "files").mkdir(parents=True)
    limit = max(MAX_EXPANSION * _size(parts), ALWAYS_ALLOWED_BYTES)
    try:
        with (
            closing(_Joined(parts, advance)) as joined,
            _Bounded(io.BufferedReader(joined, 16 * _BLOCK), limit) as stream,
        ):
            sizes = _extract(stream, partial / "files")
        (partial / "sizes.json").write_text(json.dumps(sizes), encoding="utf-8")
        partial.rename(home)
        for size in sizes.values():
            note_added(cache_folder(), size)
    except _Refused as error:
        raise InputError(f"{parts[0]} is not unpacked: {error}.") from None
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, ValueError) as error:
        raise InputError(
            f"{parts[0]} is damaged, or a part after it is damaged or missing ({error}). Download them again."
        ) from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _extract(stream: "_Bounded", folder: Path) -> dict[str, int]:
    sizes, total = {}, 0
    with tarfile.open(fileobj=stream, mode="r|", bufsize=_BLOCK) as archive:
        for count, member in enumerate(archive, 1):
            name = PurePosixPath(member.name)
            # Windows takes a backslash for a separator, and a colon for a drive.
            if name.is_absolute() or ".." in name.parts or set(member.name) & set("\\:"):
                raise _Refused(f"'{member.name[:80]}' would be written outside its folder")
            if not (member.isfile() or member.isdir()):
                raise _Refused(f"'{member.name[:80]}' is a link or a device")
            if count > MAX_MEMBERS:
                raise _Refused(f"it has more than the limit of {MAX_MEMBERS:,} files")
            total += member.size
            stream.allow(total)
            if content := archive.extractfile(member):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with (folder / name).open("wb") as file:
                    shutil.copyfileobj(content, file, _BLOCK)
                sizes[str(name)] = member.size
    while stream.read(_BLOCK):  # gzip checks its sum only at the end
        pass
    return sizes


class _Refused(Exception):
    pass


class _Bounded(gzip.GzipFile):
    """Counts all that it expands to, since a tar header can be a bomb too."""

    def __init__(self, packed: "io.BufferedReader[Any]", limit: int) -> None:
        super().__init__(fileobj=packed, mode="rb")
        self._limit, self._given = limit, 0

    def allow(self, size: int) -> None:
        if size > self._limit:
            raise _Refused(f"it expands to more than the limit of {MAX_EXPANSION} times its size")

    def read(self, size: int | None = -1) -> bytes:
        data = super().read(size)
        self._given += len(data)
        self.allow(self._given)
        return data


class _Joined(io.RawIOBase):
    """The parts as one stream."""

    def __init__(self, parts: Sequence[Path], advance: Callable[[int], None]) -> None:
        self._left, self._advance = list(parts), advance
        self._file: io.BufferedIOBase = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (count := self._file.readinto(buffer)) and self._left:
            self._file.close()
            self._file = self._left.pop(0).open("rb")
        self._advance(count)
        return count

    def close(self) -> None:
        self._file.close()
        super().close()
