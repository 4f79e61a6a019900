"""From a request's body to a case, whose files last only while it is worked on."""

import asyncio
import shutil
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory

from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect, Request

from phonia import Case, InputError, Recording, RecordingModality, Unusable, Value
from phonia_plugins.modalities.audio import Audio
from phonia_plugins.serving import limits
from phonia_plugins.serving.form import FieldInput, FileInput, Form

_SPARE_PARTS = 8  # so that a misspelt name is refused by name, and not as one too many
_MOST_PART_BYTES = 4096  # likewise for a long answer


@dataclass
class Submission:
    """What was sent."""

    files: list[tuple[FileInput, UploadFile]] = field(default_factory=list)
    record: dict[str, Value] = field(default_factory=dict)

    @contextmanager
    def as_case(self) -> Iterator[Case]:
        """The files are in a private folder until the block ends."""
        with TemporaryDirectory(prefix="phonia-upload-") as folder:
            recordings = [_stored(*each, Path(folder, str(number))) for number, each in enumerate(self.files)]
            yield Case("upload", "upload", recordings=tuple(recordings), record=self.record)


@asynccontextmanager
async def received(request: Request, form: Form) -> AsyncIterator[Submission]:
    """Raises `HTTPException` and `InputError`. The parser's temporary files have no name, and are closed."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise HTTPException(415, "Send multipart/form-data, as `curl -F` does.")
    _require_small(int(request.headers.get("content-length", 0)))
    most = len(form.files) + len(form.fields) + _SPARE_PARTS
    parser = MultiPartParser(
        request.headers, _limited(request), max_files=most, max_fields=most, max_part_size=_MOST_PART_BYTES
    )
    try:
        async with asyncio.timeout(limits.SENDING_SECONDS):
            parts = await parser.parse()
    except TimeoutError:
        raise HTTPException(408, f"The upload took over the limit of {limits.SENDING_SECONDS} s.") from None
    except MultiPartException as error:
        raise HTTPException(400, f"The form cannot be read. {error.message}") from None
    except ClientDisconnect:
        raise HTTPException(400, "The upload was broken off.") from None
    try:
        yield _sorted(parts, form)
    finally:
        await parts.close()


async def _limited(request: Request) -> AsyncGenerator[bytes, None]:
    """Raises `HTTPException` for a body that is too large, or that stops before its last boundary."""
    size, end = 0, b""
    async for chunk in request.stream():
        _require_small(size := size + len(chunk))
        end = (end + chunk[-64:])[-64:]
        yield chunk
    if not end.rstrip().endswith(b"--"):  # the parser would drop the last part without a word
        raise HTTPException(400, "The form cannot be read. It ends before its last boundary.")


def _require_small(size: int) -> None:
    if size > limits.MOST_MB * 1e6:
        raise HTTPException(413, f"The upload is larger than the limit of {limits.MOST_MB} MB.")


def _sorted(parts: FormData, form: Form) -> Submission:
    sent, seen = Submission(), set()
    for name, part in parts.multi_items():
        wanted = form.named(name)
        if wanted.name in seen:
            raise InputError(f"'{wanted.name}' is given twice. Send one case at a time.")
        seen.add(wanted.name)
        if not (part if isinstance(part, str) else part.filename or part.size):  # a control left empty
            continue
        if isinstance(wanted, FieldInput):
            if not isinstance(part, str) or len(part.encode()) > limits.MOST_FIELD_BYTES:
                raise InputError(f"'{wanted.name}' takes text of at most {limits.MOST_FIELD_BYTES} bytes.")
            if (value := wanted.value(part)) is not None:
                sent.record[wanted.name] = value
        elif isinstance(part, str):
            raise InputError(f"'{wanted.name}' takes a file, as in: curl -F {wanted.name}=@FILE")
        else:
            sent.files.append((wanted, part))
    return sent


def _stored(wanted: FileInput, upload: UploadFile, folder: Path) -> Recording:
    """Alone in its folder and under our own name, so that a header finds no file beside it."""
    modality, given = wanted.modality, PurePath(upload.filename or "").name.lower()
    suffix = next(filter(given.endswith, modality.suffixes), "".join(modality.suffixes[:1]))
    path = folder / f"upload{suffix}"
    folder.mkdir()
    with path.open("xb") as file:
        shutil.copyfileobj(upload.file, file)
    if modality.companions(path):
        raise InputError(f"'{wanted.name}' refers to other files. Send one that holds its own samples.")
    recording = Recording(path, wanted.recording, modality.sensor)
    if _is_too_long(modality, recording):
        raise HTTPException(413, f"'{wanted.name}' is longer than the limit of {limits.MOST_SECONDS} s.")
    return recording


def _is_too_long(modality: RecordingModality, recording: Recording) -> bool:
    """Any other fault is left for the model to name."""
    try:
        if isinstance(
            modality, Audio
        ):  # a small file can hold hours, so only what lies past the limit is read
            return bool(
                modality.load(
                    replace(recording, start=limits.MOST_SECONDS, end=limits.MOST_SECONDS + 0.01, channel=1)
                )
            )
        signal = modality.load(recording)
    except Unusable as error:
        return isinstance(modality, Audio) and str(error) in ("silent", "samples that are not finite")
    return bool(signal.rate and signal.values.shape[-1] > limits.MOST_SECONDS * signal.rate)
