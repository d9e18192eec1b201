from dataclasses import replace

import pytest

from analytics.logs.channels.roles import PUMPS
from analytics.logs.log import Channel
from analytics.logs.simulator import simulate
from analytics.sensor.choice import choose_inputs


@pytest.mark.parametrize(("seed", "hours", "step", "rows"), [(110, 10, 8, 940), (113, 8, 4, 1250)])
def test_a_pumps_speed_is_found_in_a_short_log_without_names(seed, hours, step, rows):
    log = simulate(hours, seed, step=step).log.rows(slice(rows))
    speeds = {c.name for c in log.channels if c.role in [f"{pump}_speed" for pump in PUMPS]}
    unnamed = replace(log, channels=tuple(Channel(name=name) for name in log.names))
    assert speeds & set(choose_inputs(unnamed, log.channel("concentration").name).candidates)
