import asyncio
import re

import pytest
import typer

from notebook_core.cli.app import EXIT_CODES, create_app
from notebook_core.client import records
from notebook_core.mcp_server import create_server
from notebook_core.settings import Settings
from tests.support.server import ROOT

COMMAND = typer.main.get_command(create_app())
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CLI = (ROOT / "docs" / "cli.md").read_text(encoding="utf-8")


def row(section, name):
    """The first table row of cli.md, after a heading, that starts with this name."""
    found = re.search(rf"^\| `{name}\b.*$", CLI.partition(f"## {section}")[2], re.MULTILINE)
    assert found, f"docs/cli.md has no row for {name}"
    return found[0]


def flags(command):
    return {flag for parameter in command.params for flag in parameter.opts if flag.startswith("--")}


@pytest.mark.parametrize("name", COMMAND.commands)
def test_each_command_is_listed_with_exactly_its_options(name):
    assert set(re.findall(r"`(--[a-z-]+)", row("Commands", name))) == flags(COMMAND.commands[name])


def test_shared_options_and_exit_codes_are_listed():
    assert [flag for flag in flags(COMMAND) if f"`{flag}" not in CLI] == []
    assert [code for code in EXIT_CODES.values() if f"\n| {code} |" not in CLI] == []


def test_exactly_the_settings_that_are_read_are_listed():
    read = set()

    class Watched(dict):
        def get(self, name, default=None):
            read.add(name)
            return default

    Settings.from_environment(Watched())
    table = (ROOT / "docs" / "install.md").read_text(encoding="utf-8").partition("## Settings")[2]
    assert set(re.findall(r"`([A-Z]+_[A-Z_]+)`", table)) == read
    for page in PAGES:
        assert set(re.findall(r"\bNOTEBOOK_[A-Z_]+", page.read_text(encoding="utf-8"))) <= read, page.name


def test_tools_and_result_fields_are_listed():
    for tool in asyncio.run(create_server(Settings.from_environment()).list_tools()):
        assert [name for name in tool.input_schema["properties"] if f"`{name}`" not in row("MCP", tool.name)] == []
    fields = {name for record in records.Record.__subclasses__() for name in record.model_fields}
    assert [name for name in fields if f"`{name}`" not in CLI] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
