"""Calls and launches, against plain `docker run -i`."""

from statistics import median

from chart import write_chart
from rig import (
    BUILD,
    INITIALIZE,
    MIB,
    all_calls,
    boxed,
    first_reply_seconds,
    interleaved,
    percentile,
    plain_docker,
    rounds,
    table,
)


def run() -> str:
    paths = {
        "bare pipe": [str(BUILD / "bench-echo-server")],
        "docker run -i": plain_docker(),
        "mcp-box": boxed(),
    }
    small = interleaved({**paths, "attach": boxed("--transport", "attach")}, 40, 1000)
    large = interleaved(paths, 20, 30, size=MIB)
    many = interleaved(paths, 15, 30_000, open_calls=64)
    launches = [
        {name: first_reply_seconds(paths[name], INITIALIZE) for name in paths} for _ in rounds(30)
    ]

    p50 = {name: median(all_calls(small[name])) * 1e6 for name in small}
    p99 = {name: percentile(all_calls(small[name]), 99) * 1e6 for name in paths}
    big = {name: median(all_calls(large[name])) * 1e6 for name in paths}
    rate = {name: median(30_000 / whole for whole, _ in many[name]) for name in paths}
    start = {name: median(each[name] for each in launches) * 1e3 for name in paths}
    measures = [
        ("small call, p50", "µs", p50),
        ("small call, p99", "µs", p99),
        ("1 MiB result, p50", "µs", big),
        ("calls a second, 64 open", "", rate),
        ("launch to first reply, p50", "ms", start),
        ("small call on `--transport attach`, p50", "µs", {**p50, "mcp-box": p50["attach"]}),
    ]
    rows = []
    for title, unit, values in measures:
        cells = (f"{values[name]:,.0f} {unit}".strip() for name in paths)
        rows.append([title, *cells, f"{values['mcp-box'] / values['docker run -i']:.2f}x"])
    panels = [
        (title, unit, {name: values[name] for name in paths})
        for title, unit, values in measures[:5]
    ]
    write_chart(BUILD / "performance.svg", panels)
    return table(["measure", *paths, "ratio"], rows)
