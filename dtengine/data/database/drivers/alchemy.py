"""Any other database, through SQLAlchemy and a driver that the user has installed."""

from contextlib import suppress

from dtengine.data.database.address import Address, Secrets
from dtengine.data.database.queries import TableName
from dtengine.data.database.session import Session
from dtengine.errors import DataError

_READ_ONLY = ("postgresql", "redshift", "cockroachdb", "mysql", "mariadb", "oracle")
_SYSTEM_SCHEMAS = ("information_schema", "pg_catalog", "sys")


class Driver(Session):
    guards = False

    def __init__(self, address: Address, secrets: Secrets, writing: bool) -> None:
        try:
            import sqlalchemy
        except ImportError:
            raise DataError(
                f"This {address.scheme} URL needs SQLAlchemy and a driver, which pip can install and the installed "
                "app lacks. Built in are postgresql, mysql, mssql, sqlite and duckdb, with their own options."
            ) from None
        options = {**dict(address.options), **secrets}
        password = options.pop("password", None)
        user, host, database = (
            each or None for each in (address.user, address.host.strip("[]"), address.database)
        )
        url = sqlalchemy.URL.create(address.scheme, user, password, host, address.port, database, options)
        try:
            self._engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
        except (ImportError, sqlalchemy.exc.NoSuchModuleError):
            raise DataError(f"No driver for {address.scheme} is installed. Install it with pip.") from None
        self._outer = self._engine.connect()
        self.connection = self._outer.connection.dbapi_connection
        if not writing and self._engine.name in _READ_ONLY:
            self._outer.exec_driver_sql("SET TRANSACTION READ ONLY")

    def tables(self) -> list[TableName]:
        from sqlalchemy import inspect

        inspector = inspect(self._outer)
        return [
            TableName("" if schema == inspector.default_schema_name else schema, name)
            for schema in inspector.get_schema_names()
            if schema.lower() not in _SYSTEM_SCHEMAS
            for name in (*inspector.get_table_names(schema), *inspector.get_view_names(schema))
        ]

    def interrupt(self) -> None:
        """The database API has no way to. These are the names that drivers give to theirs."""
        for name in ("cancel", "interrupt"):
            with suppress(AttributeError):
                getattr(self.connection, name)()

    def close(self) -> None:
        self._outer.close()

    @staticmethod
    def reason(error: Exception) -> str:
        return str(getattr(error, "orig", None) or error)

    @staticmethod
    def wants_password(error: Exception) -> bool:
        return "password" in str(error).lower()
