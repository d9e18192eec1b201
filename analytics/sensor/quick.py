"""A sensor in a second or two, for a study that needs one and has not been given one."""

from collections.abc import Sequence

import numpy as np

from analytics.errors import InputError
from analytics.evaluation.metrics import score
from analytics.logs.facts import Facts
from analytics.logs.log import Log, Period
from analytics.sensor.blend import best_baseline, fit_blend, judge
from analytics.sensor.choice import choose_inputs
from analytics.sensor.lesson import HISTORY_PER_EXAMPLE, Lesson, healthy
from analytics.sensor.members import Effort
from analytics.sensor.saved import Sensor, finish
from analytics.sensor.training import FEWEST_ROWS
from analytics.series import thinned

EFFORT = Effort(rows=15_000, trees=0, networks=0, epochs=1)
# It is to fill holes, so it is judged on holes: these of ten blocks of the healthy rows.
BLOCKS, HIDDEN = 10, (2, 5, 8)


def quick_sensor(
    log: Log,
    facts: Facts,
    faults: Sequence[Period],
    target: str = "concentration",
    inputs: Sequence[str] = (),
) -> Sensor:
    """The laws and the ridge, judged on hidden rows and then refitted on all."""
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
    # A long log's newest rows are all that is learnt from.
    blocks = np.array_split(known[-HISTORY_PER_EXAMPLE * EFFORT.rows :], BLOCKS)
    holes = (Period(start=log.time[blocks[n][0]], end=log.time[blocks[n][-1]]) for n in HIDDEN)
    hidden = thinned(np.concatenate([blocks[n] for n in HIDDEN]), EFFORT.rows)
    blind = lesson.model_copy(update={"faults": (*faults, *holes)})
    committee = lesson.learn(log, len(log))
    opinions = blind.learn(log, len(log), every_loss=False).opinions(log, hidden)
    opinions, wanted = opinions.among(committee.candidates), readings[hidden]
    blend = fit_blend(opinions, wanted)
    if (verdict := judge(blend, opinions, wanted)) == "no skill":
        blend = best_baseline(opinions, wanted)
    mae = score(wanted, blend.apply(opinions).estimate).mae
    return finish(log, facts, channel, committee, blend, verdict, mae)
