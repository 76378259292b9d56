"""Scripted models, which speak as much of each vendor's streaming API as its client needs."""

import json
import queue
import uuid


class ScriptedModel:
    """Makes the calls that a test puts in `calls`, and puts what comes back in `results`.

    A client's request is held until the test supplies the next call, so the test can act between
    two calls. None in place of a call ends the conversation.
    """

    def __init__(self, tool):
        self._tool = tool
        self.calls = queue.Queue()
        self.results = queue.Queue()

    def answer(self, request):
        """This is the callback for `web.serving`."""
        if request.command != "POST":
            return 404, {}, b""
        body = json.loads(request.rfile.read(int(request.headers["Content-Length"])))
        return 200, {"Content-Type": "text/event-stream"}, self._next_turn(body).encode()

    def _next_turn(self, body):
        # Clients put their own prefix on a tool's name.
        offered = [name for name in self.tool_names(body) if name.endswith(self._tool)]
        # Clients also make requests on the side, such as for a title, which offer no tools.
        if not offered:
            return self.say(f"I was not offered {self._tool}.")
        if results := self.tool_results(body):
            self.results.put(results[-1])
        arguments = self.calls.get()
        return self.say("Done.") if arguments is None else self.call(offered[0], arguments)


class AnthropicModel(ScriptedModel):
    """Speaks the Messages API."""

    def tool_names(self, body):
        return [tool["name"] for tool in body.get("tools", [])]

    def tool_results(self, body):
        blocks = [block for message in body["messages"] for block in self._blocks(message)]
        return [
            "\n".join(part["text"] for part in self._blocks(block))
            for block in blocks
            if block["type"] == "tool_result"
        ]

    def say(self, text):
        delta = {"type": "text_delta", "text": text}
        return self._stream({"type": "text", "text": ""}, delta, "end_turn")

    def call(self, tool, arguments):
        block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
        return self._stream(block, delta, "tool_use")

    @staticmethod
    def _blocks(holder):
        """The API takes a plain string as short for one text block."""
        content = holder["content"]
        return [{"type": "text", "text": content}] if isinstance(content, str) else content

    @staticmethod
    def _stream(block, delta, stop_reason):
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {
            "type": "message",
            "id": f"msg_{uuid.uuid4().hex}",
            "role": "assistant",
            "model": "scripted",
            "content": [],
            "usage": usage,
        }
        events = [
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
            {"type": "message_stop"},
        ]
        return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


class GeminiModel(ScriptedModel):
    """Speaks the Gemini API's streamGenerateContent."""

    def tool_names(self, body):
        tools = body.get("tools", [])
        return [each["name"] for tool in tools for each in tool.get("functionDeclarations", [])]

    def tool_results(self, body):
        parts = [part for content in body["contents"] for part in content["parts"]]
        # A response has its text under "output", or under "error" if the call failed.
        return [
            "\n".join(part["functionResponse"]["response"].values())
            for part in parts
            if "functionResponse" in part
        ]

    def say(self, text):
        return self._stream({"text": text})

    def call(self, tool, arguments):
        return self._stream({"functionCall": {"name": tool, "args": arguments}})

    @staticmethod
    def _stream(part):
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        return f"data: {json.dumps({'candidates': [candidate]})}\n\n"
