"""An MCP server for one SQLite database."""

import argparse
import asyncio
import json
import math
import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from tool_server import Json, Tool, ToolError, ToolServer

MAX_ROWS = 1000
MAX_CHARACTERS = 1_000_000
MAX_VALUE_BYTES = 64 * 2**20

Value = int | float | str | None


@dataclass
class Rows:
    columns: list[str]
    rows: list[list[Value]]
    truncated: bool


@dataclass
class Column:
    name: str
    type: str
    not_null: bool
    default: str | None
    primary_key: bool


def as_json(value: Value | bytes) -> Value:
    if isinstance(value, bytes):
        return f"x'{value.hex()}'"
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def take_rows(cursor: sqlite3.Cursor) -> Rows:
    taken = Rows([column[0] for column in cursor.description or []], [], False)
    room = MAX_CHARACTERS
    for row in cursor:
        values = [as_json(value) for value in row]
        room -= sum(len(str(value)) for value in values)
        if len(taken.rows) == MAX_ROWS or room < 0:
            taken.truncated = True
            break
        taken.rows.append(values)
    return taken


@dataclass
class Database:
    path: Path
    seconds: float

    def _connect(self, writable: bool) -> sqlite3.Connection:
        if writable:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            return sqlite3.connect(self.path, isolation_level=None)
        # A database that is not there yet reads as an empty one.
        place = f"{self.path.as_uri()}?mode=ro" if self.path.exists() else ":memory:"
        connection = sqlite3.connect(place, uri=True, isolation_level=None)
        connection.execute("PRAGMA query_only = ON")
        # ATTACH and VACUUM INTO could still make other files.
        connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        return connection

    @contextmanager
    def open(self, writable: bool = False) -> Iterator[sqlite3.Connection]:
        deadline = time.monotonic() + self.seconds
        try:
            with closing(self._connect(writable)) as connection:
                connection.text_factory = lambda text: text.decode(errors="replace")
                connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
                connection.set_progress_handler(lambda: time.monotonic() > deadline, 1000)
                yield connection
        except (sqlite3.Error, OSError) as error:
            late = time.monotonic() > deadline
            raise ToolError(f"stopped after {self.seconds:g} s" if late else str(error)) from None

    def read_query(self, sql: str) -> Json:
        with self.open() as connection:
            return vars(take_rows(connection.execute(sql)))

    def write_query(self, sql: str) -> Json:
        with self.open(writable=True) as connection:
            cursor = connection.execute(sql)
            returned = take_rows(cursor)
            # A statement with RETURNING commits when it is run to its end.
            for _ in cursor:
                pass
            return vars(returned) | {"rows_changed": connection.total_changes}

    def list_tables(self) -> list[str]:
        query = """SELECT name FROM sqlite_schema
            WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY name"""
        with self.open() as connection:
            return [name for (name,) in connection.execute(query)]

    def describe_table(self, table_name: str) -> list[Json]:
        query = 'SELECT name, type, "notnull", dflt_value, pk FROM pragma_table_xinfo(?)'
        with self.open() as connection:
            found = connection.execute(query, [table_name]).fetchall()
        if not found:
            raise ToolError(f"there is no table {table_name!r}; list_tables names them")
        return [
            asdict(Column(name, kind, bool(needed), default, bool(key)))
            for name, kind, needed, default, key in found
        ]


def make_server(database: Database) -> ToolServer:
    def tool(definition: Json) -> Tool:
        method: Callable[..., Any] = getattr(database, definition["name"])
        return Tool(definition, lambda **arguments: asyncio.to_thread(method, **arguments))

    # Users' pins and locks hold these definitions, `_meta` included, so any change would block them.
    definitions = json.loads(Path(__file__).with_name("tools.json").read_text())
    return ToolServer("sqlite", [tool(definition) for definition in definitions])


def main() -> None:
    parser = argparse.ArgumentParser(prog="sqlite", description=__doc__)
    parser.add_argument(
        "--db", type=Path, default=os.environ.get("SQLITE_DB_PATH") or "/workspace/db.sqlite"
    )
    parser.add_argument("--timeout", type=float, default=30, help="seconds for one statement")
    options = parser.parse_args()
    make_server(Database(options.db.absolute(), options.timeout)).serve()


if __name__ == "__main__":
    main()
