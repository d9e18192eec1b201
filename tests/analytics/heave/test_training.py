import numpy as np
import pytest
from scipy.signal import lfilter

from analytics.heave.baselines import least_squares_ar
from analytics.heave.simulator import simulated_heave, with_spikes
from analytics.heave.training import train, values_ahead

LEADS, CUT, PERIOD = np.array([2, 8]), 2000, 16
HEAVE = simulated_heave(1500, 2, noise=0.02, seed=5)


def trained_on(record, leads=LEADS, period=PERIOD, cut=CUT):
    trained = train(record.reshape(len(record), -1)[:cut], leads * 1.0, len(leads), period)
    return trained.alone(trained.recommended, len(leads))


def run(model, record):
    return model.run(record.reshape(len(record), -1), np.ones(len(record), dtype=int))


def rmse(forecasts, truth=HEAVE, leads=LEADS, cut=CUT):
    rows = np.arange(cut, len(truth) - leads.max())
    return np.sqrt(np.mean((forecasts[rows] - truth[rows[:, None] + leads]) ** 2, axis=0))


@pytest.fixture(scope="module")
def model():
    return trained_on(HEAVE)


@pytest.fixture(scope="module")
def clean_error(model):
    return rmse(run(model, HEAVE)[0])


def test_a_known_process_is_forecast_as_well_as_theory_allows():
    record = lfilter([1], [1, -1.6, 0.9], np.random.default_rng(0).standard_normal(6000))
    leads = np.array([1, 2])
    errors = rmse(run(trained_on(record, leads, 11), record)[0], record, leads)
    assert errors == pytest.approx([1, np.hypot(1, 1.6)], rel=0.04)
    baseline = rmse(least_squares_ar(record, CUT, leads), record, leads)
    assert baseline == pytest.approx([1, np.hypot(1, 1.6)], rel=0.05)


def test_a_clean_record_loses_nothing_to_the_guard(model):
    assert run(model, HEAVE)[1].all()


@pytest.mark.parametrize("seed", range(3))
def test_spikes_in_training_cost_little(seed, clean_error):
    spiked = with_spikes(HEAVE, seed=seed)
    assert (rmse(run(trained_on(spiked), HEAVE)[0]) < 1.05 * clean_error).all()
    assert (
        rmse(least_squares_ar(np.append(spiked[:CUT], HEAVE[CUT:]), CUT, LEADS))[0]
        > 2 * clean_error[0]
    )


@pytest.mark.parametrize("filler", [np.nan, 0.0, -9999.0])
def test_dropouts_in_training_cost_little(filler, clean_error):
    holed = HEAVE.copy()
    for start in range(100, CUT, 230):
        holed[start : start + 12] = filler
    assert (rmse(run(trained_on(holed), HEAVE)[0]) < 1.15 * clean_error).all()


def test_spikes_and_lost_samples_do_not_wreck_the_running_forecast(model, clean_error):
    faulty = with_spikes(HEAVE)
    faulty[::47] = np.nan
    assert (rmse(run(model, faulty)[0]) < 1.2 * clean_error).all()


def test_the_forecast_fades_in_a_long_dropout_and_recovers_after_it(model, clean_error):
    holed = HEAVE.copy()
    holed[1300 : CUT - 3 * PERIOD] = np.nan
    forecasts, _ = run(model, holed)
    assert np.abs(forecasts[1700:1900]).max() < 0.1
    assert (rmse(forecasts) < 1.05 * clean_error).all()


@pytest.mark.parametrize("offset", [0.2, 3])
def test_another_datum_shifts_the_forecast_with_it(model, clean_error, offset):
    shifted = HEAVE + offset
    assert (rmse(run(model, shifted)[0], shifted) < 1.1 * clean_error).all()


def test_a_step_in_the_datum_does_not_ring(model):
    stepped = HEAVE + 3 * (np.arange(len(HEAVE)) > CUT - PERIOD)
    assert np.abs(run(model, stepped)[0][CUT:-2, 0] - stepped[CUT + 2 :]).max() < 0.6


def test_vibration_that_training_never_had_is_not_amplified():
    smooth = simulated_heave(1500, 2, noise=1e-4)
    rows = np.arange(len(smooth))
    shaking = smooth + 0.1 * np.sin(2.8 * rows) * np.clip((rows - CUT) / 500, 0, 1)
    assert rmse(least_squares_ar(shaking, CUT, LEADS), smooth).min() > 1
    assert rmse(run(trained_on(smooth), shaking)[0], smooth).max() < smooth.std() / 2**0.5


def test_a_sensor_that_sticks_does_not_wreck_the_running_forecast(model):
    stuck, lost = HEAVE.copy(), HEAVE.copy()
    for start in range(CUT, len(HEAVE), 150):
        stuck[start : start + 10], lost[start : start + 10] = HEAVE[start - 1], np.nan
    assert (rmse(run(model, stuck)[0]) < 1.2 * rmse(run(model, lost)[0])).all()


def test_a_wave_probe_helps_and_its_faults_do_not_hurt(clean_error):
    probe = np.roll(HEAVE, -10) + 0.05 * np.random.default_rng(1).standard_normal(len(HEAVE))
    faulty = np.column_stack([HEAVE, with_spikes(probe)])
    model = trained_on(faulty)
    assert rmse(run(model, faulty)[0])[1] < 0.3 * clean_error[1]
    faulty[CUT - 200 :, 1] = np.nan
    assert (rmse(run(model, faulty)[0]) < 1.5 * clean_error).all()


def test_a_fast_spiked_record_is_read_in_strides_and_beats_ar_on_the_clean_one():
    heave, leads, cut = simulated_heave(600, 20, seed=2), np.array([20, 61]), 9000
    spiked = with_spikes(heave)
    model = trained_on(spiked, leads, 160, cut)
    assert model.stride == 5
    baseline = rmse(least_squares_ar(heave, cut, leads), heave, leads, cut)
    assert (rmse(run(model, spiked)[0], heave, leads, cut) < baseline).all()


def test_a_lead_between_samples_is_interpolated():
    rows = np.arange(10, 50)
    ahead = values_ahead(np.sin(np.arange(80) * 0.7), rows, 2.4)
    assert ahead == pytest.approx(np.sin((rows + 2.4) * 0.7), abs=1e-3)
