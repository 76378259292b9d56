"""Each built-in server's start and size."""

import json
import subprocess
from statistics import median

from rig import BINARY, INITIALIZE, MIB, first_reply_seconds, rounds, table


def run() -> str:
    rows = []
    for line in subprocess.check_output([BINARY, "list", "--json"]).splitlines():
        name, image = (json.loads(line)[key] for key in ("name", "image"))
        if name == "remote":  # It starts only with a URL.
            continue
        subprocess.check_output([BINARY, "build", name, "--if-missing"], stderr=subprocess.STDOUT)
        seconds = median(first_reply_seconds([BINARY, "run", name], INITIALIZE) for _ in rounds(5))
        size = int(
            subprocess.check_output(["docker", "image", "inspect", "-f", "{{.Size}}", image])
        )
        rows.append([f"`{name}`", f"{seconds:.2f} s", f"{size / MIB:.0f} MiB"])
    return table(["server", "launch to first reply", "image, with shared layers"], rows)
