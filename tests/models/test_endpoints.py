import stat
import sys
import threading
from dataclasses import replace

import pytest
from langchain_core.messages import HumanMessage

from notebook_core.errors import InvalidInput, ModelError
from notebook_core.models.chat import ChatModel, list_models
from notebook_core.models.endpoints import Endpoint
from notebook_core.models.providers import Connection
from tests.support.chatting import files_holding
from tests.support.model import KEY
from tests.support.server import free_port


@pytest.fixture
def workspace(open_workspace):
    return open_workspace()


def test_a_saved_key_is_in_one_owner_only_file(workspace, model):
    endpoint = workspace.endpoints.save(Endpoint("Lab", model.url, ("scripted",)), KEY)
    workspace.endpoints.resolve().test()
    assert model.keys == [f"Bearer {KEY}"]
    assert files_holding(workspace.settings.data_dir, KEY) == ["secrets.json"]
    if sys.platform != "win32":
        assert stat.S_IMODE((workspace.settings.data_dir / "secrets.json").stat().st_mode) == 0o600
    workspace.endpoints.delete(endpoint.id)
    assert (workspace.endpoints.resolve(), files_holding(workspace.settings.data_dir, KEY)) == (None, [])


def test_a_key_never_follows_an_endpoint_to_another_address(workspace, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    endpoint = workspace.endpoints.save(Endpoint("Lab", f"{model.url}/old", ("scripted",)), KEY)
    assert workspace.endpoints.has_key(workspace.endpoints.save(replace(endpoint, name="Renamed")))
    workspace.endpoints.save(replace(endpoint, base_url=model.url))
    workspace.endpoints.resolve().test()
    assert model.keys == ["Bearer none"]


def test_a_key_in_the_environment_is_used_only_after_one_click(open_workspace, model):
    model.models = ["text-embedding-3-small", "gpt-4o-mini", "gpt-5-mini", "gpt-5"]
    workspace = open_workspace(OPENAI_API_KEY=KEY, OPENAI_BASE_URL=model.url)
    assert (workspace.endpoints.resolve(), workspace.endpoints.environment_key_unused, model.keys) == (None, True, [])
    workspace.endpoints.use_environment_key()
    assert (workspace.endpoints.resolve().name, workspace.endpoints.resolve().connection.key) == ("gpt-5-mini", KEY)
    assert files_holding(workspace.settings.data_dir, KEY) == []


def test_a_chat_whose_model_is_gone_is_not_sent_to_another(workspace, model):
    workspace.endpoints.save(Endpoint("Cloud", model.url, ("scripted",)))
    local = workspace.endpoints.save(Endpoint("Local", model.url, ("other",)))
    chosen = workspace.endpoints.options()[-1].id
    workspace.endpoints.delete(local.id)
    for override in (chosen, "other"):
        with pytest.raises(ModelError, match="not set up"):
            workspace.endpoints.resolve(override)


def test_replacing_the_default_model_keeps_a_model_answering(workspace, model):
    endpoint = workspace.endpoints.save(Endpoint("Lab", model.url, ("scripted",)))
    workspace.endpoints.save(replace(endpoint, models=("other",)))
    assert workspace.endpoints.resolve().name == "other"


@pytest.mark.parametrize("url", ["", "localhost:1234", "https://<resource>.example", "http://user:key@localhost/v1"])
def test_an_unfit_address_is_refused(workspace, url):
    with pytest.raises(InvalidInput, match="base URL"):
        workspace.endpoints.save(Endpoint("Lab", url, ("scripted",)))


def fault_of(connection):
    with pytest.raises(ModelError) as raised:
        ChatModel(connection, "scripted", 8000).reply([HumanMessage("Hello")], threading.Event())
    return raised.value


def test_silence_is_a_time_out(model):
    model.hold()
    assert fault_of(Connection("Lab", model.url, KEY, 0.3)).fault == "timeout"


@pytest.mark.parametrize(
    ("status", "words", "fault"),
    [
        (504, "Upstream took too long to respond", "timeout"),
        (500, "model runner failed: file not found", "other"),
        (400, "Invalid model: scripted", "model"),
        (400, "API key not valid", "key"),
        (400, "prompt is too long", "overflow"),
    ],
)
def test_providers_own_wordings_are_told_apart(model, status, words, fault):
    model.fault = (status, words)
    assert fault_of(Connection("Lab", model.url, KEY, 30)).fault == fault


def test_a_server_that_is_not_running_is_unreachable():
    assert fault_of(Connection("Lab", f"http://127.0.0.1:{free_port()}/v1", KEY, 5)).fault == "unreachable"


def test_a_web_page_is_not_taken_for_an_endpoint(model):
    model.fault = "garbage"
    with pytest.raises(ModelError, match="Check the base URL"):
        list_models(Connection("Lab", model.url, KEY, 5))
