"""`tieout mcp`, through the official client on standard input and output."""

import asyncio
import os
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters
from rooms import build
from team import NOTE, QUESTION
from test_check_with_a_model import tieout as command
from test_cli import COMMAND

import tieout
from tieout.mcp.results import MOST_CHARACTERS

GATEWAY = "research.execute_or_preview"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "open").mkdir()
    (tmp_path / "open" / "note.md").write_text(NOTE)
    (tmp_path / "secret.md").write_text("Revenue was $77 million in 2031.")
    return tmp_path / "open"


class Assistant:
    def __init__(self, client):
        self.client = client

    async def gets(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        return result.structured_content

    async def is_told(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error, result.content
        return result.content[0].text


def session(script, *arguments):
    async def run():
        server = StdioServerParameters(command=str(COMMAND), args=["mcp", *map(str, arguments)], env=dict(os.environ))
        async with Client(server) as client:
            await script(Assistant(client))

    asyncio.run(run())


def test_an_assistant_reads_searches_asks_underwrites_and_has_its_claims_checked(folder):
    room = build(folder)
    (folder / "long.md").write_text("\n\n".join(f"Paragraph {n} says little. " * 20 for n in range(200)))

    async def script(assistant):
        tools = {tool.name: tool for tool in (await assistant.client.list_tools()).tools}
        assert set(tools) == {"read", "search", "check", "research", "underwrite", GATEWAY}
        assert all(tool.output_schema and tool.description for tool in tools.values())
        assert set(tools[GATEWAY].input_schema["required"]) == {
            "task_id",
            "intent",
            "resource_id",
            "action",
            "idempotency_key",
        }
        start, blocks = 0, []
        while start is not None:
            part = await assistant.gets("read", path="long.md", start=start)
            assert len(str(part)) < 1.2 * MOST_CHARACTERS
            start, blocks = part.get("next_start"), blocks + part["blocks"]["items"]
        assert len(blocks) == 200
        assert (await assistant.gets("search", query="quince"))["hits"]["items"][0]["file"] == "note.md"
        assert (await assistant.gets("research", question=QUESTION, paths=["note.md"]))["answer"]["value"] == 5e6
        claims = "Revenue was $5 million in 2031. Revenue was $8 million in 2031."
        checked = (await assistant.gets("check", text=claims, against=["note.md"]))["claims"]["items"]
        assert [(claim["verdict"], claim["quotes"][0]["file"]) for claim in checked] == [
            ("contradicted", "note.md"),
            ("supported", "note.md"),
        ]
        memo = await assistant.gets("underwrite", room=str(room))
        assert (memo["ruling"], "Draft" in Path(memo["memo"]).read_text()) == ("APPROVE", True)

    session(script, folder)


def test_every_tool_is_confined_to_the_folders(folder):
    secret = folder.parent / "secret.md"
    (folder / "link.md").symlink_to(secret)
    (folder / "up").symlink_to(folder.parent)
    (folder / ".env").write_text("KEY=77")
    outside_run = tieout.research(QUESTION, secret).run_id
    given = {
        "query": "revenue",
        "question": QUESTION,
        "task_id": "t",
        "intent": "export",
        "action": "read",
        "idempotency_key": "k",
    }

    async def script(assistant):
        absent = await assistant.is_told("read", path="absent.md")
        for tool in (await assistant.client.list_tools()).tools:
            properties = tool.input_schema["properties"]
            aims = [name for name in ("path", "paths", "room", "draft", "against", "resource_id") if name in properties]
            assert aims
            for aim, path in (
                (a, p)
                for a in aims
                for p in (str(secret), "../secret.md", "link.md", "up", "up/secret.md", ".env", "a\0")
            ):
                arguments = {name: value for name, value in given.items() if name in properties}
                arguments |= {"text": "Revenue was $1."} if aim == "against" else {}
                arguments[aim] = (
                    outside_run if aim == "resource_id" else [path] if aim in ("paths", "against") else path
                )
                told = await assistant.is_told(tool.name, **arguments)
                assert "not_found" in told and (
                    aim == "resource_id" or told.partition(": ")[2] == absent.partition(": ")[2]
                )
        assert "77" not in str(await assistant.gets("read", path="."))
        assert "policy_denied" in await assistant.is_told("research", question=QUESTION, web=True)

    session(script, folder)


def test_an_assistant_can_export_after_a_preview_but_cannot_delete_by_itself(folder):
    async def script(assistant):
        run = (await assistant.gets("research", question=QUESTION))["run_id"]

        def asking(intent, action, key, **more):
            return {
                "task_id": "t",
                "intent": intent,
                "resource_id": run,
                "action": action,
                "idempotency_key": key,
                **more,
            }

        name = GATEWAY.replace(".", "_")
        token = (await assistant.gets(name, **asking("export", "execute", "a")))["approval_token"]
        assert "conflict: " in await assistant.is_told(name, **asking("export", "execute", "a", approval_token=token))
        assert "stale_data: " in await assistant.is_told(
            name, **asking("export", "execute", "b", approval_token=token, format="md")
        )
        done = await assistant.gets(name, **asking("export", "execute", "b", approval_token=token))
        assert "$5 million" in Path(done["file"]).read_text()
        assert "policy_denied: " in await assistant.is_told(
            name, **asking("export", "execute", "c", approval_token=token)
        )
        token = (await assistant.gets(name, **asking("delete", "preview", "d")))["approval_token"]
        waiting = await assistant.gets(name, **asking("delete", "execute", "e", approval_token=token))
        assert "policy_denied: " in await assistant.is_told(
            name, **asking("delete", "execute", "f", approval_token=token)
        )
        assert (waiting["status"], command("show", run).returncode) == ("awaiting_approval", 0)
        assert command("approve", waiting["approval"]["id"]).returncode == 0
        assert "not_found" in await assistant.is_told(name, **asking("read", "read", "g"))
        command("admin", "switch", "off")
        assert "policy_denied: " in await assistant.is_told("search", query="quince")

    session(script, folder, "--no-dots")


def test_a_folder_that_holds_the_store_is_refused(home):
    done = command("mcp", home.parent)
    assert (done.returncode, "own store" in done.stderr) == (2, True)
