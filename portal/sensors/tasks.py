from datetime import timedelta

from portal.jobs.kinds import chore
from portal.sensors.feed import prune_feeds
from portal.sensors.training import judge_finished

chore(every=timedelta(hours=1))(prune_feeds)
# For a worker that died between finishing a run and saying so.
chore(every=timedelta(minutes=5))(judge_finished)
