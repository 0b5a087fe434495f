"""migrate."""

from notebook_core.cli.terminal import AsJson, note, progress, say, say_json
from notebook_core.settings import Settings
from notebook_core.text import counted


def migrate(as_json: AsJson = False) -> None:
    """Copy the data folder into the shared back ends, and verify the copy.

    Name them in NOTEBOOK_DATABASE_URL, NOTEBOOK_CHROMA_URL and NOTEBOOK_CHECKPOINT_URL. The app must be stopped.
    """
    from notebook_core.migrate.folder import migrate as migrate_folder

    settings = Settings.from_environment()
    with progress("Copying: ") as show:
        copied = migrate_folder(settings, show)
    if as_json:
        say_json(copied)
    else:
        say(
            f"Copied and verified {counted(copied.chats, 'chat')}, {counted(copied.memories, 'memory', 'memories')}, "
            f"{counted(copied.originals, 'original')}, {counted(copied.vectors, 'vector')} "
            f"and {counted(copied.rows, 'catalog row')}."
        )
    note(f"Start the app with the same settings. The data in {settings.data_dir} is still there.")
