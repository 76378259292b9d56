"""Real work through the built-in servers, and through real packages."""

import asyncio
import json
import os
import sqlite3
import subprocess
from contextlib import closing

import pytest
from harness import call, docker, json_lines
from mcp import Client, StdioServerParameters, types
from sdk import drive, every_client, tool_names


def text(outcome):
    return outcome["content"][0]["text"]


def built(box, server):
    box.cli("build", server, "--if-missing")
    return server


@every_client
def test_sqlite_keeps_a_database(box, language, generation):
    odd = 'odd "name"; --'
    listed, _, changed, read, tables, described = drive(
        language,
        generation,
        box.entry("sqlite", "-w", box.workspace),
        [
            ["list"],
            [
                "call",
                "write_query",
                {"sql": 'CREATE TABLE "odd ""name""; --" (id INTEGER PRIMARY KEY, data)'},
            ],
            [
                "call",
                "write_query",
                {"sql": """INSERT INTO "odd ""name""; --" (data) VALUES ('é'), (x'00ff')"""},
            ],
            ["call", "read_query", {"sql": 'SELECT * FROM "odd ""name""; --"'}],
            ["call", "list_tables", {}],
            ["call", "describe_table", {"table_name": odd}],
        ],
    )
    assert changed["structuredContent"]["rows_changed"] == 2
    assert read["structuredContent"]["rows"] == [[1, "é"], [2, "x'00ff'"]]
    assert tables["structuredContent"]["result"] == [odd]
    assert [column["name"] for column in described["structuredContent"]["result"]] == ["id", "data"]
    assert (box.workspace / "db.sqlite").exists() and len(tool_names(listed)) == 4


def test_sqlite_reads_cannot_write_and_are_bounded(box):
    box.workspace.mkdir()
    with closing(sqlite3.connect(box.workspace / "mine.db")) as database:
        database.executescript("CREATE TABLE t (a); INSERT INTO t VALUES (1)")
    before = (box.workspace / "mine.db").read_bytes()
    counting = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"
    queries = [
        "DELETE FROM t",
        "WITH x AS (SELECT 1) DELETE FROM t",
        "SELECT 1; DROP TABLE t",
        "PRAGMA user_version = 3",
        "VACUUM INTO 'copy.db'",
        "ATTACH 'new.db' AS other",
        f"{counting} SELECT max(i) FROM n",
        f"{counting} SELECT i FROM n",
    ]
    entry = box.entry(
        "sqlite", "-w", box.workspace, "-e", "SQLITE_DB_PATH=mine.db", "--", "--timeout", "1"
    )
    *refused, endless = drive(
        "python", "modern", entry, [["call", "read_query", {"sql": q}] for q in queries]
    )
    assert all(outcome["isError"] for outcome in refused) and "after 1 s" in text(refused[-1])
    assert (
        len(endless["structuredContent"]["rows"]),
        endless["structuredContent"]["truncated"],
    ) == (1000, True)
    assert [path.read_bytes() for path in box.workspace.iterdir()] == [before]


def test_sqlite_leaves_a_database_that_the_caller_owns(box, ordinary_user):
    options, uid, _ = ordinary_user
    wire = box.start("sqlite", "--", "--db", "/workspace/test.db", **options).opened()
    wire.ask(call(1, "write_query", sql="CREATE TABLE t (a)"))
    assert wire.close() == 0
    assert (box.workspace / "test.db").stat().st_uid == uid


def test_each_profile_lists_the_tools_that_say_they_only_read(box):
    for server in json_lines(box.cli("list", "--json").stdout):
        if server["name"] == "remote":
            continue  # It has no tools of its own.
        (listed,) = drive("python", "legacy", box.entry(server["name"]), [["list"]])
        reading = {
            tool["name"]
            for tool in listed["tools"]
            if tool.get("annotations", {}).get("readOnlyHint")
        }
        assert reading <= set(server["reading_tools"]) <= set(tool_names(listed))
        box.cli(
            *box.argv(server["name"], "--", "bash", "-c", f"type {' '.join(server['utilities'])}")
        )


def test_filesystem_takes_either_path(box):
    _, read, outside = drive(
        "typescript",
        "legacy",
        box.entry("filesystem", "-w", box.workspace),
        [
            ["call", "write_file", {"path": f"{box.workspace}/a.txt", "content": "by host path"}],
            ["call", "read_text_file", {"path": "/workspace/a.txt"}],
            ["call", "read_text_file", {"path": "/etc/passwd"}],
        ],
    )
    assert text(read) == (box.workspace / "a.txt").read_text() == "by host path"
    assert outside["isError"]


def test_filesystem_takes_the_clients_root(box):
    (box.workspace / "sub").mkdir(parents=True)
    (box.workspace / "sub/a.txt").write_text("in the root")

    async def roots(_):
        return types.ListRootsResult(roots=[types.Root(uri=(box.workspace / "sub").as_uri())])

    async def work():
        server = StdioServerParameters(**box.entry("filesystem", "-w", box.workspace))
        async with (
            Client(server, mode="legacy", list_roots_callback=roots) as client,
            asyncio.timeout(30),
        ):
            while "/sub" not in str(await client.call_tool("list_allowed_directories")):
                await asyncio.sleep(0.05)
            return await client.call_tool("read_text_file", {"path": f"{box.workspace}/sub/a.txt"})

    assert asyncio.run(work()).content[0].text == "in the root"


async def use_everything(entry):
    seen, updated = {"progress": []}, asyncio.Event()

    async def sample(_, params):
        return types.CreateMessageResult(
            role="assistant",
            model="m",
            content=types.TextContent(type="text", text=f"re: {params.max_tokens}"),
        )

    async def elicit(*_):
        return types.ElicitResult(action="accept", content={"name": "Typed In"})

    async def on_progress(*report):
        seen["progress"].append(report[:2])

    async def on_message(message):
        if "notifications/resources/updated" in str(message):
            updated.set()

    callbacks = {
        "sampling_callback": sample,
        "elicitation_callback": elicit,
        "message_handler": on_message,
    }
    async with Client(StdioServerParameters(**entry), mode="legacy", **callbacks) as client:
        seen["sampling"] = await client.call_tool(
            "trigger-sampling-request", {"prompt": "hi", "maxTokens": 77}
        )
        seen["elicitation"] = await client.call_tool("trigger-elicitation-request", {})
        await client.call_tool(
            "trigger-long-running-operation",
            {"duration": 1, "steps": 3},
            progress_callback=on_progress,
        )
        seen["tools"] = await client.list_tools()
        seen["prompts"] = (
            await client.list_prompts(),
            await client.get_prompt("args-prompt", {"city": "Oslo"}),
        )
        uri = (await client.list_resources()).resources[0].uri
        seen["resource"] = await client.read_resource(uri)
        await client.subscribe_resource(uri)
        await client.call_tool("toggle-subscriber-updates", {})
        await asyncio.wait_for(updated.wait(), 20)
        await client.call_tool("toggle-subscriber-updates", {})
    return seen


@pytest.mark.loads_the_disk
@pytest.mark.filterwarnings("ignore")
def test_everything_behaves_as_it_does_with_no_proxy(box):
    boxed = asyncio.run(
        use_everything(box.entry(built(box, "npx://@modelcontextprotocol/server-everything")))
    )
    image = box.records("launch")[0]["image"]
    bare = asyncio.run(
        use_everything(
            {"command": "docker", "args": ["run", "-i", "--rm", "--network=none", image]}
        )
    )
    # The client may drop a last report that arrives together with the result.
    assert boxed.pop("progress")[:2] == bare.pop("progress")[:2] == [(1, 3), (2, 3)]
    assert boxed == bare
    assert "re: 77" in str(boxed["sampling"]) and "Typed In" in str(boxed["elicitation"])
    assert {"resources/read", "prompts/get"} < {record["method"] for record in box.records("call")}


@pytest.mark.loads_the_disk
def test_git_reads_the_workspaces_history(box):
    subprocess.run(["git", "init", "-q", box.workspace], check=True)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(
        ["git", "-C", box.workspace, *author, "commit", "-qm", "A first step", "--allow-empty"],
        check=True,
    )
    entry = box.entry(built(box, "uvx://mcp-server-git"), "-w", box.workspace)
    (log,) = drive(
        "python", "legacy", entry, [["call", "git_log", {"repo_path": str(box.workspace)}]]
    )
    assert "A first step" in json.dumps(log)


@pytest.mark.loads_the_disk
def test_memory_remembers_across_runs_with_data(box):
    entry = box.entry(built(box, "npx://@modelcontextprotocol/server-memory"), "--data")
    entity = {"name": "tea", "entityType": "drink", "observations": ["is hot"]}
    drive("typescript", "legacy", entry, [["call", "create_entities", {"entities": [entity]}]])
    (graph,) = drive("typescript", "legacy", entry, [["call", "read_graph", {}]])
    assert "is hot" in text(graph)


def test_the_images_share_their_base(box):
    images = [server["image"] for server in json_lines(box.cli("list", "--json").stdout)]
    layers = [
        image["RootFS"]["Layers"] for image in json.loads(docker("image", "inspect", *images))
    ]
    assert len(os.path.commonprefix(layers)) >= 2
