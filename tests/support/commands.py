"""Running `explainee` as a user does."""

import os
import subprocess
import sys


def explainee(*arguments, env=None, cwd=None, timeout=600):
    return subprocess.run(
        [sys.executable, "-P", "-m", "explainee", *map(str, arguments)],
        capture_output=True,
        text=True,
        env=os.environ | (env or {}),
        cwd=cwd,
        timeout=timeout,
    )
