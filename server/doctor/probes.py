"""Jobs that do nothing, and so show that a queue has a worker."""

from studies.services import jobs

jobs.handles("probe-short", queue="short", listed=False)(lambda work: None)
jobs.handles("probe-long", queue="long", listed=False)(lambda work: None)
