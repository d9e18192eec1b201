import io
import json
import zipfile

import numpy as np
import pytest

from analytics.errors import InputError
from analytics.models.archive import MAX_UNPACKED_BYTES, ModelFile
from analytics.models.predictor import PREDICTORS, load_predictor

WEIGHTS = np.arange(6.0).reshape(2, 3).T
MODEL = ModelFile("estimator", {"target": "浓度"}, {"weights": WEIGHTS})


def repacked(**changes):
    with zipfile.ZipFile(io.BytesIO(MODEL.to_bytes())) as archive:
        manifest = json.loads(archive.read("manifest.json"))
        arrays = changes.pop("arrays", archive.read("arrays.safetensors"))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("manifest.json", json.dumps(manifest | changes))
        archive.writestr("arrays.safetensors", arrays)
    return buffer.getvalue()


def test_a_model_reads_back_equal_even_with_transposed_weights():
    read = ModelFile.from_bytes(MODEL.to_bytes())
    assert read.spec == MODEL.spec
    assert read.arrays["weights"].tolist() == [[0, 3], [1, 4], [2, 5]]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 99}, "Upgrade"),
        ({"arrays_sha256": "0"}, "checksum"),
        ({"kind": "os"}, "unknown kind"),
        ({"spec": 3}, "not a Cutterhead model"),
    ],
)
def test_a_changed_model_file_is_refused_with_the_cause(changes, message):
    with pytest.raises(InputError, match=message):
        load_predictor(repacked(**changes))


@pytest.mark.parametrize("kind", PREDICTORS)
def test_parts_that_do_not_fit_their_kind_are_refused(kind):
    with pytest.raises(InputError, match="damaged"):
        load_predictor(repacked(kind=kind))


def test_a_model_that_unpacks_past_the_limit_is_refused():
    with pytest.raises(InputError, match="256 MB limit"):
        ModelFile.from_bytes(repacked(arrays=bytes(MAX_UNPACKED_BYTES + 1)))


def test_a_cut_file_is_refused_wherever_it_is_cut():
    whole = MODEL.to_bytes()
    for length in range(0, len(whole), 7):
        with pytest.raises(InputError):
            ModelFile.from_bytes(whole[:length])
