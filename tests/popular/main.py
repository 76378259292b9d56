"""Wraps and starts each popular server, and prints the results for docs/servers.md."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml
from harness import ROOT, Box, request
from services import ANSWER, local_services

SERVERS = yaml.safe_load((ROOT / "fixtures/popular-servers.yaml").read_text())
LEAST_THAT_LIST = 25
LOGS = ROOT / "build/popular-servers"
# A build takes its registries and their certificates from these, so a new HOME gets them too.
PACKAGE_SETTINGS = [".npmrc", ".pip", ".config/pip", ".config/uv"]


class Failed(Exception):
    pass


class Trial:
    """One server, with a home and a project of its own."""

    def __init__(self, name, folder):
        self.name = name
        self.box = Box(folder, "direct")
        home = folder / "home"
        self.project = home / "project"
        (self.project / "workbooks").mkdir(parents=True)
        (home / ".config").mkdir()
        for settings in PACKAGE_SETTINGS:
            if (Path.home() / settings).exists():
                (home / settings).symlink_to(Path.home() / settings)
        (home / ".gitconfig").write_text("[user]\nname = Ada\nemail = ada@example.test\n")
        (self.project / "app.js").write_text("const unused = 1;\n")
        rules = "export default [{rules: {'no-unused-vars': 'error'}}];\n"
        (self.project / "eslint.config.mjs").write_text(rules)
        self.box.env["HOME"] = str(home)
        self.box.env.pop("CLAUDE_PROJECT_DIR", None)
        subprocess.run(["git", "init", "-q", self.project], check=True)
        self.file = home / ".cursor/mcp.json"
        self.file.parent.mkdir()
        self.log = LOGS / f"{name}.log"
        self.log.write_text("")

    def keep(self, text):
        with self.log.open("a") as log:
            log.write(text + "\n")

    def wrap(self, line, env):
        """Returns the boxed entry."""
        command, *args = line.split()
        entry = {"command": command, "args": args, "env": env}
        self.file.write_text(json.dumps({"mcpServers": {self.name: entry}}))
        done = self.box.cli(
            "wrap", self.file, "--write", status=None, cwd=self.project, timeout=1800
        )
        self.keep(done.stderr + done.stdout)
        boxed = json.loads(self.file.read_text())["mcpServers"][self.name]
        if boxed == entry:
            raise Failed(done.stderr.partition("left alone: ")[2].partition("\n")[0] or done.stderr)
        return boxed

    def ask(self, wire, method, **params):
        """Plays a user who agrees to every question."""
        wire.send(request("asked", method, **params))
        while "method" in (message := wire.receive()):
            self.keep(json.dumps(message))
            if message["method"] == "elicitation/create":
                wire.send({"jsonrpc": "2.0", "id": message["id"], "result": {"action": "accept"}})
        self.keep(json.dumps(message))
        if "error" in message or message["result"].get("isError"):
            raise Failed(json.dumps(message.get("error") or message["result"]))
        return message["result"]

    def use(self, entry, calls, expected):
        """Starts the entry as a client does. Returns the number of its tools."""
        env = self.box.env | entry["env"]
        wire = self.box.spawn(*entry["args"], env=env, cwd=self.project)
        try:
            client = {"name": "popular-servers", "version": "1"}
            self.ask(
                wire,
                "initialize",
                protocolVersion="2025-06-18",
                capabilities={"elicitation": {}},
                clientInfo=client,
            )
            wire.send(request(None, "notifications/initialized"))
            tools = self.ask(wire, "tools/list")["tools"]
            for tool, arguments in calls:
                filled = json.loads(json.dumps(arguments).replace("$PROJECT", str(self.project)))
                result = json.dumps(self.ask(wire, "tools/call", name=tool, arguments=filled))
            if calls and expected not in result:
                raise Failed(f"the result lacks {expected}: {result}")
            return len(tools)
        except AssertionError as error:
            raise Failed(f"no reply: {error}") from error
        finally:
            wire.process.communicate(timeout=60)
            self.keep(wire.stderr())

    def run(self, server):
        """Returns the number of its tools or None, the call that worked, and what failed."""
        local = server.get("local", {})
        calls, expected = server.get("calls", []), server.get("expect", ANSWER)
        line, env = server["line"], server.get("env", {})
        count, problems = None, []
        try:
            entry = self.wrap(line, env)
            count = self.use(entry, [], "")
        except Failed as failure:
            problems.append(f"usual entry: {failure}")
        if not calls or (problems and not local):
            return count, None, problems
        try:
            if local:
                entry = self.wrap(local.get("line", line), env | local.get("env", {}))
            if "allow" in local:
                self.box.cli("allow", self.name, local["allow"], cwd=self.project)
            local_count = self.use(entry, calls, expected)
            return count or local_count, calls[-1][0], problems
        except Failed as failure:
            return count, None, [*problems, f"call: {failure}"]


def main(names):
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("these servers must not reach the network; run scripts/test-popular-servers")
    LOGS.mkdir(exist_ok=True)
    print("| server | tools | call | what failed |\n| --- | --- | --- | --- |", flush=True)
    listed = failed_calls = 0
    with tempfile.TemporaryDirectory() as scratch, local_services(Path(scratch)):
        for name in names or SERVERS:
            trial = Trial(name, Path(scratch).resolve() / name)
            count, called, problems = trial.run(SERVERS[name])
            trial.box.clean_up()
            listed += not any(problem.startswith("usual entry") for problem in problems)
            failed_calls += any(problem.startswith("call") for problem in problems)
            why = "; ".join(problem[:300].replace("\n", " ") for problem in problems)
            print(f"| {name} | {count or ''} | {called or ''} | {why} |", flush=True)
    print(f"\n{listed} listed their tools from their usual entries. {failed_calls} calls failed.")
    print(f"Each server's output is in {os.path.relpath(LOGS)}.")
    return failed_calls > 0 or listed < (len(names) or LEAST_THAT_LIST)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
