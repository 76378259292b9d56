"""What a large policy adds to a small call."""

import json
from statistics import median

from rig import all_calls, boxed, interleaved, scratch, table

TESTS: list[dict[str, object]] = [
    {"argument": "path", "path": "**/.env"},
    {"argument": "path", "not_path": "/workspace/src/**"},
    {"argument": ["path", "command"], "matches": r"git\s+push"},
    {"argument": "size", "equals": 0},
    {"rate": "1000000/min"},
]


def run() -> str:
    rules = [{"name": f"r{n}", "tool": f"tool_{n // 5}", **TESTS[n % 5]} for n in range(1000)]
    policy = scratch() / "large.yaml"
    policy.write_text(json.dumps({"rules": rules}))
    taken = interleaved(
        {"plain": boxed(), "ruled": boxed("-p", str(policy))}, 100, 1000, tool="tool_150"
    )
    plain, ruled = (median(all_calls(taken[name])) * 1e6 for name in taken)
    cells = ["small call, p50", f"{plain:.1f} µs", f"{ruled:.1f} µs", f"{ruled / plain:.2f}x"]
    return table(["measure", "one deny rule", "1,000 rules over 200 tools", "ratio"], [cells])
