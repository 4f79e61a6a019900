"""Turn a recording into one channel of samples, or say why it cannot be used."""

import stat
from pathlib import Path

import numpy as np

from phonia import Recording, Signal, Unusable
from phonia_plugins.modalities import containers, nsp, sound_files, wfdb_records
from phonia_plugins.modalities.soundness import damage, is_silent
from phonia_plugins.modalities.stretches import Samples, Stretch

CHOOSE_A_CHANNEL = "set the input's `channel` (1 is the left)"
"""Advice that an interface without a spec replaces with its own."""
SUFFIXES = (
    *(".wav", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".aif", ".aiff", ".nsp", ".hea"),
    *(".m4a", ".aac", ".webm", ".weba", ".mka", ".mkv"),
    *(".3gp", ".3gpp", ".3ga", ".amr", ".wma", ".mp4", ".mov"),
)
"""By which to find sound in a folder. An `.egg` file is no voice, and a `.dat` file is read by its header."""

_HEAD_BYTES = 36
_ALIKE_CORRELATION = 0.99  # copies differ by gain, by polarity and by a lossy codec's noise


def decode(recording: Recording) -> Signal:
    """The recording's stretch as float32 of shape (1, samples), at the file's rate. Raises `Unusable`."""
    channels, rate, step = _read(recording)
    if not channels.size:
        raise Unusable("empty")
    if recording.channel is not None:
        if not 1 <= recording.channel <= len(channels):
            raise Unusable(f"no channel {recording.channel}: the file has {len(channels)}")
        channels = channels[recording.channel - 1 : recording.channel]
    for reason, holds in damage(channels).items():
        if holds:
            raise Unusable(reason)
    live = [samples for samples in channels if not is_silent(samples, step)]
    if not live:
        raise Unusable("silent")
    if not all(_are_alike(live[0], other) for other in live[1:]):
        raise Unusable(f"{len(channels)} channels that differ: {CHOOSE_A_CHANNEL}")
    return Signal(np.ascontiguousarray(live[0])[np.newaxis], rate)


def _read(recording: Recording) -> Stretch:
    """The first bytes decide the format, since names mislead: `.egg` is NSP or WAV."""
    try:
        head = _first_bytes(recording.path)
        if head.startswith(nsp.SIGNATURE):
            return nsp.read(recording)
        if container := containers.format_of(head):
            return containers.read(recording, container)
        if wfdb_records.is_header(recording.path):
            return wfdb_records.read(recording)
        return sound_files.read(recording)
    except (FileNotFoundError, NotADirectoryError) as error:
        raise Unusable("missing file") from error
    except OSError as error:
        raise Unusable(f"unreadable: {error.strerror}") from error


def _first_bytes(path: Path) -> bytes:
    """Those after an ID3 tag, which may precede AAC as well as MP3."""
    if not stat.S_ISREG(path.stat().st_mode):
        raise Unusable("not a file")
    with path.open("rb") as file:
        if not (head := file.read(_HEAD_BYTES)):
            raise Unusable("empty")
        if head.startswith(b"ID3"):  # ten bytes, the last four its size at seven bits each
            file.seek(10 + sum(byte << 7 * place for place, byte in enumerate(reversed(head[6:10]))))
            return file.read(_HEAD_BYTES)
        return head


def _are_alike(one: Samples, other: Samples) -> bool:
    one, other = one - one.mean(), other - other.mean()
    shared, *energies = (
        np.einsum("i,i", a, b, dtype=np.float64) for a, b in ((one, other), (one, one), (other, other))
    )
    return bool(shared**2 >= _ALIKE_CORRELATION**2 * np.prod(energies))
