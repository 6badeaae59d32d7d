"""What can be read off the compose file and the Dockerfile."""

import re
import tomllib

import yaml
from packaging.requirements import Requirement

from tests.hosting.deployment import COMPOSE_TEXT, ROOT, SERVICES

DOCKERFILE = (ROOT / "Dockerfile").read_text()
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
OURS = {name: each for name, each in SERVICES.items() if each.get("build", {}).get("target") == "explainee"}


def test_no_secret_has_a_default():
    variables = set(re.findall(r"\$\{(\w+)", COMPOSE_TEXT))
    assert variables == {"EXPLAINEE_DOMAIN", "EXPLAINEE_SECRET_KEY", "POSTGRES_PASSWORD"}
    assert set(re.findall(r"\$\{(\w+):\?", COMPOSE_TEXT)) == variables
    assert not re.search(r"\$\{\w+:?-", COMPOSE_TEXT)


def test_only_the_proxy_can_be_reached_from_outside():
    assert [name for name, service in SERVICES.items() if "ports" in service] == ["proxy"]
    assert SERVICES["postgres"]["networks"] == SERVICES["redis"]["networks"] == ["inside"]
    assert yaml.safe_load(COMPOSE_TEXT)["networks"]["inside"]["internal"]


def test_every_lasting_service_has_a_health_check_and_none_runs_as_root():
    stages = {re.match(r"\S+ AS (\w+)", stage)[1]: stage for stage in DOCKERFILE.split("\nFROM ")[1:]}
    for name, service in SERVICES.items():
        assert name == "migrate" or service["healthcheck"]["test"]
        user = service.get("user") or re.findall(r"^USER (\w+)", stages[service["build"]["target"]], re.M)[-1]
        assert user not in ("root", "0")


def test_only_the_database_the_certificates_and_downloaded_models_are_kept():
    assert set(OURS) == {"web", "worker-short", "worker-long", "beat", "migrate"}
    assert {name for name, service in SERVICES.items() if "volumes" in service} == {
        "postgres",
        "proxy",
        "worker-long",
    }


def test_the_image_gets_what_the_wheel_needs_and_every_extra():
    admitted = set(re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.M))
    wheel = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"]
    assert admitted >= {*wheel, "pyproject.toml", PROJECT["project"]["readme"], "environment.yml"}
    assert all((ROOT / path).exists() for path in admitted)
    extras = re.search(r"/tmp/source\[(.+?)\]", DOCKERFILE)[1].split(",")
    assert set(extras) == set(PROJECT["project"]["optional-dependencies"]) - {"dev", "dev-attributions"}


def test_the_proxy_can_read_its_file_whatever_the_umask():
    assert re.search(r"^COPY --chmod=644 deploy/Caddyfile ", DOCKERFILE, re.M)


def test_celery_is_recent_enough_for_billiard_on_macos():
    (celery,) = [
        each for each in map(Requirement, PROJECT["project"]["dependencies"]) if each.name == "celery"
    ]
    assert "5.6" not in celery.specifier
