"""The corr-ESN paper's table and figures, for the user's record."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.evaluation.metrics import add_metrics_table
from analytics.heave.published import CUT_OFF_HZ, EchoSettings
from analytics.heave.record import Record
from analytics.heave.sea import spectrum
from analytics.logs.log import Log
from analytics.results import charts
from analytics.results.result import Result
from analytics.results.words import counted, number
from analytics.studies.fit import Outcome

# The paper's Table 1: RMSE in training and in prediction, on its own normalised record.
PAPER = {
    "AR": (0.0073, 0.0310),
    "ESN": (5.7923e-6, 0.0206),
    "corr-ESN": (3.8741e-13, 0.0088),
    "BP": (0.0067, 0.0224),
    "ELM": (0.0056, 0.0531),
}
# A smaller lead over the runner-up than this is a tie.
CLEAR_LEAD = 0.98
NORMALISED = "normalised to 0–1"


@dataclass(frozen=True)
class PublishedReport:
    result: Result
    log: Log
    record: Record
    fit: Outcome

    def write(self) -> pd.DataFrame:
        """Fill the result, and return the held-out predictions."""
        training, held_out = slice(self.record.training), slice(self.record.training, None)
        trained, predicted = self._rmse(training), self._rmse(held_out)
        self._add_findings(predicted)
        self._add_table_one(trained, predicted)
        self._add_signal()
        self._add_phase("training", "Training", training)
        self._add_phase("prediction", "One-step prediction", held_out)
        self._add_convergence()
        return self._add_metrics(held_out)

    @property
    def _time(self) -> Floats:
        return self.log.time[self.record.rows]

    def _rmse(self, rows: slice) -> dict[str, float]:
        errors = {
            name: (self.fit.arrays[name] - self.fit.arrays["filtered"])[rows] for name in PAPER
        }
        return {name: float(np.sqrt(np.nanmean(error**2))) for name, error in errors.items()}

    def _add_findings(self, rmse: dict[str, float]) -> None:
        rate, result = self.record.timing.rate_hz, self.result
        rival = min((name for name in rmse if name != "corr-ESN"), key=rmse.__getitem__)
        verdict = "holds" if rmse["corr-ESN"] < CLEAR_LEAD * rmse[rival] else "does not reproduce"
        ratio = rmse["corr-ESN"] / rmse["ESN"]
        result.findings += [
            f"The paper's claim that corr-ESN predicts clearly best {verdict} "
            f"on this record: one step ({1 / rate:.3g} s) ahead, its normalised RMSE is "
            f"{number(rmse['corr-ESN'])}, against {number(rmse[rival])} for {rival}.",
            f"corr-ESN's error is {ratio:.2f} times the plain ESN's; in the paper it is "
            f"{PAPER['corr-ESN'][1] / PAPER['ESN'][1]:.2f} times. The two differ only where "
            f"training errors come near the kernel's width, {EchoSettings.width:g} of the range.",
            f"The whole record was filtered at {CUT_OFF_HZ:g} Hz, which lets later samples into "
            "every input. These errors would not hold on board."
            if rate > 2 * CUT_OFF_HZ
            else f"At {rate:g} Hz the record holds nothing above {CUT_OFF_HZ:g} Hz, so the paper's "
            "filter changes nothing. Its normalisation still sees the held-out rows.",
            "The published set-up looks one step ahead whatever the horizons, draws straight "
            "lines across missing readings, joins the record across gaps, and saves no model.",
        ]
        result.add_headline("corr_esn_rmse", rmse["corr-ESN"], "corr-ESN RMSE, normalised")
        result.add_headline("esn_rmse", rmse["ESN"], "ESN RMSE, normalised")
        result.add_headline("iterations", len(self.fit.arrays["objective"]) - 1, "Iterations")

    def _add_table_one(self, trained: dict[str, float], predicted: dict[str, float]) -> None:
        phases = {"Training": trained, "Prediction": predicted}
        paper = "; ".join(f"{name} {fit:.2g} and {test:.3g}" for name, (fit, test) in PAPER.items())
        self.result.add_table(
            "table_1",
            "RMSE in training and in prediction",
            {"phase": "Phase"} | {name: name for name in PAPER},
            ({"phase": phase} | row for phase, row in phases.items()),
            f"Against the filtered signal, {NORMALISED}. On its own record the paper has: {paper}.",
        )

    def _add_signal(self) -> None:
        signals = {"Measured": self.fit.arrays["raw"], "Filtered": self.fit.arrays["filtered"]}
        chart = charts.time_lines(
            self.log.clock, self._time, signals, f"{self.result.target}, {NORMALISED}"
        )
        self.result.add_figure("signal", "Raw and filtered signal", chart, half=True)
        rate, length = (
            self.record.timing.rate_hz,
            min(len(self._time), round(24 * self.record.period)),
        )
        spectra = {name: spectrum(values, length) for name, values in signals.items()}
        chart = charts.lines(
            spectra["Measured"][0] * rate,
            {name: density / rate for name, (_, density) in spectra.items()},
            "Frequency (Hz)",
            "Spectral density (1/Hz)",
            log_y=True,
        )
        self.result.add_figure("spectrum", "Spectrum", chart, half=True)

    def _add_phase(self, name: str, title: str, rows: slice) -> None:
        clock, time, filtered = self.log.clock, self._time[rows], self.fit.arrays["filtered"][rows]
        # The largest errors are drawn first, so that they do not hide the rest.
        rmse = self._rmse(rows)
        worst_first = sorted(rmse, key=rmse.__getitem__, reverse=True)
        estimates = {model: self.fit.arrays[model][rows] for model in worst_first}
        errors = {model: estimate - filtered for model, estimate in estimates.items()}
        axis = f"{self.result.target}, {NORMALISED}"
        chart = charts.time_lines(clock, time, {"Measured": filtered} | estimates, axis)
        self.result.add_figure(name, title, chart, half=True)
        chart = charts.time_lines(clock, time, errors, "Error, normalised")
        self.result.add_figure(f"{name}_error", f"{title} error", chart, half=True)

    def _add_convergence(self) -> None:
        objective, settings = self.fit.arrays["objective"], EchoSettings()
        chart = charts.lines(
            np.arange(len(objective)),
            {"corr-ESN": objective - objective[0]},
            "Iteration",
            "Rise of the objective",
            markers=True,
        )
        settled = objective[-1] - objective[-2] < settings.tolerance
        self.result.add_figure(
            "convergence",
            "Convergence of the correntropy objective",
            chart,
            f"From the ridge solution, it {'settled' if settled else 'had not settled'} to within "
            f"{settings.tolerance:g} after {counted(len(objective) - 1, 'iteration')}.",
        )

    def _add_metrics(self, rows: slice) -> pd.DataFrame:
        measured = self.record.readings[rows, 0]
        logged = np.isfinite(measured)
        estimates = {
            name: self.fit.arrays[name][rows][logged] * self.fit.values["span"]
            + self.fit.values["lowest"]
            for name in PAPER
        }
        add_metrics_table(
            self.result, measured[logged], estimates, "Error against the readings as logged"
        )
        time = self.log.clock.labels(self._time[rows][logged])
        return pd.DataFrame({"time": time, "measured": measured[logged]} | estimates)
