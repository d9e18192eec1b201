"""The independent pieces of a heave study."""

import numpy as np

from analytics.arrays import Array
from analytics.errors import InputError
from analytics.heave.holdout import replay
from analytics.heave.published import EchoSettings, compare, low_pass
from analytics.heave.record import whole_steps
from analytics.heave.saved import Description, HeaveModel
from analytics.heave.training import CANDIDATES, longest_pause, train
from analytics.progress import Progress
from analytics.series import interpolated
from analytics.studies.fit import Fit, Outcome, StudyData
from analytics.studies.motion.options import HeaveOptions

# The published set-up keeps 1,003 features for every training row: this many take 1.2 GB.
MOST_PUBLISHED_ROWS = 300_000


class HeldOutFit(Fit):
    """Its forecasts are rows × judged horizons; its curves run over `steps`, on sound rows."""

    options: HeaveOptions

    def run(self, data: StudyData, progress: Progress) -> Outcome:
        record = self.options.record(data.log)
        asked = whole_steps(record.leads(self.options.judged_horizons(record)))
        run = replay(record, asked, self.options.seed, progress)
        trained, measured = run.trained, record.readings[run.rows, :1]
        if not run.sound.any():
            raise InputError("Every held-out reading is frozen or a spike: nothing to score on.")
        arrays: dict[str, Array] = {"rows": run.rows, "sound": run.sound, "steps": run.steps}
        arrays["half_widths"] = trained.half_widths[trained.recommended]
        rmse = {}
        for method, forecasts in run.forecasts.items():
            arrays[f"forecast {method}"] = forecasts[:, : len(asked)]
            squares = np.ma.masked_invalid((forecasts - measured)[run.sound] ** 2)
            arrays[f"curve {method}"] = curve = np.sqrt(squares.mean(axis=0).filled(np.nan))
            rmse[method] = float(np.prod(curve[: len(asked)] ** (1 / len(asked))))
        values = {
            "recommended": trained.recommended,
            "validation": trained.scores,
            "rmse": rmse,
            "settings": trained.settings,
            "refused": trained.refused,
            "stride": trained.forecaster.stride,
        }
        return Outcome(values, arrays)


class FinalFit(Fit):
    """Every candidate's model file, from all rows and at the exact horizons.

    Making them all lets it run beside the held-out fit, which says which one to keep.
    """

    options: HeaveOptions

    def run(self, data: StudyData, progress: Progress) -> Outcome:
        record = self.options.record(data.log)
        horizons = self.options.horizons_for(record)
        leads = record.leads(self.options.judged_horizons(record))
        grid, _ = record.on_grid(longest_pause(record.period, leads))
        trained = train(grid, leads, len(leads), record.period, self.options.seed, progress)
        files = {}
        for method in CANDIDATES:
            description = Description(
                method=method,
                channels=record.channels,
                timing=record.timing,
                horizons=horizons,
                half_widths=trained.half_widths[method][: len(horizons)].tolist(),
            )
            model = HeaveModel(description, trained.alone(method, len(horizons)))
            files[method] = np.frombuffer(model.to_bytes(), dtype=np.uint8)
        return Outcome(arrays=files)


class PublishedFit(Fit):
    """Its series are normalised: times `span`, plus `lowest`, they are in the target's unit."""

    options: HeaveOptions

    def run(self, data: StudyData, progress: Progress) -> Outcome:
        record = self.options.record(data.log)
        if record.training > MOST_PUBLISHED_ROWS:
            raise InputError(
                f"The published protocol trains on at most {MOST_PUBLISHED_ROWS:,} rows, not "
                f"{record.training:,}. Use a shorter record, or the deployable protocol."
            )
        raw = interpolated(record.readings[:, 0])
        lowest, span = float(raw.min()), float(np.ptp(raw))
        raw = (raw - lowest) / span
        filtered = low_pass(raw, record.timing.rate_hz)
        compared = compare(filtered, record.training, EchoSettings(), self.options.seed, progress)
        rmse = {
            model: float(np.sqrt(np.mean((estimate - filtered)[record.training :] ** 2))) * span
            for model, estimate in compared.estimates.items()
        }
        arrays = {"raw": raw, "filtered": filtered, "objective": compared.objective}
        return Outcome({"lowest": lowest, "span": span, "rmse": rmse}, arrays | compared.estimates)
