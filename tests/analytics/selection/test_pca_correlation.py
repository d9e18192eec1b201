import numpy as np
import pytest
from sklearn.decomposition import PCA

from analytics.logs.log import Channel
from analytics.selection.delays import best_delays
from analytics.selection.pca import Pca
from analytics.selection.pca_correlation import pca_correlation

ROWS = 3000
WHOLE = [slice(0, ROWS)]
NOISE = np.random.default_rng(0).normal(size=(ROWS, 40))


def choose(columns, target, roles=(), **options):
    channels = [Channel(name=name, role=name if name in roles else None) for name in columns]
    found = pca_correlation(
        channels, np.column_stack([*columns.values()]), target, WHOLE, **options
    )
    return [channels[column].name for column in found.chosen]


def test_pca_is_that_of_scikit_learn():
    table = NOISE[:, :6] @ NOISE[:6, 6:12]
    table -= table.mean(axis=0)
    ours, theirs = Pca.fit(table), PCA().fit(table)
    assert ours.shares == pytest.approx(theirs.explained_variance_ratio_)
    assert np.allclose(ours.axes.T, theirs.components_)
    assert ours.count(0.9) == PCA(0.9).fit(table).n_components_


def test_each_channels_delay_and_correlation_are_found():
    target = np.roll(NOISE[:, 0], 7) - np.roll(NOISE[:, 1], 2)
    target[::50] = np.nan
    found = best_delays(NOISE[:, :2], target, WHOLE, 10)
    assert found.rows.tolist() == [7, 2]
    assert found.correlations == pytest.approx([0.5**0.5, -(0.5**0.5)], abs=0.03)


def test_no_delay_reaches_across_a_gap():
    segments = [slice(start, start + 4) for start in range(0, len(NOISE), 4)]
    assert best_delays(NOISE[:, :1], np.roll(NOISE[:, 0], 7), segments, 10).correlations < 0.1


def test_a_vacuum_logged_as_negative_is_lost_only_as_published():
    columns = {"pressure": NOISE[:, 0], "vacuum": NOISE[:, 1]}
    target = NOISE[:, 0] - 2 * NOISE[:, 1]
    assert choose(columns, target) == ["vacuum", "pressure"]
    assert choose(columns, target, published=True) == ["pressure"]


def test_slow_signals_that_correlate_by_chance_are_left_out():
    walks = NOISE.cumsum(axis=0)
    target = walks[:, 0] + 3 * NOISE[:, 1]
    columns = {f"walk {n}": walks[:, n] for n in range(2, 40)}
    assert max(abs(np.corrcoef(walk, target)[0, 1]) for walk in columns.values()) > 0.6
    assert choose(columns | {"cause": NOISE[:, 1]}, target) == ["cause"]


def test_a_channel_that_only_corrects_another_is_kept():
    target, disturbance = NOISE[:, 0], NOISE[:, 1]
    columns = {"reading": target + disturbance, "disturbance": disturbance}
    assert choose(columns, target, longest_delay=0) == ["reading", "disturbance"]


def test_a_running_pumps_channels_are_kept_first_but_not_an_idle_ones():
    roles = ["pump1_speed", "pump1_pressure", "pump2_pressure"]
    columns = dict(zip(["a", "b", *roles], NOISE.T, strict=False))
    chosen = choose(columns, 2 * NOISE[:, 0] + NOISE[:, 1], roles, limit=3)
    assert set(chosen) == {"a", "pump1_speed", "pump1_pressure"}


@pytest.mark.parametrize("delay", [0, 6])
@pytest.mark.parametrize("law", [np.multiply, np.hypot, lambda a, b: a**2 + b])
def test_signed_channels_are_kept_whose_law_correlates_with_neither(law, delay):
    columns = dict(zip("abcdef", NOISE.T, strict=False))
    target = np.roll(law(NOISE[:, 0], NOISE[:, 1]), delay)
    chosen = choose(columns, target, longest_delay=delay)
    # The best of several delays lets an idle channel in now and then.
    assert {"a", "b"} <= set(chosen)
    assert len(chosen) <= 3


def test_two_channels_are_kept_whose_small_difference_is_the_target():
    inlet, outlet = NOISE[:, 0] + 0.01 * NOISE[:, 1], NOISE[:, 0] + 0.01 * NOISE[:, 2]
    columns = {"inlet": inlet, "outlet": outlet, "other": NOISE[:, 3]}
    assert set(choose(columns, outlet - inlet + 0.002 * NOISE[:, 4])) == {"inlet", "outlet"}
