import pytest


@pytest.fixture
def shared(workspace):
    """The settings that put another server on the workspace's back ends."""
    settings = workspace.settings
    return {
        "NOTEBOOK_DATABASE_URL": settings.database_url,
        "NOTEBOOK_CHROMA_URL": settings.chroma_url,
        "NOTEBOOK_CHECKPOINT_URL": settings.checkpoint_url,
    }


@pytest.fixture
def second(request, open_workspace, shared, tmp_path):
    """Another server, with a data folder and connections of its own."""
    model = request.getfixturevalue("model").environment if "model" in request.fixturenames else {}
    return open_workspace(NOTEBOOK_DATA_DIR=str(tmp_path / "second"), **shared, **model)
