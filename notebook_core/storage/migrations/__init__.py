"""Bringing a catalog up to date with Alembic, which is imported only when there is a revision to run.

To change the schema, edit `storage/schema/` and add `versions/NNNN_what_it_does.py` with the next number as its
`revision`. A test fails until the two agree.
"""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from sqlalchemy import Connection, column, inspect, select, table

from notebook_core.errors import StorageError

logger = logging.getLogger(__name__)

# Not Alembic's default name, which another program in the same database may use.
LEDGER = "catalog_version"
FOLDER = Path(__file__).parent


def revisions() -> list[str]:
    """Oldest first."""
    return sorted(path.name.partition("_")[0] for path in (FOLDER / "versions").glob("[0-9]*.py"))


def due(connection: Connection, place: str) -> list[str]:
    """The revisions that this catalog lacks. One that a newer version has upgraded is refused."""
    known = revisions()
    if not inspect(connection).has_table(LEDGER):
        return known
    current = connection.scalar(select(table(LEDGER, column("version_num"))))
    if current not in known:
        raise StorageError(
            f"The catalog in {place} was written by a newer version of Research Notebook, and has been left as it is. "
            "Upgrade the app to open it."
        )
    return known[known.index(current) + 1 :]


def upgrade(write: Callable[[], AbstractContextManager[Connection]], place: str) -> None:
    """Each revision commits with its ledger row. `write` must keep out all other writers."""
    from alembic.migration import MigrationContext
    from alembic.operations import Operations
    from alembic.script import ScriptDirectory

    scripts = ScriptDirectory(FOLDER)
    for revision in revisions():
        try:
            with write() as connection:
                # Asked inside the transaction, since another server may have just run this revision.
                if revision in due(connection, place):
                    context = MigrationContext.configure(connection, opts={"version_table": LEDGER})
                    with Operations.context(context):
                        scripts.get_revision(revision).module.upgrade()
                    context.stamp(scripts, revision)
        except StorageError:
            raise
        except Exception as error:
            logger.exception("Revision %s of the catalog failed", revision)
            raise StorageError(
                f"The catalog in {place} could not be upgraded to revision {revision}, and that step was undone. "
                "The log has the details. Go back to the version that you had, and report this."
            ) from error
