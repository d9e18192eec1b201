"""The database as lines of JSON, which mean the same to SQLite and PostgreSQL.

Models are taken from the migrations that were applied, not from today's code, so rows are read
and written in the shape that they had at the time.
"""

import base64
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

from django.core.management.color import no_style
from django.db import connection, models
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from analytics.errors import InputError

Migrations = Sequence[tuple[str, str]]
Table = type[models.Model]

BATCH = 200


def applied_migrations() -> Migrations:
    return sorted(MigrationRecorder(connection).applied_migrations())


def refuse_newer(migrations: Migrations) -> None:
    if not set(migrations) <= MigrationLoader(None).graph.nodes.keys():
        raise InputError("This data was written by a newer Cutterhead. Upgrade to open it.")


def tables_at(migrations: Migrations) -> list[Table]:
    refuse_newer(migrations)
    state = MigrationLoader(None).project_state(list(migrations))
    every = state.apps.get_models(include_auto_created=True)
    return [table for table in every if not table._meta.proxy]


@contextmanager
def snapshot() -> Iterator[None]:
    """Every query inside sees the same moment, and no writer has to wait."""
    isolation = "ISOLATION LEVEL REPEATABLE READ" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN {isolation}")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def dump(table: Table) -> Iterator[bytes]:
    for row in table._base_manager.order_by("pk").values().iterator(BATCH):
        yield json.dumps(row, default=_as_text).encode() + b"\n"


def load(table: Table, lines: Iterable[bytes]) -> None:
    fields = {field.attname: field for field in table._meta.concrete_fields}
    for field in fields.values():
        if isinstance(field, models.DateField):
            field.auto_now = field.auto_now_add = False

    def row(line: bytes) -> models.Model:
        values = _storable(json.loads(line))
        return table(**{name: fields[name].to_python(value) for name, value in values.items()})

    rows = map(row, lines)
    while batch := list(islice(rows, BATCH)):
        table._base_manager.bulk_create(batch)
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), [table]):
            cursor.execute(statement)


def rebuild_empty(migrations: Migrations) -> None:
    """Drop the portal's own tables, and make them as they were after these migrations."""
    present = connection.introspection.table_names()
    own: list[Table] = [*tables_at(applied_migrations()), MigrationRecorder.Migration]
    with connection.schema_editor() as editor:
        for name in {table._meta.db_table for table in own}.intersection(present):
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(name)})
    executor = MigrationExecutor(connection)
    steps = executor.migration_plan(executor.loader.graph.leaf_nodes())
    executor.migrate([], [s for s in steps if (s[0].app_label, s[0].name) in migrations])


def _as_text(value: object) -> str:
    """In the forms that a field's `to_python` reads. Django's own encoder drops microseconds."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _storable(value: Any) -> Any:
    """SQLite keeps a NUL in text, which PostgreSQL refuses."""
    if isinstance(value, dict):
        return {_storable(key): _storable(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_storable(each) for each in value]
    return value.replace("\0", "") if isinstance(value, str) else value
