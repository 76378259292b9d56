"""Runs the named benchmarks, or all, and prints their tables."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import against
import calls
import egress
import keys
import logs
import memory
import packages
import rig
import rules
import serve
import servers
import shared
import track

BENCHMARKS = {
    "packages": packages.run,
    "calls": calls.run,
    "shared": shared.run,
    "memory": memory.run,
    "servers": servers.run,
    "serve": serve.run,
    "egress": egress.run,
    "keys": keys.run,
    "rules": rules.run,
    "track": track.run,
    "logs": logs.run,
}
DOCS = rig.BUILD.parent / "docs"


def write_to_manual(name: str, table: str) -> None:
    """Replaces the table that follows this benchmark's marker in docs/performance.md."""
    page = DOCS / "performance.md"
    marker = f"<!-- scripts/bench {name} -->\n\n"
    text, count = re.subn(rf"{marker}(\|.*\n)+", lambda _: marker + table, page.read_text())
    assert count == 1, f"{page} has no table for {name}"
    page.write_text(text)
    if name == "calls":
        shutil.copy(rig.BUILD / "performance.svg", DOCS)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument(
        "--against", metavar="BINARY", help="compare with this mcp-box, and run only what is named"
    )
    parser.add_argument(
        "--quick", action="store_true", help="take two rounds, only to see that a benchmark works"
    )
    parser.add_argument(
        "--write", action="store_true", help="also put the tables into docs/performance.md"
    )
    options = parser.parse_args()
    for name in set(options.names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark named {name}")
    for binary in filter(None, (rig.BINARY, options.against)):
        if not shutil.which(binary) or subprocess.call([binary, "--version"], stdout=sys.stderr):
            parser.error(f"{binary} does not run")
    rig.quick = options.quick
    # Beside the build, so that the audit log is on a real disk.
    with tempfile.TemporaryDirectory(dir=rig.BUILD) as folder:
        rig.build_image(Path(folder))
        os.environ["MCP_BOX_HOME"] = f"{folder}/state"
        os.environ["XDG_CONFIG_HOME"] = str(rig.BUILD / "settings")
        if options.against:
            print(against.run(options.against), flush=True)
        for name in options.names or ([] if options.against else BENCHMARKS):
            table = BENCHMARKS[name]()
            print(table, flush=True)
            if options.write:
                write_to_manual(name, table)


if __name__ == "__main__":
    main()
