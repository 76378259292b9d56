"""Runs one list of steps through either official SDK's client, in either protocol generation.

A step is ["list"], ["call", tool, arguments], ["prompts"], ["prompt", name], ["resources"],
["read", uri] or ["shell", command]. Its outcome is the result as JSON, or {"error": …}.
"""

import asyncio
import json
import subprocess

import pytest
from harness import ROOT
from mcp import Client, MCPError, StdioServerParameters, types

REVISIONS = {"legacy": "2025-11-25", "modern": "2026-07-28"}
every_client = pytest.mark.parametrize(
    "language, generation",
    [(language, generation) for language in ("python", "typescript") for generation in REVISIONS],
)


async def take_step(client, kind, *details):
    if kind == "shell":
        return {"printed": subprocess.check_output(details[0], shell=True, text=True)}
    steps = {
        "list": client.list_tools,
        "call": client.call_tool,
        "prompts": client.list_prompts,
        "prompt": client.get_prompt,
        "resources": client.list_resources,
        "read": client.read_resource,
    }
    try:
        result = await steps[kind](*details)
    except MCPError as error:
        return {"error": {"code": error.error.code, "message": error.error.message}}
    return result.model_dump(mode="json", by_alias=True, exclude_none=True)


async def drive_python(entry, generation, steps, approve_if, root):
    async def elicit(_, params):
        if approve_if in params.message:
            return types.ElicitResult(action="accept")
        return types.ElicitResult(action="decline")

    async def list_roots(_):
        return types.ListRootsResult(roots=[types.Root(uri=root)])

    server = StdioServerParameters(**entry, cwd="/")
    mode = "legacy" if generation == "legacy" else "auto"
    async with Client(
        server,
        mode=mode,
        elicitation_callback=elicit if approve_if else None,
        list_roots_callback=list_roots if root else None,
    ) as client:
        outcomes = [await take_step(client, *step) for step in steps]
        return {"revision": client.protocol_version, "outcomes": outcomes}


def drive(language, generation, entry, steps, revision=None, approve_if=None, root=None):
    """With `approve_if`, the user says yes to questions that hold this text, and no to others."""
    if language == "python":
        run = asyncio.run(drive_python(entry, generation, steps, approve_if, root))
    else:
        script = json.dumps(
            {
                "entry": entry,
                "generation": generation,
                "steps": steps,
                "approveIf": approve_if,
                "root": root,
            }
        )
        driver = ["node", ROOT / "tests/e2e/typescript/drive.mjs"]
        run = json.loads(subprocess.check_output(driver, input=script, text=True, timeout=200))
    assert run["revision"] == (revision or REVISIONS[generation])
    return run["outcomes"]


def tool_names(outcome):
    return [tool["name"] for tool in outcome["tools"]]
