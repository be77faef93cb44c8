"""Where data too large for a link is kept: SQLite by default, or PostgreSQL."""

import hashlib
import hmac
import logging
import os
import re
import secrets
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import platformdirs
import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, ProgrammingError, SQLAlchemyError

from metrics.core.errors import InputError
from metrics.core.limits import MB, whole_setting

SCHEMA = 1


class ShareGone(InputError):
    """The store answered, and does not have the data."""


GONE = (
    "This link's data is not on this server. It was deleted, has expired, or the link is cut short. Ask for a new one."
)
_FOR_OTHER_CLIENTS = ("pgbouncer", "connection_limit", "pool_timeout", "supa")
"""Options that hosts put in their addresses, and that PostgreSQL's own client refuses."""
_LOCK = 0x41504558
_START = 2000
_READ_ONLY = re.compile(r"(?i)read-?only|permission denied")
_OVERHEAD = 1000
"""Bytes charged for each entry beyond its data, so that the quota also bounds their number."""

_tables = sa.MetaData()
_schema = sa.Table(
    "ap_explorer_schema", _tables, sa.Column("version", sa.Integer, primary_key=True, autoincrement=False)
)
_shares = sa.Table(
    "ap_explorer_shares",
    _tables,
    sa.Column("id", sa.String(32), primary_key=True),
    sa.Column("key_hash", sa.String(64), nullable=False),
    sa.Column("created", sa.BigInteger, nullable=False),
    sa.Column("expires", sa.BigInteger),
    sa.Column("size", sa.BigInteger, nullable=False),
    sa.Column("format", sa.Integer, nullable=False),
    sa.Column("data", sa.LargeBinary, nullable=False),
)


@dataclass(frozen=True)
class Receipt:
    """What the owner gets for stored data."""

    id: str
    key: str
    """Whoever has this can delete the data. The store keeps only its hash."""


def _hash(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


def _receipt(id: str, owner: str) -> Receipt:
    """The key follows from the owner's secret, which the key does not give away."""
    return Receipt(id, hmac.digest(owner.encode(), id.encode(), "sha256").hex()[:32])


class StoredShare(NamedTuple):
    """One entry in an owner's list. ``created`` is in seconds since 1970, and ``size`` in bytes."""

    receipt: Receipt
    created: int
    size: int


def _live(id: str) -> sa.ColumnElement[bool]:
    """The condition for the entry of this id, if it has not expired."""
    unexpired = _shares.c.expires.is_(None) | (_shares.c.expires > int(time.time()))
    return (_shares.c.id == id) & unexpired if id.isascii() and id.isalnum() else sa.false()


class Store:
    """The shared data of one host, within a quota. Entries expire after ``days``, if that is set."""

    def __init__(self, url: str | None = None, quota_mb: float = 500, days: int | None = None) -> None:
        self.quota_mb = quota_mb
        self.days = days
        self._url = url
        self._engine: sa.Engine | None = None

    @property
    def is_local(self) -> bool:
        return self._url is None or self._url.startswith("sqlite")

    def put(self, version: int, data: bytes, owner: str | None = None) -> Receipt:
        """Store the data, and return once it is committed. Nothing that is still promised is removed to make room."""
        receipt = _receipt(secrets.token_hex(16), owner or secrets.token_hex(16))
        now = int(time.time())
        with self._transaction(writing=True) as connection:
            connection.execute(_shares.delete().where(_shares.c.expires <= now))
            used = connection.scalar(sa.select(sa.func.sum(_shares.c.size))) or 0
            if used + len(data) + _OVERHEAD > self.quota_mb * MB:
                raise InputError(
                    f"This server's store is full: it has no room for {len(data) / MB:,.1f} MB within its "
                    f"{self.quota_mb:,} MB. Send the report instead."
                )
            row = {"id": receipt.id, "key_hash": _hash(receipt.key), "size": len(data) + _OVERHEAD, "format": version}
            expires = None if self.days is None else now + self.days * 86_400
            connection.execute(_shares.insert().values(**row, created=now, expires=expires, data=data))
        return receipt

    def get(self, id: str) -> tuple[int, bytes]:
        """The format and the data."""
        version, data = self._row(id, _shares.c.format, _shares.c.data)
        return version, bytes(data)

    def start(self, id: str) -> bytes:
        """The first bytes of the data."""
        return bytes(self._row(id, sa.func.substr(_shares.c.data, 1, _START))[0])

    def existing(self, ids: Iterable[str]) -> set[str]:
        """Those of the ids that are neither deleted nor expired."""
        with self._transaction(writing=False) as connection:
            return set(connection.scalars(sa.select(_shares.c.id).where(sa.or_(sa.false(), *map(_live, ids)))))

    def owned_by(self, owners: Sequence[str]) -> list[StoredShare]:
        """Newest first. The store does not know who owns what, so each entry is tried with each secret."""
        unexpired = _shares.c.expires.is_(None) | (_shares.c.expires > int(time.time()))
        wanted = sa.select(_shares.c.id, _shares.c.key_hash, _shares.c.created, _shares.c.size).where(unexpired)
        with self._transaction(writing=False) as connection:
            rows = connection.execute(wanted.order_by(_shares.c.created.desc())).all()
        tried = ((_receipt(row.id, owner), row) for row in rows for owner in owners)
        return [
            StoredShare(receipt, row.created, row.size) for receipt, row in tried if _hash(receipt.key) == row.key_hash
        ]

    def expiry(self, id: str) -> int | None:
        """When the data expires, in seconds since 1970; or None if it never does."""
        return self._row(id, _shares.c.expires)[0]

    def delete(self, receipt: Receipt) -> None:
        """Delete the data, if the receipt's key is right."""
        with self._transaction(writing=True) as connection:
            mine = _live(receipt.id) & (_shares.c.key_hash == _hash(receipt.key))
            if not connection.execute(_shares.delete().where(mine)).rowcount:
                raise InputError("Nothing was deleted: the data is already gone, or the deletion link is cut short.")

    def _row(self, id: str, *columns: sa.ColumnElement[Any]) -> sa.Row[*tuple[Any, ...]]:
        with self._transaction(writing=False) as connection:
            row = connection.execute(sa.select(*columns).where(_live(id))).first()
        if row is None:
            raise ShareGone(GONE)
        return row

    def _connect(self) -> sa.Engine:
        if self._url is None:
            folder = platformdirs.user_data_path("ap-explorer", appauthor=False)
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            url = sa.URL.create("sqlite", database=str(folder / "shares.sqlite"))
        else:
            url = sa.make_url(self._url)
        options: dict[str, object] = {} if "timeout" in url.query else {"timeout": 30}
        if url.drivername.startswith("postgres"):
            # Whichever driver the address names, ours is psycopg 3. Without prepared statements, any pooler will do.
            url = url.set(drivername="postgresql+psycopg").difference_update_query(_FOR_OTHER_CLIENTS)
            options = {"prepare_threshold": None}
            if "connect_timeout" not in url.query:
                options["connect_timeout"] = 5
        engine = sa.create_engine(url, poolclass=sa.NullPool, connect_args=options, hide_parameters=True)
        with engine.begin() as connection:
            if sa.inspect(connection).has_table(_schema.name) and connection.scalar(sa.select(_schema.c.version)):
                return engine  # without a write, so that a read-only store still opens its links
        with engine.begin() as connection:
            _lock(connection)
            _tables.create_all(connection)
            if connection.scalar(sa.select(_schema.c.version)) is None:
                connection.execute(_schema.insert().values(version=SCHEMA))
        return engine

    @contextmanager
    def _transaction(self, writing: bool) -> Iterator[sa.Connection]:
        try:
            self._engine = self._engine or self._connect()
            with self._engine.begin() as connection:
                if writing:
                    _lock(connection)
                if connection.scalar(sa.select(_schema.c.version)) != SCHEMA:
                    raise InputError("The store was set up by a newer version of AP Explorer. The host must upgrade.")
                yield connection
        except InputError:
            raise
        except (SQLAlchemyError, OSError, ImportError, ValueError) as error:
            self._engine = None
            if _READ_ONLY.search(str(getattr(error, "orig", error))):
                logging.getLogger(__name__).error("The share store cannot be written: %s", error)
                raise InputError(
                    "This server's store of shared data cannot be written to, and only its host can change that. "
                    "Send the report instead."
                ) from None
            is_wrong = isinstance(error, ArgumentError | ProgrammingError | ImportError | ValueError)
            if is_wrong or "unable to open database" in str(error):  # waiting will not help
                logging.getLogger(__name__).error(
                    "AP_EXPLORER_STORE_URL is wrong: %s", getattr(error, "orig", type(error))
                )
                raise InputError(
                    "This server's store of shared data is set up wrongly. "
                    "Its host must correct AP_EXPLORER_STORE_URL; the rest of the app works."
                ) from None
            logging.getLogger(__name__).warning("The share store failed: %s", error)
            raise InputError(
                "The store of shared data cannot be reached. Try again later; the rest of the app works."
            ) from None


def _lock(connection: sa.Connection) -> None:
    """One writer at a time, across processes, so that two cannot both take the last room."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("PRAGMA secure_delete = ON")
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_LOCK)))


def configured() -> Store:
    """The host's store. Streamlit copies top-level secrets into the environment, so both can set it."""
    quota = whole_setting("STORE_MB", least=0)
    if quota is None:
        quota = 500
    return _store(os.environ.get("AP_EXPLORER_STORE_URL") or None, quota, whole_setting("STORE_DAYS"))


_store = lru_cache(maxsize=1)(Store)
