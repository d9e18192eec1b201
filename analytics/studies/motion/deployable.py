"""What a deployable heave study tells the engineer."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from analytics.evaluation.metrics import score
from analytics.heave.echo import UNITS
from analytics.heave.holdout import HIGH_ORDER_AR, LAST_VALUE, METHODS
from analytics.heave.record import Record, whole_steps
from analytics.heave.sea import sea_state
from analytics.logs.log import Log
from analytics.results import charts
from analytics.results.result import Columns, Result
from analytics.results.words import counted, duration, listed, number, quantity, titled
from analytics.studies.fit import Outcome
from analytics.studies.motion.held_out import USEFUL_ERROR, HeldOut
from analytics.studies.motion.options import HeaveOptions

RECOMMENDED = "Recommended"
PERIODS_SHOWN = 15


class DeployableReport:
    def __init__(
        self, result: Result, log: Log, record: Record, options: HeaveOptions, fit: Outcome
    ) -> None:
        self.result, self.log, self.record, self.fit = result, log, record, fit
        self.held = HeldOut(record, fit)
        self.best, self.unit = self.held.recommended, result.unit
        self.horizons = options.horizons_for(record)
        self.judged = options.judged_horizons(record)
        self.lag_column = self.judged.index(options.compensator_lag or self.horizons[0])
        self.time = log.time[record.rows[self.held.rows]]
        self.motion_name = (record.channels[0].role or "motion").replace("_", " ")

    def write(self) -> pd.DataFrame:
        """Fill the result, and return the held-out predictions."""
        self._add_verdict()
        self._add_error_curve()
        self._add_excerpt()
        self._add_horizons()
        self._add_compensation()
        self._add_sea_state()
        self._add_candidates()
        self.result.findings += self._cautions()
        return self._add_metrics()

    def _add_verdict(self) -> None:
        held, useful = self.held, self.held.useful_horizon()
        length = duration(len(held.rows) / self.record.timing.rate_hz)
        reach = "at least" if useful == held.seconds.max() else "about"
        errors = [
            f"{quantity(held.rmse(self.best)[column], self.unit)} at {held.seconds[column]:.3g} s"
            for column in sorted({0, len(self.horizons) - 1})
        ]
        verdict = (
            f"stayed useful {reach} {float(f'{useful:.2g}'):g} s ahead"
            if useful
            else f"was not useful even {held.seconds.min():.3g} s ahead"
        )
        rmse = self.fit.values["rmse"]
        self.result.findings += [
            f"On the last {length}, which it never saw, the {self.motion_name} forecast {verdict}. "
            f"Its RMS error was {listed(errors)}, in a motion of "
            f"{quantity(held.motion, self.unit)} RMS.",
            f"Validation rows chose the {self.best}. Over the horizons, its held-out error is "
            f"{_compared(rmse[self.best], rmse[HIGH_ORDER_AR])} that of least-squares AR(40), and "
            f"{_compared(rmse[self.best], rmse[LAST_VALUE])} that of holding the last value.",
        ]
        self.result.add_headline("useful_horizon_s", useful, "Longest useful horizon", "s")

    def _add_error_curve(self) -> None:
        held, columns = self.held, self.held.curve_columns()
        curves = {name: held.rmse(name)[columns] for name in (LAST_VALUE, HIGH_ORDER_AR, self.best)}
        chart = charts.lines(
            held.seconds[columns], curves, "Horizon (s)", titled("RMSE", self.unit), markers=True
        )
        charts.add_level(chart, USEFUL_ERROR * held.motion, "Limit of use")
        note = "Below the dashed line a forecast is useful: it explains over half of the variance."
        self.result.add_figure("error_by_horizon", "Error against horizon", chart, note)

    def _add_excerpt(self) -> None:
        held, column = self.held, (len(self.horizons) - 1) // 2
        rows = slice(-round(PERIODS_SHOWN * self.record.period), None)
        forecast, width = held.forecast(self.best, column)[rows], held.half_widths[column]
        chart = charts.time_lines(
            self.log.clock,
            self.time[rows],
            {"Measured": held.measured[rows], self.best: forecast},
            titled(self.motion_name.capitalize(), self.unit),
            band=("90% interval", forecast - width, forecast + width),
        )
        title = f"The last waves, as forecast {held.seconds[column]:.3g} s earlier"
        self.result.add_figure("forecast", title, chart)

    def _add_horizons(self) -> None:
        held, unit = self.held, self.unit
        rows = [
            {
                "horizon_s": held.seconds[column],
                "rmse": held.rmse(self.best)[column],
                "half_width": held.half_widths[column],
                "coverage": 100 * held.coverage(column),
                "ar_rmse": held.rmse(HIGH_ORDER_AR)[column],
                "last_value_rmse": held.rmse(LAST_VALUE)[column],
            }
            for column in range(len(self.horizons))
        ]
        columns: Columns = {
            "horizon_s": ("Horizon", "s"),
            "rmse": ("RMSE", unit),
            "half_width": ("90% interval, ±", unit),
            "coverage": ("Readings inside it", "%"),
            "ar_rmse": ("AR(40) RMSE", unit),
            "last_value_rmse": ("Last value RMSE", unit),
        }
        note = "Intervals come from validation rows; the rest is measured on held-out rows."
        self.result.add_table("horizons", f"The {self.best} at each horizon", columns, rows, note)

    def _add_compensation(self) -> None:
        held, unit, lag = self.held, self.unit, self.lag_column
        without, with_forecast = held.rmse(LAST_VALUE), held.rmse(self.best)
        self.result.findings.append(
            f"A compensator that lags by {held.seconds[lag]:.3g} s would leave "
            f"{quantity(without[lag], unit)} RMS of the motion by following the sensor, and "
            f"{quantity(with_forecast[lag], unit)} by following the forecast."
        )
        self.result.add_headline("compensator_lag_s", held.seconds[lag])
        for name, left in (("without", without), ("with", with_forecast)):
            text = f"Motion left by a {held.seconds[lag]:.3g} s lag, {name} forecast"
            self.result.add_headline(f"residual_{name}_forecast", left[lag], text, unit)
        rows = [
            {
                "lag_s": held.seconds[column],
                "without_forecast": without[column],
                "with_forecast": with_forecast[column],
                "removed": 100 * (1 - with_forecast[column] / held.motion),
            }
            for column in np.unique(held.seconds[: len(self.judged)], return_index=True)[1]
        ]
        columns: Columns = {
            "lag_s": ("Lag", "s"),
            "without_forecast": ("Without forecast, RMS", unit),
            "with_forecast": ("With forecast, RMS", unit),
            "removed": ("Motion removed with forecast", "%"),
        }
        note = (
            "For a compensator that is perfect but for its lag. "
            f"With none, the motion is {quantity(held.motion, unit)} RMS."
        )
        self.result.add_table("compensation", "Motion left by a compensator", columns, rows, note)

    def _add_sea_state(self) -> None:
        record, name = self.record, self.motion_name
        grid, slots = record.on_grid(round(record.period))
        grid[slots[self.held.rows[~self.held.sound]]] = np.nan
        sea = sea_state(grid[slots[record.training] :, 0], record.timing.rate_hz, record.period)
        self.result.findings.append(
            f"In the held-out rows the significant {name}, from trough to crest, was "
            f"{quantity(sea.significant, self.unit)}, with a peak period of "
            f"{quantity(sea.peak_period, 's')}."
        )
        self.result.add_headline(
            "significant_heave", sea.significant, f"Significant {name}", self.unit
        )
        self.result.add_headline("peak_period_s", sea.peak_period, "Peak period", "s")
        self.result.add_headline(
            "zero_crossing_period_s", sea.zero_crossing_period, "Zero-crossing period", "s"
        )
        axis = f"Spectral density ({self.unit}²/Hz)" if self.unit else "Spectral density (per Hz)"
        chart = charts.lines(sea.frequency, {"Measured": sea.density}, "Frequency (Hz)", axis)
        self.result.add_figure("spectrum", f"Spectrum of the {name}", chart)

    def _add_candidates(self) -> None:
        values = self.fit.values
        chosen, apart = values["settings"], values["stride"] / self.record.timing.rate_hz
        settings = {
            "Tuned AR": f"About {chosen['order']} lags, {apart:.3g} s apart",
            "ESN": f"{UNITS} units, radius {chosen['radius']:g}, "
            f"input scaling {chosen['scaling']:g}, "
            f"leak {chosen['leak']:.2g}, λ {chosen['penalty']:g} per row",
            "corr-ESN": f"The same, with σ at {chosen['width']:g} times the usual error",
            "Blend": "The mean of the tuned AR and the corr-ESN",
            HIGH_ORDER_AR: "Baseline: least squares on the readings as logged",
            LAST_VALUE: "Baseline",
        }
        rows = [
            {
                "method": method,
                "validation_rmse": values["validation"].get(method),
                "held_out_rmse": values["rmse"][method],
                "settings": settings[method],
                "recommended": method == self.best,
            }
            for method in METHODS
        ]
        columns: Columns = {
            "method": "Method",
            "validation_rmse": ("Validation RMSE", self.unit),
            "held_out_rmse": ("Held-out RMSE", self.unit),
            "settings": "Settings",
        }
        note = "Geometric means over the horizons. A reservoir must gain 1% to be recommended."
        self.result.add_table("candidates", "Candidates and baselines", columns, rows, note)

    def _cautions(self) -> Iterator[str]:
        leads = self.record.leads(self.judged)
        between = np.flatnonzero(leads != whole_steps(leads))
        if len(between):
            pairs = [f"{self.judged[n]:g} s at {self.held.seconds[n]:.3g} s" for n in between]
            yield (
                f"At {self.record.timing.rate_hz:g} Hz not every horizon falls on a reading, so "
                f"errors were measured at the nearest one: {listed(pairs, len(pairs))}. "
                "The saved model forecasts the exact horizons."
            )
        trained, held = self.fit.values["refused"], int((~self.held.sound).sum())
        if trained or held:
            yield (
                f"{counted(trained, 'training reading')} and {held:,} held-out ones were set aside "
                "as spikes or as frozen. The last table scores every logged reading; "
                "the other figures leave these out."
            )

    def _add_metrics(self) -> pd.DataFrame:
        held, rows = self.held, []
        table = {"time": self.log.clock.labels(self.time), "measured": held.measured}
        for column, horizon in enumerate(self.horizons):
            for method in (RECOMMENDED, *METHODS):
                model = f"{method} {horizon:g}s"
                table[model] = held.forecast(self.best if method == RECOMMENDED else method, column)
                scores = score(held.measured, table[model])
                rows.append(
                    {"model": model, "mae": scores.mae, "rmse": scores.rmse, "r2": scores.r2}
                    | {"method": method, "horizon_s": horizon, "scored_at_s": held.seconds[column]}
                )
        columns: Columns = {
            "model": "Model and horizon",
            "mae": ("MAE", self.unit),
            "rmse": ("RMSE", self.unit),
            "r2": "R²",
        }
        note = f"Over {len(held.rows):,} rows that no model saw."
        self.result.add_table("metrics", "Error on held-out rows", columns, rows, note)
        return pd.DataFrame(table)


def _compared(error: float, reference: float) -> str:
    percent = 100 * (error / max(reference, 1e-300) - 1)
    if percent > 200:
        return f"{number(1 + percent / 100)} times"
    return f"{abs(percent):.1f}% {'above' if percent > 0 else 'below'}"
