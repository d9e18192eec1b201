"""Every study, by kind. A module is imported only when its study is asked for."""

import importlib
from typing import Any

from analytics.errors import InputError
from analytics.studies.study import Study

# Kind -> the module of this package that holds its `STUDY`.
STUDIES = {
    "sensor": "sensor",
    "gauge-check": "gauge_check",
    "production": "production",
    "heave": "heave",
    "selection": "selection",
    "pca-lstm": "pca_lstm",
    "comparative": "comparative",
    "cross-validation": "cross_validation",
    "physics-assisted": "physics_assisted",
    "ablation": "ablation",
    "lambda-sweep": "lambda_sweep",
    "data-efficiency": "data_efficiency",
}


def get_study(kind: str) -> Study[Any]:
    if kind not in STUDIES:
        raise InputError(f'There is no study "{kind}". The studies are: {", ".join(STUDIES)}.')
    study: Study[Any] = importlib.import_module(f"analytics.studies.{STUDIES[kind]}").STUDY
    return study


def all_studies() -> list[Study[Any]]:
    return [get_study(kind) for kind in STUDIES]
