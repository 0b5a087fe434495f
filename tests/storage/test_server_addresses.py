import sys
import traceback

import pytest

from notebook_core.errors import InvalidInput, StorageError
from notebook_core.storage.servers.address import ORACLE, Address
from tests.support.server import free_port

pytestmark = pytest.mark.embedded_only


@pytest.mark.parametrize(
    "url", ["mysql://me:hush@db/x", "postgresql://me:1/hush@db/x", "postgresql://me:1#hush@db", "postgresql://me:hush"]
)
def test_a_malformed_url_is_refused_without_being_shown(open_workspace, url):
    with pytest.raises(InvalidInput, match="NOTEBOOK_DATABASE_URL must look like") as raised:
        open_workspace(NOTEBOOK_DATABASE_URL=url)
    assert "hush" not in "".join(traceback.format_exception(raised.value, limit=0))


@pytest.mark.parametrize(
    ("setting", "scheme", "driver"),
    [("NOTEBOOK_DATABASE_URL", "postgresql", "psycopg"), ("NOTEBOOK_CHECKPOINT_URL", "oracle", "oracledb")],
)
def test_a_server_that_is_not_there_is_named_without_its_password(open_workspace, setting, scheme, driver):
    pytest.importorskip(driver)
    place = f"127.0.0.1:{free_port()}/notebook"
    with pytest.raises(StorageError, match=f"{place}.*{setting}") as raised:
        open_workspace(**{setting: f"{scheme}://me:hush%40word@{place}"})
    assert "hush" not in "".join(traceback.format_exception(raised.value, limit=0))


@pytest.mark.parametrize(
    ("setting", "extra", "module"),
    [("NOTEBOOK_DATABASE_URL", "postgres", "advisory_locks"), ("NOTEBOOK_CHECKPOINT_URL", "oracle", "oracle")],
)
def test_a_missing_driver_names_the_install_command(open_workspace, monkeypatch, setting, extra, module):
    monkeypatch.setitem(sys.modules, f"notebook_core.storage.servers.{module}", None)
    with pytest.raises(StorageError, match=rf'pip install ".\[{extra}\]"'):
        open_workspace(**{setting: f"{extra}://127.0.0.1/notebook"})


def test_credentials_may_hold_any_character():
    address = Address.parse("URL", "oracle://lab%2F1:a%40b%2Fc%25@[::1]:1522/FREEPDB1", ORACLE)
    assert (address.user, address.password, str(address)) == ("lab/1", "a@b/c%", "[::1]:1522/FREEPDB1")
    assert "a@b" not in repr(address) + address.cause(ValueError("a@b/c% was refused"))
