"""A study's design, items, seats, participants and jobs."""
