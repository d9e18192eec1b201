import io
import json
import tracemalloc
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


def zipped(entries, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def understating(method):
    """A manifest of 50 MB, whose entry says that it has 100 bytes."""
    true, said = (size.to_bytes(4, "little") for size in (50_000_000, 100))
    return zipped({"manifest.json": bytes(50_000_000)}, method).replace(true, said)


@pytest.mark.parametrize(
    "make",
    [
        lambda: understating(zipfile.ZIP_DEFLATED),
        lambda: understating(zipfile.ZIP_BZIP2),
        lambda: repacked(spec={"nests": [[]] * 1_500_000}),
        lambda: zipped(dict.fromkeys(map(str, range(20_000)), b"")),
    ],
    ids=["deflated", "bzip2", "endless settings", "endless entries"],
)
def test_a_small_file_that_would_swell_is_refused_within_a_megabyte(make):
    content = make()
    tracemalloc.start()
    with pytest.raises(InputError):
        ModelFile.from_bytes(content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**20


def test_other_entries_are_neither_written_out_nor_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with zipfile.ZipFile(io.BytesIO(MODEL.to_bytes())) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    makes_a_folder = b"cos\nmkdir\n(S'ran'\ntR."
    entries |= {str(tmp_path / "written"): b"", "data.pkl": makes_a_folder}
    assert ModelFile.from_bytes(zipped(entries)).spec == MODEL.spec
    with pytest.raises(InputError):
        ModelFile.from_bytes(repacked(arrays=makes_a_folder))
    assert list(tmp_path.iterdir()) == []
