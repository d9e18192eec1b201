"""What one run of a study works on."""

from dataclasses import dataclass
from functools import cached_property

from analytics.evaluation.splits import Split, time_split
from analytics.logs.channels.roles import is_dredger
from analytics.logs.log import Channel, Log
from analytics.studies.fit import StudyData
from analytics.studies.regression.excerpt import Excerpt, choose_excerpt, excerpt_of
from analytics.studies.regression.options import RegressionOptions
from analytics.studies.regression.papers import Paper

PAPERS_WINDOW = 20
# The soil takes up to about this long from the cutter to the gauge.
TRANSPORT_SECONDS = 30
LONGEST_OWN_WINDOW = 60


@dataclass(frozen=True)
class Setup[Options: RegressionOptions = RegressionOptions]:
    data: StudyData
    options: Options
    target: Channel
    paper: Paper

    @cached_property
    def excerpt(self) -> Excerpt:
        return choose_excerpt(self.data.log, self.target.name, self.options.most_rows)

    @cached_property
    def log(self) -> Log:
        """The rows that are studied. Splits count their rows in these."""
        return excerpt_of(self.data.log, self.excerpt)

    @property
    def window(self) -> int:
        options, log = self.options, self.log
        if options.window or options.published or log.clock.kind == "rows" or not is_dredger(log):
            return options.window or PAPERS_WINDOW
        return min(max(PAPERS_WINDOW, round(TRANSPORT_SECONDS / log.step)), LONGEST_OWN_WINDOW)

    def gap(self, window: int = 0) -> int:
        """The rows left out between two sets: a whole window, though the papers leave none."""
        return 0 if self.options.published else max(window, self.window)

    def split(self, window: int = 0) -> Split:
        return time_split(len(self.log), self.options.train_fraction, self.gap(window))
