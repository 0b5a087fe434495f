"""A server's URL, taken apart so that its password reaches the driver and nothing else."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import parse_qsl, unquote, urlsplit

from notebook_core.errors import InvalidInput, StorageError
from notebook_core.settings import APP_NAME
from notebook_core.text import one_line

POSTGRES = ("postgresql", "postgres", "postgresql+psycopg")
ORACLE = ("oracle", "oracle+oracledb")


@dataclass(frozen=True)
class Address:
    """`setting` is the variable that it came from. As text it is host, port and path, and fit to show."""

    setting: str
    scheme: str
    host: str
    port: int | None
    path: str
    user: str
    password: str = field(repr=False)
    options: Mapping[str, str] = field(repr=False)

    @classmethod
    def parse(cls, setting: str, url: str, schemes: Sequence[str]) -> Self:
        try:
            parts = urlsplit(url)
            # A bare / ? or # in a password would pass the rest of it off as a path, which messages show.
            if parts.scheme not in schemes or parts.fragment or "@" in parts.path + parts.query:
                raise ValueError
            options = dict(parse_qsl(parts.query))
            user, password = unquote(parts.username or ""), options.pop("password", unquote(parts.password or ""))
            host, path = unquote(parts.hostname or ""), unquote(parts.path.strip("/"))
            return cls(setting, parts.scheme, host, parts.port, path, user, password, options)
        except ValueError:
            raise InvalidInput(
                f"{setting} must look like {schemes[0]}://user:password@host:port/name. "
                "In a password, write @ as %40, / as %2F, ? as %3F, # as %23 and % as %25."
            ) from None

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host or "localhost"
        return host + (f":{self.port}" if self.port else "") + (f"/{self.path}" if self.path else "")

    def cause(self, error: BaseException) -> str:
        """The first line of a driver's error, without the password."""
        text = str(error).replace(self.password, "[password]") if self.password else str(error)
        return one_line(text.strip().partition("\n")[0]).rstrip(".") or type(error).__name__


@contextmanager
def needing_extra(extra: str, address: Address) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise StorageError(
            f"{address.setting} needs a driver that is not installed. In {APP_NAME}'s source folder, run: "
            f'pip install ".[{extra}]"'
        ) from error
