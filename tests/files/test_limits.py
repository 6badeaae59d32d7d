import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


def test_each_input_past_a_limit_is_refused_within_a_gigabyte(tmp_path):
    env = os.environ | {"EXPLAINEE_HOME": str(tmp_path), "PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1"}
    script = [sys.executable, "-m", "tests.files.past_the_limits"]
    result = subprocess.run(script, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr[-3000:]
    said = json.loads(result.stdout)
    assert said.pop("far cell") == ["Great"]
    assert {name: message for name, message in said.items() if "the limit of" not in message} == {}
