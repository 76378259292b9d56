"""Serves a fixed list of tools over MCP's stdio transport, in both protocol generations.

It uses only the standard library, because importing an MCP SDK takes longer than the container's
whole start. The `shell` and `sqlite` servers share this file.
"""

import asyncio
import json
import signal
import sys
import traceback
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

LEGACY_REVISIONS = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"]
MODERN_REVISION = "2026-07-28"
META = "io.modelcontextprotocol/"
CAPABILITIES: Json = {"tools": {}, "prompts": {}, "resources": {}, "logging": {}}

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
UNSUPPORTED_REVISION = -32022


class ToolError(Exception):
    """A call failed, and the model should read why."""


class RequestError(Exception):
    """A request is answered with a JSON-RPC error."""

    def __init__(self, code: int, message: str, **more: Any) -> None:
        self.fields = {"code": code, "message": message, **more}


@dataclass
class Tool:
    # The definition's parameters may be strings, or numbers with both bounds.
    definition: Json
    # This takes the arguments by name, and returns an object or a list.
    run: Callable[..., Awaitable[Any]]


def to_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def checked_value(name: str, schema: Json, value: Any) -> str | float:
    if schema["type"] == "string":
        if isinstance(value, str):
            return value
        raise ToolError(f"{name} must be a string")
    low, high = schema["exclusiveMinimum"], schema["maximum"]
    try:
        # Models often put a number in quotes.
        if low < (number := float(value)) <= high:
            return number
    except (TypeError, ValueError, OverflowError):
        pass
    raise ToolError(f"{name} must be a number above {low}, and at most {high}")


def checked_arguments(schema: Json, given: Json) -> Json:
    parameters = schema["properties"]
    for name in given.keys() - parameters.keys():
        raise ToolError(f"there is no argument {name!r}; it takes {list(parameters)}")
    for name in schema.get("required", []) - given.keys():
        raise ToolError(f"the argument {name!r} is missing")
    defaults = {name: p["default"] for name, p in parameters.items() if "default" in p}
    return defaults | {name: checked_value(name, parameters[name], given[name]) for name in given}


def object_at(parent: Json, key: str) -> Json:
    value = parent.get(key)
    if value is not None and not isinstance(value, dict):
        raise RequestError(INVALID_PARAMS, f"{key} must be an object")
    return value or {}


class ToolServer:
    def __init__(self, name: str, tools: list[Tool]) -> None:
        self._info = {"name": name, "version": "1"}
        self._tools = {tool.definition["name"]: tool for tool in tools}
        self._lists: dict[str, Json] = {
            "tools/list": {"tools": [tool.definition for tool in tools]},
            "prompts/list": {"prompts": []},
            "resources/list": {"resources": []},
            "resources/templates/list": {"resourceTemplates": []},
        }
        self._open: dict[asyncio.Task[None], str | int] = {}
        # Each stream has a thread, so that neither a full pipe nor a slow tool holds up the rest.
        self._reader = ThreadPoolExecutor(1)
        self._writer = ThreadPoolExecutor(1)

    def serve(self) -> None:
        """Returns when the input ends. Calls that are still open are then cancelled."""
        # Python's own handler would wait for the thread that reads.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        asyncio.run(self._read_all())
        self._writer.shutdown()

    async def _read_all(self) -> None:
        loop = asyncio.get_running_loop()
        while line := await loop.run_in_executor(self._reader, sys.stdin.buffer.readline):
            try:
                if line.strip():
                    self._take(line)
            except RequestError as error:
                self._send(id=None, error=error.fields)

    def _send(self, **fields: Any) -> None:
        def write() -> None:
            # A lone surrogate becomes the escape that JSON has for it.
            line = to_json({"jsonrpc": "2.0", **fields}).encode(errors="backslashreplace")
            sys.stdout.buffer.write(line + b"\n")
            sys.stdout.buffer.flush()

        self._writer.submit(write)

    def _take(self, line: bytes) -> None:
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            raise RequestError(PARSE_ERROR, "the line is not JSON") from None
        if not isinstance(message, dict) or not isinstance(message.get("id", ""), str | int):
            raise RequestError(INVALID_REQUEST, "the line is not one JSON-RPC message")
        if "id" in message and "method" in message:
            task = asyncio.create_task(self._answer(message))
            self._open[task] = message["id"]
            task.add_done_callback(self._open.pop)
        elif message.get("method") == "notifications/cancelled":
            cancelled = object_at(message, "params").get("requestId")
            for task, request_id in self._open.items():
                if request_id == cancelled:
                    task.cancel()

    async def _answer(self, request: Json) -> None:
        try:
            method, params = str(request["method"]), object_at(request, "params")
            revision = object_at(params, "_meta").get(META + "protocolVersion")
            if revision is None or method == "initialize":
                result = await self._legacy_result(method, params)
            elif revision == MODERN_REVISION:
                result = await self._modern_result(method, params, request["id"])
                result |= {"resultType": "complete", "_meta": {META + "serverInfo": self._info}}
            else:
                data = {"supported": [MODERN_REVISION], "requested": revision}
                raise RequestError(UNSUPPORTED_REVISION, "Unsupported protocol version", data=data)
            self._send(id=request["id"], result=result)
        except RequestError as error:
            self._send(id=request["id"], error=error.fields)
        except Exception as error:
            traceback.print_exc()
            self._send(id=request["id"], error={"code": INTERNAL_ERROR, "message": repr(error)})

    async def _legacy_result(self, method: str, params: Json) -> Json:
        if method == "initialize":
            asked = params.get("protocolVersion")
            return {
                "protocolVersion": asked if asked in LEGACY_REVISIONS else LEGACY_REVISIONS[-1],
                "capabilities": CAPABILITIES,
                "serverInfo": self._info,
            }
        if method in ("ping", "logging/setLevel"):
            return {}
        return self._lists.get(method) or await self._call(method, params)

    async def _modern_result(self, method: str, params: Json, request_id: str | int) -> Json:
        uncached = {"ttlMs": 0, "cacheScope": "private"}
        if method == "server/discover":
            return uncached | {"supportedVersions": [MODERN_REVISION], "capabilities": CAPABILITIES}
        if method == "subscriptions/listen":
            # Nothing here ever changes, so the stream stays silent until it is cancelled.
            accepted = {"_meta": {META + "subscriptionId": request_id}, "notifications": {}}
            self._send(method="notifications/subscriptions/acknowledged", params=accepted)
            await asyncio.Event().wait()
        if method in self._lists:
            return self._lists[method] | uncached
        return await self._call(method, params)

    async def _call(self, method: str, params: Json) -> Json:
        if method != "tools/call":
            raise RequestError(METHOD_NOT_FOUND, "Method not found", data=method)
        given = object_at(params, "arguments")
        try:
            tool = self._tools.get(str(params.get("name")))
            if tool is None:
                raise ToolError(f"Unknown tool: {params.get('name')!r}")
            value = await tool.run(**checked_arguments(tool.definition["inputSchema"], given))
        except (ToolError, OSError, ValueError) as error:
            return {"content": [{"type": "text", "text": str(error)}], "isError": True}
        return {
            "content": [{"type": "text", "text": to_json(value)}],
            "isError": False,
            # The legacy revisions allow only an object here.
            "structuredContent": value if isinstance(value, dict) else {"result": value},
        }
