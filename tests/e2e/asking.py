"""Helpers for the tests in which the user is asked about a host."""

import os
import select
import subprocess

from harness import PATIENCE, call, request
from scripting import MODERN_META

ASKING_META = {**MODERN_META, "io.modelcontextprotocol/clientCapabilities": {"elicitation": {}}}


def yes(choice=None):
    return {"action": "accept", **({"content": {"allow": choice}} if choice else {})}


def run(wire, command):
    """Returns the result of a `run_command` about which no question may come."""
    return wire.ask(call("run", "run_command", command=command))["result"]


def hint_in(result):
    texts = [item["text"] for item in result["content"]]
    assert sum("mcp-box blocked" in text for text in texts) == 1, texts
    return texts[-1]


def run_answering(wire, command, answer, generation="legacy"):
    """Gives every question the same answer. Returns the call's result, and the questions."""
    questions = []
    params = {"name": "run_command", "arguments": {"command": command}}
    if generation == "modern":
        params["_meta"] = ASKING_META
    wire.send(request("first", "tools/call", **params))
    while True:
        message = wire.receive()
        if message.get("method") == "elicitation/create":
            questions.append(message["params"]["message"])
            wire.send({"jsonrpc": "2.0", "id": message["id"], "result": answer})
        elif asked := message["result"].get("inputRequests"):
            questions += [each["params"]["message"] for each in asked.values()]
            more = {
                "requestState": message["result"]["requestState"],
                "inputResponses": dict.fromkeys(asked, answer),
            }
            wire.send(request(len(questions), "tools/call", **params, **more))
        else:
            return message["result"], questions


class Terminal:
    """A running `mcp-box approve`, and its user."""

    def __init__(self, box, *flags):
        self.process = box.spawn("approve", *flags, stderr=subprocess.STDOUT).process
        self._shown = ""

    def read_until(self, text):
        while text not in self._shown:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], self._shown
            chunk = os.read(self.process.stdout.fileno(), 2**16)
            assert chunk, self._shown
            self._shown += chunk.decode()
        shown, _, self._shown = self._shown.partition(text)
        return shown

    def type(self, line):
        self.process.stdin.write(line.encode() + b"\n")
        self.process.stdin.flush()

    def answer(self, line):
        """Returns the question."""
        shown = self.read_until("or N: ")
        self.type(line)
        return shown


def watch(box):
    terminal = Terminal(box, "--watch")
    terminal.read_until("Ctrl-C")
    return terminal
