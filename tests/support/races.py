from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection


def at_once(*actions):
    """Run the actions in threads that start together, each with a database connection of its own."""
    if connection.vendor != "postgresql":
        pytest.skip("races are run on PostgreSQL")
    barrier = Barrier(len(actions))

    def run(action):
        try:
            connection.ensure_connection()
            barrier.wait()
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(run, actions))
