"""Runs the named benchmarks, or all, and prints their tables."""

import os
import sys
import tempfile
from pathlib import Path

import calls
import egress
import logs
import memory
import rules
import serve
import servers
from rig import BUILD, build_image

BENCHMARKS = {
    "calls": calls.run,
    "memory": memory.run,
    "servers": servers.run,
    "serve": serve.run,
    "egress": egress.run,
    "rules": rules.run,
    "logs": logs.run,
}


def main(names: list[str]) -> None:
    if not set(names) <= set(BENCHMARKS):
        sys.exit(f"usage: scripts/bench [{' | '.join(BENCHMARKS)}]...")
    # Beside the build, so that the audit log is on a real disk.
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        build_image(Path(folder))
        os.environ.update(MCP_BOX_HOME=f"{folder}/state", XDG_CONFIG_HOME=str(BUILD / "settings"))
        for name in names or BENCHMARKS:
            BENCHMARKS[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
