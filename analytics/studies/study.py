"""The contract that every study keeps."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar, Literal

import pandas as pd

from analytics import __version__
from analytics.results.result import Provenance, Result
from analytics.studies.fit import Fit, Outcome, StudyData
from analytics.studies.options import StudyOptions

Outcomes = Mapping[str, Outcome]


@dataclass(frozen=True)
class StudyOutput:
    """A Result and the files that go with it."""

    result: Result
    # `time` as `Clock.labels` gives it, `measured`, and a column per model.
    predictions: pd.DataFrame | None = None
    model: bytes | None = None
    # Further tables too long for a page, each written as NAME.csv.
    exports: Mapping[str, pd.DataFrame] = field(default_factory=dict)


class Study[Options: StudyOptions](ABC):
    """The web process imports studies for their options, so only `Fit.run` may import torch."""

    kind: ClassVar[str]
    title: ClassVar[str]
    # The question that it answers, in an engineer's words.
    question: ClassVar[str]
    options: type[Options]
    # The role of the channel that is the target unless the user names one.
    default_target: ClassVar[str] = "concentration"
    # Options that a form shows unfolded, and shared ones that it leaves out as having no effect.
    featured: ClassVar[tuple[str, ...]] = ("target",)
    unused: ClassVar[tuple[str, ...]] = ()
    attachments: ClassVar[tuple[Literal["test_log", "model"], ...]] = ()
    # Slow modules that its fits import, for a worker to load while the log is being read.
    preload: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def plan(self, data: StudyData, options: Options, done: Outcomes) -> dict[str, Fit]:
        """The fits that can be named so far, under labels fit for a progress bar.

        It is asked again once they are all `done`, until it names no new one. It is cheap,
        and gives the same answer each time: whatever takes long belongs in a fit.
        """

    @abstractmethod
    def summarise(self, data: StudyData, options: Options, done: Outcomes) -> StudyOutput:
        """Turn the outcomes into findings, tables and figures."""

    def pending(self, data: StudyData, options: Options, done: Outcomes) -> dict[str, Fit]:
        planned = self.plan(data, options, done)
        return {label: fit for label, fit in planned.items() if label not in done}

    def conclude(
        self, data: StudyData, options: Options, done: Outcomes, *, simulated: bool = False
    ) -> StudyOutput:
        """Summarise, and record how the result was made."""
        output = self.summarise(data, options, done)
        if target := data.log.find(output.result.target):
            output.result.target_role = target.role or ""
        output.result.provenance = Provenance(
            kind=self.kind,
            protocol=options.protocol,
            data=data.hashes,
            options=options.model_dump(mode="json"),
            seed=options.seed,
            version=__version__,
            simulated=simulated,
        )
        return output
