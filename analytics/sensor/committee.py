"""A sensor's own panel, with any that it took over from the sensor that it started from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from analytics.arrays import Floats, Indices
from analytics.evaluation.metrics import MEAN
from analytics.logs.ahead import map_ahead
from analytics.logs.cleaning.recipe import Cleaning
from analytics.logs.log import Log
from analytics.models.archive import ModelFile
from analytics.progress import Progress, silent
from analytics.sensor.blend import weighted
from analytics.sensor.inputs import read_inputs
from analytics.sensor.opinions import Opinions, within
from analytics.sensor.panel import Panel, PanelSpec, Runner, run_in_numpy
from analytics.sensor.soil_setting import SoilSetting

BATCH_ROWS = 20_000
# Each holds a batch of features, so more would cost more memory than they save time.
THREADS = 2
OWN = "own"


@dataclass(frozen=True)
class Inherited:
    """Its members keep the shares they had, and speak with one voice."""

    panel: Panel
    weights: dict[str, float]


@dataclass(frozen=True)
class Committee:
    own: Panel
    inherited: dict[str, Inherited] = field(default_factory=dict)
    setting: SoilSetting | None = None

    @property
    def panels(self) -> dict[str, Panel]:
        return {OWN: self.own} | {name: each.panel for name, each in self.inherited.items()}

    @property
    def candidates(self) -> list[str]:
        return [MEAN, *(member.name for member in self.own.spec.members), *self.inherited]

    @property
    def history(self) -> float:
        return max(panel.spec.features.history for panel in self.panels.values())

    def opinions(self, log: Log, rows: Indices, progress: Progress = silent) -> Opinions:
        """At these ascending rows, in batches, as a row's features far outweigh its inputs."""
        factor = self.setting.factor(log)[rows] if self.setting else 1.0
        # Fetched once: each batch would otherwise read or compute a long log's columns anew.
        cleanings = (panel.spec.features.cleaning for panel in self.panels.values())
        names = {name for cleaning in cleanings for name in cleaning.found_in(log)}
        log = replace(log, columns={name: log.columns[name] for name in names})

        def of_batch(start: int) -> Opinions:
            batch = rows[start : start + BATCH_ROWS]
            first = max(0, int(np.searchsorted(log.time, log.time[batch[0]] - self.history)) - 1)
            return self._of_part(log.rows(slice(first, batch[-1] + 1)), batch - first)

        starts, batches = range(0, len(rows), BATCH_ROWS), []
        for batch in map_ahead(of_batch, starts, THREADS):
            batches.append(batch)
            progress(len(batches) / len(starts))
        return joined(batches).times(factor)

    def consult(
        self,
        time: Floats,
        read: Callable[[Cleaning], list[Floats]],
        every_row: Indices,
        rows: Indices,
        run: Runner,
    ) -> Opinions:
        said = {
            name: panel.opinions(time, read(panel.spec.features.cleaning), every_row, rows, run)
            for name, panel in self.panels.items()
        }
        voices = {
            n: weighted(said[n].estimates, each.weights) for n, each in self.inherited.items()
        }
        return replace(said[OWN], estimates=said[OWN].estimates | voices)

    def keeping(self, names: Sequence[str]) -> Committee:
        inherited = {name: each for name, each in self.inherited.items() if name in names}
        return replace(self, own=self.own.keeping(names), inherited=inherited)

    def to_file(self, kind: str, more: dict[str, Any]) -> ModelFile:
        panels = self.panels
        spec = {
            "panels": {name: panel.spec.model_dump(mode="json") for name, panel in panels.items()},
            "inherited": {name: each.weights for name, each in self.inherited.items()},
            "setting": self.setting and self.setting.model_dump(),
        }
        arrays = {
            f"{name}:{k}": v for name, panel in panels.items() for k, v in panel.arrays.items()
        }
        return ModelFile(kind, more | spec, arrays)

    @classmethod
    def from_file(cls, file: ModelFile) -> Committee:
        def panel(name: str) -> Panel:
            spec = PanelSpec.model_validate(file.spec["panels"][name])
            return Panel(spec, within(file.arrays, f"{name}:"))

        shares = dict(file.spec["inherited"])
        if len(shares) > 1:
            raise ValueError("A sensor starts from one other at most.")
        inherited = {name: Inherited(panel(name), dict(shares[name])) for name in shares}
        setting = file.spec.get("setting")
        return cls(panel(OWN), inherited, setting and SoilSetting.model_validate(setting))

    def _of_part(self, log: Log, rows: Indices) -> Opinions:
        def read(cleaning: Cleaning) -> list[Floats]:
            return read_inputs(cleaning, log)

        return self.consult(log.time, read, np.arange(len(log)), rows, run_in_numpy)


def joined(parts: Iterable[Opinions]) -> Opinions:
    """One after another, keeping the candidates that they all have."""
    each = [part.to_arrays() for part in parts]
    shared = [key for key in each[0] if all(key in other for other in each)]
    return Opinions.from_arrays({key: np.concatenate([one[key] for one in each]) for key in shared})
