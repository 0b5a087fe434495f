import json
import os

import pytest
from typer.testing import CliRunner

from notebook_core.cli.app import create_app
from tests.conftest import TRIAL
from tests.support.server import clean_environment


@pytest.fixture
def folder(tmp_path, monkeypatch, encoders):
    """The working directory, with trial.txt in it and data/ as the data folder."""
    monkeypatch.chdir(tmp_path)
    for name in os.environ.keys() - clean_environment().keys():
        monkeypatch.delenv(name)
    monkeypatch.setenv("NOTEBOOK_DATA_DIR", str(tmp_path / "data"))
    (tmp_path / "trial.txt").write_text(TRIAL)
    return tmp_path


@pytest.fixture
def run(folder):
    """Runs a command, and checks its exit code. With --json it returns the parsed output."""

    def run(*arguments, code=0, **options):
        result = CliRunner().invoke(create_app(), [str(argument) for argument in arguments], **options)
        assert result.exit_code == code, result.output
        return json.loads(result.stdout) if "--json" in arguments else result

    return run
