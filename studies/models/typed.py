from typing import Any

from django.db import models
from pydantic import TypeAdapter

from explainee.design.limits import STORED


class TypedJSONField(models.JSONField):
    """JSON in the database, and a value of the type `shape` in Python."""

    def __init__(self, shape: Any = Any, **options: Any) -> None:
        super().__init__(**options)
        self.adapter = TypeAdapter(shape)

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Any:
        # An outer join gives None where there is no row.
        return None if value is None else self.adapter.validate_json(value, context=STORED)

    def get_prep_value(self, value: Any) -> Any:
        return self.adapter.dump_python(value, mode="json")

    def deconstruct(self) -> Any:
        # Migrations and backups see plain JSON, so that they do not depend on today's types.
        name, _, arguments, options = super().deconstruct()
        return name, "django.db.models.JSONField", arguments, options
