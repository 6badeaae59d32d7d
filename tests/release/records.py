"""Reading what a release left behind, and comparing it with what the present code does."""

import csv
import io
import json
import lzma
import math
from dataclasses import dataclass
from pathlib import Path

# Made up for these fixtures. They open nothing else.
SECRET_KEY = "published-with-the-release-fixtures-" + "0123456789" * 2
USERNAME, PASSWORD = "researcher", "published-with-the-release-fixtures"
API_TOKEN = "0123456789" * 4


@dataclass(frozen=True)
class Release:
    """The files that the code of one commit wrote."""

    commit: str

    @property
    def folder(self):
        return Path(__file__).parent / self.commit

    def read(self, name):
        """Return a file's bytes, whether it is kept as it is or as NAME.xz."""
        path = self.folder / name
        return path.read_bytes() if path.exists() else lzma.decompress(Path(f"{path}.xz").read_bytes())

    def recorded(self, name):
        return json.loads(self.read(f"{name}.json"))

    def study_file(self, name):
        if (self.folder / "studies" / f"{name}.json").exists():
            return self.read(f"studies/{name}.json").decode()
        return self.recorded("studies/others")[name]


FIRST, SECOND = RELEASES = Release("ee99486"), Release("fbc1fe2")


def table(text):
    """The rows of a CSV file, with each fraction as a float, so that it can be compared with a tolerance."""
    rows = csv.reader(io.StringIO(text, newline=""))
    return [[_float_or_text(cell) for cell in row] for row in rows]


def _float_or_text(cell):
    if "." not in cell:
        return cell
    try:
        return float(cell)
    except ValueError:
        return cell


def assert_kept(before, now, tolerance=0.0):
    """Every recorded key and value is still there. A dictionary may have gained keys."""
    found = list(differences(before, now, tolerance))
    assert not found, "\n".join([f"Differences from the release: {len(found)}", *found[:10]])


def without(record, *keys):
    """A copy that lacks these keys at any depth, for values that a later release corrected."""
    if isinstance(record, dict):
        return {key: without(value, *keys) for key, value in record.items() if key not in keys}
    return [without(value, *keys) for value in record] if isinstance(record, list) else record


def differences(before, now, tolerance, place=""):
    if isinstance(before, dict) and isinstance(now, dict):
        for key, value in before.items():
            if key in now:
                yield from differences(value, now[key], tolerance, f"{place}[{key!r}]")
            else:
                yield f"{place}[{key!r}] is gone"
    elif isinstance(before, list) and isinstance(now, list):
        if len(before) != len(now):
            yield f"{place} had {len(before)} entries, and has {len(now)}"
        for index, (earlier, later) in enumerate(zip(before, now, strict=False)):
            yield from differences(earlier, later, tolerance, f"{place}[{index}]")
    elif not _is_same(before, now, tolerance):
        yield f"{place} was {before!r:.300}, and is {now!r:.300}"


def _is_same(before, now, tolerance):
    if isinstance(before, float) and isinstance(now, float):
        if math.isnan(before):
            return math.isnan(now)
        return math.isclose(before, now, rel_tol=tolerance, abs_tol=tolerance)
    return type(before) is type(now) and before == now
