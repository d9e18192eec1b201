"""The model file: a zip of JSON and safetensors. It travels between people, so it holds no code."""

import hashlib
import io
import zipfile
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from pydantic import BaseModel

from analytics import __version__
from analytics.arrays import Array
from analytics.errors import InputError

MODEL_FORMAT = 2
MAX_UNPACKED_BYTES = 256 * 2**20
# Parsed JSON takes some fifty times the room of its text.
MAX_JSON_BYTES = 4 * 2**20
MOST_ENTRIES = 100
ENTRY_MARK = b"PK\x01\x02"


class _Manifest(BaseModel):
    format: int
    kind: str
    made_by: str
    arrays_sha256: str
    spec: dict[str, Any]


@dataclass(frozen=True)
class ModelFile:
    """`kind` names the predictor that understands the `spec` and the `arrays`."""

    kind: str
    spec: dict[str, Any]
    arrays: dict[str, Array]

    def to_bytes(self) -> bytes:
        # safetensors saves an array's memory as it lies, whatever its strides.
        arrays = safetensors.numpy.save(
            {name: np.require(array, requirements="C") for name, array in self.arrays.items()}
        )
        manifest = _Manifest(
            format=MODEL_FORMAT,
            kind=self.kind,
            made_by=f"Cutterhead {__version__}",
            arrays_sha256=hashlib.sha256(arrays).hexdigest(),
            spec=self.spec,
        )
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            # A bare ZipInfo has a fixed date, so equal models are equal bytes.
            for name, content in (
                ("manifest.json", manifest.model_dump_json(indent=1).encode()),
                ("arrays.safetensors", arrays),
            ):
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> ModelFile:
        try:
            # Counted beforehand, since opening a zip lists them all.
            if content.count(ENTRY_MARK) > MOST_ENTRIES:
                raise zipfile.BadZipFile
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                settings = _unpacked(archive, "manifest.json", MAX_JSON_BYTES)
                arrays = _unpacked(archive, "arrays.safetensors", MAX_UNPACKED_BYTES)
            manifest = _Manifest.model_validate_json(settings)
            if manifest.format > MODEL_FORMAT:
                raise InputError(f"The model is from {manifest.made_by}. Upgrade to open it.")
            if hashlib.sha256(arrays).hexdigest() != manifest.arrays_sha256:
                raise InputError("The model file is damaged: its weights fail their checksum.")
            return cls(manifest.kind, manifest.spec, _weights(arrays))
        except (
            zipfile.BadZipFile,
            zlib.error,
            EOFError,
            KeyError,
            RuntimeError,
            ValueError,
            safetensors.SafetensorError,
        ):
            raise InputError("This is not a Cutterhead model file, or it is damaged.") from None


def _unpacked(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    entry = archive.getinfo(name)
    if entry.file_size > limit:
        raise InputError(f"The model's {name} unpacks to more than the {limit // 2**20} MB limit.")
    # An entry may lie about its size, and only these two methods stop at the size asked for.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile
    with archive.open(entry) as stream:
        return stream.read(entry.file_size)


def _weights(content: bytes) -> dict[str, Array]:
    if int.from_bytes(content[:8], "little") > MAX_JSON_BYTES:
        raise ValueError("The list of arrays is too long.")
    return safetensors.numpy.load(content)
