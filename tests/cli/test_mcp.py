import asyncio
import os
import sys

from mcp import Client, StdioServerParameters

from notebook_core.storage.folder_lock import FolderLock
from tests.support.server import ROOT


def test_an_assistant_searches_reads_asks_and_takes_notes(folder, workspace, open_workspace, notebook, trial):
    workspace.close()
    arguments = ["-m", "notebook_core", "mcp"]
    command = StdioServerParameters(command=sys.executable, args=arguments, cwd=ROOT, env=dict(os.environ))

    async def assist():
        async with Client(command) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                assert not result.is_error, result.content
                return result.structured_content

            tools = {tool.name: tool.annotations.read_only_hint for tool in (await client.list_tools()).tools}
            assert [name for name, read_only in tools.items() if not read_only] == ["ask", "add_note"]
            listed, found = await asyncio.gather(call("list_notebooks"), call("search_passages", query="mortality"))
            FolderLock(folder / "data").close()
            assert listed["result"][0]["id"] == notebook
            page = await call("read_page", source_id=found["result"][0]["source_id"], page=1)
            assert "Mortality fell" in page["text"]
            answer = await call("ask", question="How many patients were enrolled?", notebook="Tests")
            assert answer["citations"][0]["source_id"] == trial
            missing = await client.call_tool("read_page", {"source_id": trial, "page": 9})
            assert missing.is_error
            assert "has no page 9" in missing.content[0].text
            await call("add_note", content="412 patients.", title="Size")

    asyncio.run(assist())
    assert [note.title for note in open_workspace().notes.all(notebook)] == ["Size"]
