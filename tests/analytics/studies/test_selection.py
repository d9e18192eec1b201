import numpy as np
import pandas as pd

from analytics.logs.log import log_of
from analytics.studies.fit import StudyData
from analytics.studies.local import run_study
from analytics.studies.selection import STUDY, SelectionOptions

ROWS = 2400


def plant():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(ROWS, 30))).ewm(alpha=0.01).mean().add_prefix("slow ")
    drivers = pd.DataFrame(rng.normal(size=(ROWS, 2))).ewm(alpha=0.2).mean()
    table["early"], table["now"] = drivers[0], drivers[1]
    table["y"] = drivers[0].shift(5, fill_value=0) - drivers[1] + rng.normal(0, 0.2, ROWS)
    table["copy"] = 3 * table["y"]
    return table


def study(table):
    options = SelectionOptions(target="y", folds=2)
    return run_study(STUDY, StudyData(log_of(dict(table.items()))), options).result


def test_it_recommends_the_drivers_at_their_delays_and_no_slow_bystander():
    result = study(plant())
    assert set(result.inputs) == {"early", "now"}
    assert result.excluded["copy"].startswith("Derived")
    rows = {row["channel"]: row for row in result.tables["channels"]}
    assert [(rows[n]["delay"], rows[n]["methods"]) for n in ("early", "now")] == [(5, 4), (0, 4)]


def test_held_out_rows_change_nothing():
    changed = plant()
    changed.iloc[round(ROWS * SelectionOptions().train_fraction) :] *= -50
    assert study(changed).tables == study(plant()).tables
