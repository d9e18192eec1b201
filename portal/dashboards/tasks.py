from datetime import timedelta

from portal.dashboards.automatic import remove_replaced
from portal.jobs.kinds import chore

chore(every=timedelta(hours=6))(remove_replaced)
