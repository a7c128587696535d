"""The tables, and the rules that hold for all of them: retention and forgetting."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from filelock import FileLock

from rasa_medqa.breaker import shared_breaker
from rasa_medqa.errors import MedqaError, UnavailableError
from rasa_medqa.files.database import empty_log
from rasa_medqa.files.private import make_private_file, make_private_folder

from .deadlines import busy_for_at_most, cut_after, ping

FORMAT = 2
SCHEMA = sa.MetaData()
SECONDS_A_DAY = 86_400
# A patient waits while a server that has gone is tried.
_POSTGRESQL = {
    "connect_timeout": 3,  # Seconds.
    "tcp_user_timeout": 5000,  # Milliseconds.
}
# A writer waits this many seconds for another, such as a restore.
_BUSY_SECONDS = 30
_SQLITE = {"check_same_thread": False, "timeout": _BUSY_SECONDS}
# The deadline of a transaction that a patient waits for, and of the wait for a connection.
_PROMPT_SECONDS = 5
_DOUBLE = sa.Float(precision=53)


def _log(name: str, *items: sa.Column | sa.Index, **options: Any) -> sa.Table:
    """Define a table whose rows are numbered and have a time."""
    return sa.Table(
        f"medqa_{name}",
        SCHEMA,
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("time", _DOUBLE, nullable=False, index=True, default=time.time),
        *items,
        **options,
    )


def _personal(name: str, /, **columns: Any) -> sa.Table:
    """Define a log whose every row belongs to one sender."""
    return _log(
        name,
        sa.Column("sender", sa.Text, nullable=False),
        *(sa.Column(column, kind, nullable=False) for column, kind in columns.items()),
        sa.Index(f"medqa_{name}_by_sender", "sender", "id"),
    )


def _texts(*names: str) -> list[sa.Column]:
    return [sa.Column(name, sa.Text, nullable=False, default="") for name in names]


VERSION = sa.Table("medqa_version", SCHEMA, sa.Column("format", sa.Integer))
TURNS = _personal("turns", events=sa.Text, state=sa.Text)
OUTCOMES = _personal("outcomes", decision=sa.Text, triage=sa.Text, seconds=sa.Float)
FEEDBACK = _personal(
    "feedback", question=sa.Text, entry_id=sa.Text, verdict=sa.Text, handled=sa.Boolean
)
# Questions that a person has attached to an entry. They outlast the retention period.
LESSONS = _personal("lessons", question=sa.Text, entry_id=sa.Text)
PROPOSALS = sa.Table(
    "medqa_proposals",
    SCHEMA,
    sa.Column("key", sa.Text, primary_key=True),
    *(sa.Column(name, sa.Text, nullable=False) for name in ("kind", "names", "type", "status")),
    sa.Column("score", sa.Float, nullable=False),
    sa.Column("examples", sa.Text, nullable=False),
)
USERS = sa.Table(
    "medqa_users",
    SCHEMA,
    sa.Column("name", sa.Text, primary_key=True),
    *_texts("full_name", "roles", "password_hash"),
    sa.Column("is_active", sa.Boolean, nullable=False),
    sa.Column("last_sign_in", _DOUBLE),
)
# Backups leave out a table with this mark: a restore must not revive a session that has ended.
TRANSIENT = {"is_transient": True}
SESSIONS = sa.Table(
    "medqa_sessions",
    SCHEMA,
    sa.Column("digest", sa.Text, primary_key=True),
    *_texts("name", "credential"),
    sa.Column("expires", _DOUBLE, nullable=False),
    sa.Column("last_seen", _DOUBLE, nullable=False),
    info=TRANSIENT,
)
SIGN_IN_ATTEMPTS = _log("sign_in_attempts", *_texts("name", "address"), info=TRANSIENT)
AUDIT = _log("audit", *_texts("actor", "action", "target", "detail", "address"))
IMPORTS = sa.Table(
    "medqa_imports",
    SCHEMA,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("time", _DOUBLE, nullable=False),
    *_texts("actor", "name", "undone_by"),
    *(sa.Column(name, sa.Integer, nullable=False) for name in ("added", "changed", "removed")),
    sa.Column("has_ended", sa.Boolean, nullable=False),
)
# Work that the console does in the background. Any worker can report on it.
JOBS = sa.Table(
    "medqa_jobs",
    SCHEMA,
    sa.Column("key", sa.Text, primary_key=True),
    *_texts("actor", "state"),
    sa.Column("last_seen", _DOUBLE, nullable=False),
    info=TRANSIENT,
)
# The live queue, with one row for each patient, and the messages that bypass the bot.
HANDOVERS = sa.Table(
    "medqa_handovers",
    SCHEMA,
    sa.Column("sender", sa.Text, primary_key=True),
    *_texts("channel", "reason", "text", "agent"),
    sa.Column("status", sa.Text, nullable=False, index=True),
    sa.Column("is_unanswered", sa.Boolean, nullable=False),
    sa.Column("time", _DOUBLE, nullable=False, index=True),
    sa.Column("deadline", _DOUBLE, nullable=False, index=True),
    sa.Column("writing_until", _DOUBLE, nullable=False, index=True),
    sa.Column("last_seen", _DOUBLE, nullable=False),
)
STAFF_MESSAGES = _personal(
    "staff_messages", author=sa.Text, name=sa.Text, text=sa.Text, photo=sa.Text, delivery=sa.Text
)
sa.Index("medqa_staff_messages_by_delivery", STAFF_MESSAGES.c.delivery)
TEST_CASES = sa.Table(
    "medqa_test_cases",
    SCHEMA,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("time", _DOUBLE, nullable=False, default=time.time),
    *_texts("turns", "titles", "expect", "entry_id", "author", "latest", "last_pass"),
)
# Who decided a proposal, and as JSON all that is needed to take that back.
TERM_DECISIONS = _log("term_decisions", *_texts("key", "actor", "decision"))
# What the retention period applies to.
_EXPIRING = (TURNS, OUTCOMES, FEEDBACK, HANDOVERS, STAFF_MESSAGES)


def storable(text: str) -> str:
    """Return a text that a database takes. JSON may hold half an emoji or a NUL."""
    return text.encode("utf-8", "replace").decode().replace("\0", "")


def _tune_sqlite(connection: Any, _: object) -> None:
    for pragma in ("journal_mode = WAL", "synchronous = NORMAL", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")


@cache
def _shared_engine(address: str | sa.engine.URL, *, is_local: bool) -> sa.engine.Engine:
    """Return the process's one pool of connections to a database."""
    engine = sa.create_engine(
        address,
        connect_args=_SQLITE if is_local else _POSTGRESQL,
        poolclass=sa.pool.QueuePool,
        pool_timeout=_PROMPT_SECONDS,
        hide_parameters=True,
        future=True,
    )
    if is_local:
        sa.event.listen(engine, "connect", _tune_sqlite)
    else:
        sa.event.listen(engine, "checkout", ping)
    return engine


@contextmanager
def _explained() -> Iterator[None]:
    """Turn a failure of the database into an error for the operator."""
    try:
        yield
    except (sa.exc.DBAPIError, sa.exc.TimeoutError) as error:
        cause = str(getattr(error, "orig", error)).strip().splitlines()[0]
        raise UnavailableError(f"The database of conversations failed: {cause}") from None


class Records:
    """Connects on first use, and again after the server has been away. Threads may share one."""

    def __init__(self, state: Path, url: str = "") -> None:
        self._state = state
        self._file = state.resolve() / "records.sqlite"
        self._is_checked = False
        self.is_local = not url
        if url:
            address = url.replace("postgres://", "postgresql://", 1)
        else:
            address = sa.engine.URL.create("sqlite", database=str(self._file))
        self._engine = _shared_engine(address, is_local=self.is_local)
        self._breaker = shared_breaker(str(address))

    def _check_format(self) -> None:
        make_private_folder(self._state)
        if self.is_local:
            make_private_file(self._file)
        with FileLock(self._state / "records.lock"), self._engine.begin() as connection:
            if not self.is_local:
                connection.execute(sa.text("SELECT pg_advisory_xact_lock(hashtext('medqa'))"))
            VERSION.create(connection, checkfirst=True)
            found = connection.scalar(sa.select(VERSION.c.format))
            if found is not None and found > FORMAT:
                raise MedqaError(
                    f"The records were written by a newer rasa-medqa (format {found})."
                )
            # Later formats have only added tables.
            SCHEMA.create_all(connection)
            if found != FORMAT:
                connection.execute(VERSION.delete())
                connection.execute(VERSION.insert().values(format=FORMAT))
        self._is_checked = True

    @contextmanager
    def begin(self, *, promptly: bool = False) -> Iterator[Any]:
        """Yield a connection that commits if the block succeeds. `promptly` sets a deadline."""
        with self._breaker.calling(), _explained():
            if not self._is_checked:
                self._check_format()
            connection = self._engine.connect()
        with _explained(), connection:
            deadline = self._deadline(connection.connection) if promptly else nullcontext()
            with deadline, connection.begin():
                yield connection

    def _deadline(self, connection: Any) -> AbstractContextManager[None]:
        if self.is_local:
            return busy_for_at_most(_PROMPT_SECONDS, _BUSY_SECONDS, connection.dbapi_connection)
        return cut_after(_PROMPT_SECONDS, connection.dbapi_connection)

    def add(self, table: sa.Table, **values: object) -> None:
        """Insert one row."""
        with self.begin(promptly=True) as connection:
            connection.execute(table.insert(), values)

    def rows(self, query: Any, **parameters: object) -> list[Any]:
        """Return a query's rows."""
        with self.begin() as connection:
            return list(connection.execute(query, parameters))

    def page(self, query: Any, number: int, size: int) -> tuple[list[Any], int]:
        """Return one page of a query's rows, counted from 0, and how many there are in all."""
        counting = sa.select(sa.func.count()).select_from(query.order_by(None).subquery())
        [(total,)] = self.rows(counting)
        return self.rows(query.limit(size).offset(number * size)), total

    def expire(self, days: int) -> int:
        """Remove what is older than the retention period, and return the number of rows."""
        oldest = time.time() - days * SECONDS_A_DAY
        return self._delete({table: table.c.time < oldest for table in _EXPIRING})

    def forget(self, sender: str) -> int:
        """Remove every row about one sender, and return their number."""
        return self._delete({table: table.c.sender == sender for table in (*_EXPIRING, LESSONS)})

    def _delete(self, conditions: dict[sa.Table, Any]) -> int:
        count = 0
        with self.begin() as connection:
            for table, condition in conditions.items():
                count += connection.execute(table.delete().where(condition)).rowcount
        if count and self.is_local:
            # The write-ahead log still holds the deleted text.
            empty_log(self._file, seconds=0)
        return count
