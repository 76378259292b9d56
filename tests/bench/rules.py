"""What a large policy adds to a small call."""

import json
import os
from pathlib import Path
from statistics import median

from rig import Row, all_calls, boxed, interleaved, print_table

TESTS: list[dict[str, object]] = [
    {"argument": "path", "path": "**/.env"},
    {"argument": "path", "not_path": "/workspace/src/**"},
    {"argument": ["path", "command"], "matches": r"git\s+push"},
    {"argument": "size", "equals": 0},
    {"rate": "1000000/min"},
]


def run() -> None:
    rules = [{"name": f"r{n}", "tool": f"tool_{n // 5}", **TESTS[n % 5]} for n in range(1000)]
    policy = Path(os.environ["MCP_BOX_HOME"]).parent / "large.yaml"
    policy.write_text(json.dumps({"rules": rules}))
    taken = interleaved(
        {"plain": boxed(), "ruled": boxed("-p", str(policy))}, 100, 1000, tool="tool_150"
    )
    plain, ruled = (median(all_calls(taken[name])) * 1e6 for name in taken)
    cells = [
        "small call, p50",
        f"{plain:.1f} µs",
        f"{ruled:.1f} µs",
        f"{ruled / plain:.2f}x",
        "at most 1.1x",
    ]
    print_table(
        ["measure", "one deny rule", "1,000 rules over 200 tools", "ratio", "target"],
        [Row(cells, ruled <= 1.1 * plain)],
    )
