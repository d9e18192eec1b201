"""A fit is one independent piece of a study's work; its outcome is plain data."""

import hashlib
import importlib
import io
import json
from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict

from analytics import __version__
from analytics.arrays import Array
from analytics.errors import refuse_newer
from analytics.logs.log import Log
from analytics.progress import Progress

OUTCOME_FORMAT = 1


@dataclass(frozen=True)
class StudyData:
    """What a study runs on. A study names in `attachments` which of the extras it takes."""

    log: Log
    test_log: Log | None = None
    model: bytes | None = None

    @property
    def hashes(self) -> dict[str, str]:
        hashes = {"log": self.log.fingerprint}
        if self.test_log is not None:
            hashes["test_log"] = self.test_log.fingerprint
        if self.model is not None:
            hashes["model"] = hashlib.sha256(self.model).hexdigest()
        return hashes


@dataclass(frozen=True)
class Outcome:
    """`values` holds anything that JSON can; `model` is the content of a model file."""

    values: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, Array] = field(default_factory=dict)
    model: bytes | None = None

    def to_bytes(self) -> bytes:
        header = json.dumps({"format": OUTCOME_FORMAT, "values": self.values}).encode()
        entries: dict[str, Any] = {f"array.{name}": array for name, array in self.arrays.items()}
        entries["header"] = np.frombuffer(header, dtype=np.uint8)
        if self.model is not None:
            entries["model"] = np.frombuffer(self.model, dtype=np.uint8)
        buffer = io.BytesIO()
        np.savez(buffer, allow_pickle=False, **entries)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Outcome:
        with np.load(io.BytesIO(content), allow_pickle=False) as stored:
            entries = dict(stored)
        header = json.loads(entries.pop("header").tobytes())
        refuse_newer("This fit", header["format"], OUTCOME_FORMAT)
        model = entries.pop("model", None)
        arrays = {name.removeprefix("array."): array for name, array in entries.items()}
        return cls(header["values"], arrays, None if model is None else model.tobytes())


class Fit(BaseModel):
    """Its fields and the data settle its outcome, so equal fits are computed only once."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    @abstractmethod
    def run(self, data: StudyData, progress: Progress) -> Outcome:
        """Do the work, on one core."""

    def describe(self) -> dict[str, Any]:
        """This fit as JSON, from which `fit_from` rebuilds it in another process."""
        kind = type(self)
        fields = self.model_dump(mode="json")
        return {"module": kind.__module__, "class": kind.__name__, "fields": fields}

    def key(self, data: StudyData) -> str:
        identity = json.dumps([__version__, data.hashes, self.describe()], sort_keys=True)
        return hashlib.sha256(identity.encode()).hexdigest()


def fit_from(description: dict[str, Any]) -> Fit:
    kind: type[Fit] = getattr(importlib.import_module(description["module"]), description["class"])
    return kind.model_validate(description["fields"])
