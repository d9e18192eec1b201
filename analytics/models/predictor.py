"""Saved models, ready to run on new rows."""

import importlib
from typing import Protocol

import pandas as pd

from analytics.errors import InputError
from analytics.logs.log import Log
from analytics.models.archive import ModelFile
from analytics.progress import Progress, silent

# The kind in a model file -> the module whose `load(ModelFile)` returns its Predictor.
PREDICTORS = {
    "estimator": "analytics.models.estimator",
    "sensor": "analytics.sensor.saved",
    "heave": "analytics.heave.saved",
}


class Predictor(Protocol):
    def predict(self, log: Log, progress: Progress = silent) -> pd.DataFrame:
        """One row for each of the log's, with `time` first. None depends on a later row."""


def load_predictor(content: bytes) -> Predictor:
    file = ModelFile.from_bytes(content)
    if file.kind not in PREDICTORS:
        raise InputError(f'The model file holds a model of the unknown kind "{file.kind}".')
    module = importlib.import_module(PREDICTORS[file.kind])
    try:
        predictor: Predictor = module.load(file)
    except LookupError, TypeError, ValueError:
        raise InputError("The model file is damaged: its parts do not fit together.") from None
    return predictor
