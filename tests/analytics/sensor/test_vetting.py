from dataclasses import replace

import numpy as np
import pytest

from analytics.errors import InputError
from analytics.models.archive import ModelFile
from analytics.sensor.vetting import vet


def test_a_sensor_that_the_study_made_passes(output):
    vet(output.model)


@pytest.mark.slow
def test_a_small_file_whose_weights_multiply_into_gigabytes_is_stopped(output):
    file = ModelFile.from_bytes(output.model)
    # Each row of the table of features is then set against a million centres.
    arrays = file.arrays | {"own:centre": np.zeros((10**6, 1, 1), dtype=np.float32)}
    content = replace(file, arrays=arrays).to_bytes()
    assert len(content) < 2**20
    with pytest.raises(InputError, match="limits of 1,024 MB"):
        vet(content)
