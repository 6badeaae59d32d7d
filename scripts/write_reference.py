"""Write the manual's reference pages from the code. With --check, only say whether they are up to date.

./run docs runs this before it builds the site. The pages are committed, so that the panel can show them too.
"""

import inspect
import json
import os
import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

import explainee
from explainee import client
from server import installation
from server.cli import main as commands

DOCS = Path(__file__).resolve().parents[1] / "docs"
NOTICE = "*This page is written from the code, by `./run docs`.*"


def cell(text: object) -> str:
    return " ".join(str(text).split()).replace("|", "\\|")


def commands_page() -> Iterator[str]:
    yield "# Commands"
    yield (
        "`./run X` runs `explainee X` in the environment that `./run` builds. Input that cannot be used "
        "gives the exit status 2, and one message that names the file, the row and the cause."
    )
    top = click.Context(commands, info_name="explainee")
    for name in commands.list_commands(top):
        command = commands.get_command(top, name)
        if command is None or command.hidden:
            continue
        context = click.Context(command, info_name=name, parent=top)
        yield f"## {name}"
        yield f"`explainee {name} {' '.join(command.collect_usage_pieces(context))}`"
        yield inspect.cleandoc(command.help or "")
        options = (each for each in command.params if isinstance(each, click.Option))
        rows = [row for each in options if (row := each.get_help_record(context))]
        if rows:
            lines = (f"| `{flag.replace('|', ', ')}` | {cell(meaning)} |" for flag, meaning in rows)
            yield "\n".join(["| Option | Meaning |", "|---|---|", *lines])


def described(title: str, function: Any) -> Iterator[str]:
    """Yield a function's signature, and its docstring with each of its sections as Markdown."""
    signature = inspect.signature(function)
    plain = [
        each.replace(annotation=each.empty) for each in signature.parameters.values() if each.name != "self"
    ]
    # A function as a default would print its address in memory.
    plain = [each.replace(default=None) if inspect.isfunction(each.default) else each for each in plain]
    call = f"{title}{signature.replace(parameters=plain, return_annotation=signature.empty)}"
    yield "```text\n" + textwrap.fill(call, 88, subsequent_indent="    ", break_on_hyphens=False) + "\n```"
    introduction, *sections = re.split(r"\n\n(Args|Returns|Example):\n", inspect.getdoc(function) or "")
    yield introduction
    for heading, indented in zip(sections[::2], sections[1::2], strict=True):
        text = textwrap.dedent(indented)
        if heading == "Args":
            pairs = (entry.split(": ", 1) for entry in re.split(r"\n(?=\S)", text))
            yield "\n".join(f"- `{name}`: {' '.join(meaning.split())}" for name, meaning in pairs)
        else:
            yield f"**Returns.** {text}" if heading == "Returns" else f"```pycon\n{text}\n```"


def python_page() -> Iterator[str]:
    yield "# Python"
    yield (
        "All of these but `connect` work without a server. Input that cannot be used raises "
        "`explainee.InputError`. The examples begin with `import explainee`."
    )
    for name in sorted(set(explainee.__all__) - {"InputError"}):
        yield f"## {name}"
        yield from described(f"explainee.{name}", getattr(explainee, name))
    for noun, holder in {"server": client.Server, "study": client.Study}.items():
        yield f"## A {noun}"
        yield inspect.getdoc(holder) or ""
        for name, member in vars(holder).items():
            if isinstance(member, property):
                yield f"`{noun}.{name}`: {member.__doc__}"
            elif inspect.isfunction(member) and not name.startswith("_"):
                yield from described(f"{noun}.{name}", member)


def api_page() -> Iterator[str]:
    from drf_spectacular.generators import SchemaGenerator

    schema = SchemaGenerator().get_schema(public=True)

    def fields_of(shape: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in shape:
            return fields_of(schema["components"]["schemas"][shape["$ref"].rpartition("/")[2]])
        either = (field for each in shape.get("oneOf", []) for field in fields_of(each).items())
        return shape.get("properties", {}) | dict(either)

    yield "# HTTP API"
    yield (
        "Make a token under **API token** in the panel, and send it as `Authorization: Token …`. It opens "
        "the studies that you own or were given. Amounts are whole cents or pence. A mistake gets status "
        "400 and its cause. A running server has the whole OpenAPI schema, with every reply, at "
        "`/api/v1/schema/`, and the study file's JSON Schema at `/api/v1/schema/study.json`. The routes "
        "under `participation/` take no such token, but the one in a participant's address."
    )
    for path, operations in schema["paths"].items():
        yield f"## {path.removeprefix('/api/v1/').replace('{', '&#123;').replace('}', '&#125;')}"
        for method, operation in operations.items():
            summary = operation.get("summary") or operation.get("description", "")
            yield f"**{method.upper()}**: {cell(summary)}"
            body = operation.get("requestBody", {}).get("content", {}).get("application/json", {})
            fields = {each["name"]: each for each in operation.get("parameters", []) if each["in"] == "query"}
            fields |= fields_of(body.get("schema", {}))
            if fields:
                yield "\n".join(
                    f"- `{name}`: {cell(field.get('description', ''))}".removesuffix(": ")
                    for name, field in fields.items()
                    if not field.get("readOnly")
                )


def templates_page() -> Iterator[str]:
    from annotation.services.plan_text import describe_plan
    from studies.registry import TEMPLATES, task_of

    yield "# Templates"
    yield "A template is the design from which a study starts. Each has sample items and an example file."
    researcher, _ = installation.first_researcher()
    for name, template in TEMPLATES.items():
        study = template.create(researcher, seed=0)
        task_of(study).template.use_sample_material()
        yield f"## {name}"
        yield f"**{template.question}** {template.summary}"
        yield f"![A participant's screen in the template {name}](../pictures/templates/{name}.webp)"
        if plan := describe_plan(task_of(study)):
            pairs = (
                f" With the samples, it compares {'; '.join(plan.comparisons)}." if plan.comparisons else ""
            )
            yield f"Its analysis plan has the primary outcome `{study.plan.outcome}` ({plan.outcome}).{pairs}"


def measures_page() -> Iterator[str]:
    from explainee.analysis import catalogue

    yield "# Measures"
    yield (
        "These are the names by which a plan and the result files call each measure. "
        "[Reading the report](../report.md#measures) says which answers count."
    )
    sets = {f"`{kind}`": each.measures for kind, each in catalogue.MEASURE_SETS.items() if each.measures}
    for heading, measures in (sets | {"Events": tuple(catalogue.OF_EVENTS.values())}).items():
        yield f"## {heading}"
        rows = (
            f"| `{each.key}` | {cell(each.definition or each.label)} | "
            f"{'Yes' if each.is_compared else 'No'} |"
            for each in measures
        )
        yield "\n".join(["| Measure | Definition | Tested |", "|---|---|---|", *rows])


def contents() -> dict[Path, str]:
    from studies.services.study_file import json_schema

    pages = {
        "commands": commands_page,
        "python": python_page,
        "api": api_page,
        "templates": templates_page,
        "measures": measures_page,
    }
    written = {DOCS / "study.schema.json": json.dumps(json_schema(), indent=1, ensure_ascii=False) + "\n"}
    for name, page in pages.items():
        title, *blocks = filter(None, page())
        written[DOCS / "reference" / f"{name}.md"] = "\n\n".join([title, NOTICE, *blocks]) + "\n"
    return written


def main() -> None:
    with TemporaryDirectory() as home:
        os.environ |= {"EXPLAINEE_HOME": home, "DATABASE_URL": ""}
        installation.migrate()
        outdated = {
            path: text for path, text in contents().items() if not path.exists() or path.read_text() != text
        }
    if outdated and "--check" in sys.argv:
        sys.exit(f"Run ./run docs, and commit {', '.join(path.name for path in outdated)}.")
    for path, text in outdated.items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)


if __name__ == "__main__":
    main()
