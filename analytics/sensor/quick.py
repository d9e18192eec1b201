"""A sensor in a second or two, for a study that needs one and has not been given one."""

from collections.abc import Sequence

import numpy as np

from analytics.errors import InputError
from analytics.evaluation.metrics import score
from analytics.logs.facts import Facts
from analytics.logs.log import Log, Period
from analytics.sensor.blend import best_baseline, fit_blend, judge
from analytics.sensor.choice import choose_inputs
from analytics.sensor.lesson import Lesson, healthy
from analytics.sensor.members import Effort
from analytics.sensor.saved import Sensor, finish
from analytics.sensor.training import FEWEST_ROWS
from analytics.series import thinned

EFFORT = Effort(rows=15_000, trees=0, networks=0, epochs=1)
TRAINING_SHARE = 0.7


def quick_sensor(
    log: Log,
    facts: Facts,
    faults: Sequence[Period],
    target: str = "concentration",
    inputs: Sequence[str] = (),
) -> Sensor:
    """The laws and the ridge, judged on the last healthy rows and then refitted on all."""
    channel = log.channel(target)
    readings = healthy(log, channel.name, faults)
    known = np.flatnonzero(np.isfinite(readings))
    if len(known) < 5 * FEWEST_ROWS:
        raise InputError(f'"{channel.name}" has only {len(known)} healthy readings to learn from.')
    lesson = Lesson(
        target=channel.name,
        inputs=tuple(
            inputs or choose_inputs(log.with_channel(channel, readings), channel.name).candidates
        ),
        faults=tuple(faults),
        effort=EFFORT,
        facts=facts,
    )
    later = thinned(known[round(TRAINING_SHARE * len(known)) :], EFFORT.rows)
    committee = lesson.learn(log, len(log))
    opinions = lesson.learn(log, int(later[0]), every_loss=False).opinions(log, later)
    opinions, wanted = opinions.among(committee.candidates), readings[later]
    blend = fit_blend(opinions, wanted)
    if (verdict := judge(blend, opinions, wanted)) == "no skill":
        blend = best_baseline(opinions, wanted)
    mae = score(wanted, blend.apply(opinions).estimate).mae
    return finish(log, facts, channel, committee, blend, verdict, mae)
