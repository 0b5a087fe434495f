"""What happens when a copy does not read back as its original does."""

from notebook_core.errors import StorageError


def require_same(what: str, same: bool) -> None:
    if not same:
        raise StorageError(
            f"The copy of {what} differs from the data folder's, so the migration was stopped. "
            "The data folder is as it was. Check the servers, then migrate again."
        )
