import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect, text

from notebook_core.errors import StorageError
from notebook_core.storage import migrations
from notebook_core.storage.schema import metadata
from tests.support.server import ROOT

# On SQLite this copies and drops a table that others cascade from.
WIDEN = """
    with op.batch_alter_table("notebooks") as table:
        table.add_column(sa.Column("colour", sa.Text))
        table.alter_column("description", nullable=True)
"""
FAIL = """
    op.create_table("half_done", sa.Column("id", sa.Text))
    op.execute("DELETE FROM notebook_sources")
    raise RuntimeError("The power went.")
"""


@pytest.fixture
def release(tmp_path, monkeypatch):
    """Stands for installing a later version, with one more revision."""
    folder = shutil.copytree(migrations.FOLDER, tmp_path / "migrations")

    def release(body):
        monkeypatch.setattr(migrations, "FOLDER", folder)
        last = migrations.revisions()[-1]
        revision = f"{int(last) + 1:04}"
        head = f"import sqlalchemy as sa\nfrom alembic import op\nrevision, down_revision = {revision!r}, {last!r}\n"
        (folder / "versions" / f"{revision}_later.py").write_text(f"{head}def upgrade():{body}")
        return revision

    return release


def test_the_revisions_build_exactly_the_declared_schema(workspace):
    with workspace.catalog.read() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": migrations.LEDGER})
        differences = compare_metadata(context, metadata)
        assert context.get_current_revision() == migrations.revisions()[-1]
        if connection.dialect.name == "sqlite":
            counted = connection.scalars(text("SELECT name FROM sqlite_master WHERE sql LIKE '%AUTOINCREMENT%'"))
            assert set(counted) == {"passages", "term_blocks"}
    tables = [change[1].table if change[0].endswith("index") else change[1] for change in differences]
    assert [table for table in tables if not table.name.startswith(("checkpoint", "store"))] == []


def test_an_upgrade_keeps_the_data(release, workspace, open_workspace, notebook, trial):
    workspace.close()
    revision = release(WIDEN)
    upgraded = open_workspace()
    assert [source.id for source in upgraded.sources.in_notebook(notebook)] == [trial]
    with upgraded.catalog.read() as connection:
        assert connection.scalars(text("SELECT colour FROM notebooks")).all() == [None]
    if not upgraded.stores.shared:
        with closing(sqlite3.connect(upgraded.catalog.path.with_name(f"catalog-before-{revision}.sqlite"))) as copy:
            assert copy.execute("SELECT id FROM sources").fetchall() == [(trial,)]
            assert copy.execute(f"SELECT * FROM {migrations.LEDGER}").fetchall() == [(migrations.revisions()[-2],)]


def test_a_failed_revision_is_undone_and_those_before_it_stay(release, workspace, open_workspace, notebook, trial):
    workspace.close()
    good, bad = release(WIDEN), release(FAIL)
    with pytest.raises(StorageError, match=f"could not be upgraded to revision {bad}"):
        open_workspace()
    (migrations.FOLDER / "versions" / f"{bad}_later.py").unlink()
    reopened = open_workspace()
    assert [source.id for source in reopened.sources.in_notebook(notebook)] == [trial]
    with reopened.catalog.read() as connection:
        assert connection.scalar(text(f"SELECT version_num FROM {migrations.LEDGER}")) == good
        assert not inspect(connection).has_table("half_done")


def test_a_catalog_of_a_newer_version_is_refused_and_left_alone(release, open_workspace, tmp_path):
    revision = release(WIDEN)
    open_workspace().close()
    (migrations.FOLDER / "versions" / f"{revision}_later.py").unlink()
    files = {path: path.read_bytes() for path in (tmp_path / "data").rglob("*.sqlite")}
    with pytest.raises(StorageError, match="newer version"):
        open_workspace()
    assert {path: path.read_bytes() for path in (tmp_path / "data").rglob("*.sqlite")} == files


@pytest.mark.embedded_only
def test_servers_that_start_together_set_up_one_database(new_shared, open_workspace, tmp_path):
    shared = new_shared()
    with ThreadPoolExecutor(3) as pool:
        one, *others = pool.map(lambda name: open_workspace(NOTEBOOK_DATA_DIR=str(tmp_path / name), **shared), "abc")
    notebook = one.notebooks.create("Lab")
    assert [other.notebooks.all() for other in others] == [[notebook], [notebook]]


@pytest.mark.embedded_only
def test_a_catalog_that_is_up_to_date_opens_without_alembic_or_drivers(workspace):
    workspace.close()
    script = (
        "import pathlib, sys; from notebook_core.storage import stores\n"
        "stores.SqliteCatalog(pathlib.Path(sys.argv[1]))\n"
        "print(sorted({'alembic', 'psycopg', 'oracledb'} & sys.modules.keys()))"
    )
    output = subprocess.check_output([sys.executable, "-c", script, workspace.catalog.path], cwd=ROOT, text=True)
    assert output.strip() == "[]"
