import json
import os
import shutil
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from io import BytesIO
from types import SimpleNamespace

import environ
import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.test import override_settings
from rest_framework.authtoken.models import Token

from annotation.services.simulation import fill_with_simulated
from explainee.errors import InputError
from explainee.progress import silent
from server.backups.restoring import restore_backup
from server.backups.writing import write_backup
from studies.models import Job, JobFile, Study
from tests.hosting.contents import all_rows, downloads
from tests.support.commands import explainee
from tests.support.live import pointed_at
from tests.support.studies import Visitor, new_researcher, new_study

COMMENT = 'Zwei Zeilen,\r\nmit "Zeichen": ü 😀 \u2028 \\ =1+1'


def in_folder(home):
    """The settings of a laptop, whose key is a file in its folder."""
    return {"EXPLAINEE_HOME": str(home), "EXPLAINEE_SECRET_KEY": ""}


@contextmanager
def inside(home, url=None):
    options = {"transaction_mode": "IMMEDIATE", "timeout": 5, "init_command": "PRAGMA journal_mode=WAL"}
    sqlite = {"ENGINE": "django.db.backends.sqlite3", "NAME": home / "explainee.sqlite3", "OPTIONS": options}
    with (
        pointed_at(environ.Env.db_url_config(url) if url else sqlite),
        override_settings(SECRET_KEY=(home / "secret-key").read_text()),
        pytest.MonkeyPatch.context() as patch,
    ):
        for name, value in in_folder(home).items():
            patch.setenv(name, value)
        yield


def restore(data, replace=True):
    return restore_backup(BytesIO(data), "backup.zip", replace=replace, progress=silent)


def backup(progress=silent):
    write_backup(file := BytesIO(), progress)
    return file.getvalue()


@pytest.fixture(scope="module")
def original(tmp_path_factory, django_db_blocker):
    home = tmp_path_factory.mktemp("original")
    assert explainee("migrate", env=in_folder(home)).returncode == 0
    with django_db_blocker.unblock(), inside(home):
        owner = new_researcher()
        Token.objects.create(user=owner)
        study = new_study(owner, "three-displays", items=12)
        study.shared_with.add(new_researcher())
        Visitor(study, id="A1").begin().answer(comment=COMMENT)
        halfway = Visitor(study, id="A2").begin().answer(3)
        fill_with_simulated(simulated := new_study(owner, "decision", items=40, simulated=True))
        job = Job.objects.create(kind="report", title="Fit", study=study, state=Job.State.FINISHED)
        JobFile.objects.create(job=job, name="all-bytes", content=bytes(range(256)) * 5000)
        exported = {pk: downloads(pk) for pk in (study.pk, simulated.pk)}
        made = explainee("backup", file := home / "backup.zip", env=in_folder(home))
        assert (made.returncode, file.stat().st_mode & 0o777) == (0, 0o600)
        assert "studies: 2; participants: " in made.stderr
        return SimpleNamespace(
            home=home, file=file, data=file.read_bytes(), rows=all_rows(), downloads=exported, halfway=halfway
        )


@pytest.fixture(params=["sqlite", "postgres"])
def copy(request, original, tmp_path, outside_database):
    """The ORM points at an installation with the original's data."""
    home = shutil.copytree(original.home, tmp_path / "copy")
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgres" else None
    with inside(home, url):
        if url:
            restore(original.data, replace=False)
        yield home


def assert_equals(original):
    assert all_rows() == original.rows
    assert {pk: downloads(pk) for pk in original.downloads} == original.downloads


def rewritten(data, name, change):
    with zipfile.ZipFile(BytesIO(data)) as before, zipfile.ZipFile(result := BytesIO(), "w") as after:
        for member in before.namelist():
            if (
                content := change(before.read(member)) if member == name else before.read(member)
            ) is not None:
                after.writestr(member, content)
    return result.getvalue()


def with_manifest(data, **changes):
    return rewritten(data, "backup.json", lambda text: json.dumps(json.loads(text) | changes))


def test_a_new_installation_gets_identical_exports_and_the_links_still_work(
    original, tmp_path, outside_database
):
    # Through pipes, as with docker compose.
    command = [sys.executable, "-P", "-m", "explainee"]
    piped = subprocess.check_output([*command, "backup", "-"], env=os.environ | in_folder(original.home))
    subprocess.run([*command, "restore", "-"], input=piped, env=os.environ | in_folder(tmp_path), check=True)
    with inside(tmp_path):
        assert_equals(original)
        assert original.halfway.answer().participant.completion_code in original.halfway.page()


def test_replacing_undoes_later_changes_and_new_rows_get_new_ids(original, copy):
    assert_equals(original)
    data = backup()
    later = new_study(new_researcher())
    with pytest.raises(InputError, match=r"holds data.*--replace"):
        restore(data, replace=False)
    assert Study.objects.filter(pk=later.pk).exists()
    restore(data)
    assert_equals(original)
    assert new_study(new_researcher()).pk > max(original.downloads)


def test_postgres_goes_back_to_sqlite(original, postgres, tmp_path, outside_database):
    shutil.copy(original.home / "secret-key", tmp_path)
    with inside(tmp_path, postgres.new_database()):
        restore(original.data)
        data = backup()
    with inside(tmp_path):
        restore(data)
        assert_equals(original)


def test_a_backup_shows_one_moment_and_holds_up_no_participant(original, copy):
    def take_part():
        Visitor(Study.objects.get(simulated=False), id="late").begin().answer()
        connection.close()

    def meanwhile(share, activity):
        if not came:
            came.append(pool.submit(take_part).result(timeout=60))

    came = []
    with ThreadPoolExecutor(1) as pool:
        data = backup(meanwhile)
    assert came and all_rows() != original.rows
    restore(data)
    assert_equals(original)


def test_a_bad_file_changes_nothing(original, copy):
    data, trials = original.data, "tables/annotation_trial.jsonl"
    spot = zipfile.ZipFile(BytesIO(data)).getinfo(trials).header_offset + 500
    (copy / "secret-key").write_text("this installation's own")
    spoilt = [
        (b"", "not a whole"),
        (data[: len(data) // 2], "not a whole"),
        (rewritten(data, "secret-key", lambda _: None), "not a whole"),
        (rewritten(data, "backup.json", lambda _: "[]"), "not a whole"),
        (with_manifest(data, version=2), "a later release"),
        (with_manifest(data, migrations=[["studies", "9999_future"]]), "a later release"),
        (data[:spot] + bytes([data[spot] ^ 1]) + data[spot + 1 :], "damaged"),
        (rewritten(data, trials, lambda rows: rows.partition(b"\n")[2]), "damaged"),
        # The trials of the first participant now belong to nobody.
        (rewritten(data, "tables/studies_participant.jsonl", lambda rows: b"[999" + rows[2:]), "damaged"),
    ]
    for content, cause in spoilt:
        with pytest.raises(InputError, match=f"^backup.zip: .*{cause}"):
            restore(content)
    assert_equals(original)
    assert (copy / "secret-key").read_text() == "this installation's own"


def test_a_backup_of_an_earlier_release_is_migrated(original, copy):
    executor = MigrationExecutor(connection)
    executor.migrate(
        [("authtoken", None), ("justification", None), ("auth", "0011_update_proxy_permissions")]
    )
    data = backup()
    assert "tables/authtoken_token.jsonl" not in zipfile.ZipFile(BytesIO(data)).namelist()
    restore(data)
    executor = MigrationExecutor(connection)
    assert executor.migration_plan(executor.loader.graph.leaf_nodes()) == []
    assert not Token.objects.exists()
    assert {pk: downloads(pk) for pk in original.downloads} == original.downloads


def test_a_database_in_use_is_not_replaced(original, copy):
    with ThreadPoolExecutor(1) as server:
        server.submit(Study.objects.count).result()
        with pytest.raises(InputError, match="Stop the server"):
            restore(original.data)
        server.submit(lambda: connection.close()).result()


def test_another_key_in_the_environment_is_refused_and_neither_is_printed(original, tmp_path):
    other = "another-key-" + "0123456789" * 5
    result = explainee("restore", original.file, env=in_folder(tmp_path) | {"EXPLAINEE_SECRET_KEY": other})
    assert result.returncode == 2
    assert "participants' links depend" in result.stderr
    assert other not in result.stderr and (original.home / "secret-key").read_text() not in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_failed_backup_leaves_the_last_one(original, tmp_path):
    (file := tmp_path / "backup.zip").write_bytes(b"the last one")
    result = explainee("backup", file, env=in_folder(tmp_path / "never-started"))
    assert (result.returncode, file.read_bytes()) == (2, b"the last one")
    assert "nothing to back up" in result.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"backup.zip", "never-started"}
