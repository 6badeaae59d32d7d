"""Studies, their material, seats, participants, recruiters, payments and jobs."""
