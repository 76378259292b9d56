"""Calls and launches, against plain `docker run -i`."""

from statistics import median

from chart import write_chart
from rig import (
    BUILD,
    INITIALIZE,
    MIB,
    Row,
    all_calls,
    boxed,
    first_reply_seconds,
    interleaved,
    percentile,
    plain_docker,
    print_table,
)


def run() -> None:
    paths = {
        "bare pipe": [str(BUILD / "bench-echo-server")],
        "docker run -i": plain_docker(),
        "mcp-box": boxed(),
    }
    small = interleaved({**paths, "attach": boxed("--transport", "attach")}, 40, 1000)
    large = interleaved(paths, 20, 30, size=MIB)
    many = interleaved(paths, 15, 30_000, open_calls=64)
    launches = [
        {name: first_reply_seconds(paths[name], INITIALIZE) for name in paths} for _ in range(30)
    ]

    p50 = {name: median(all_calls(small[name])) * 1e6 for name in small}
    measures = [
        ("small call, p50", "µs", 0.35, p50),
        (
            "small call, p99",
            "µs",
            0.5,
            {n: percentile(all_calls(small[n]), 99) * 1e6 for n in paths},
        ),
        ("1 MiB result, p50", "µs", 0.35, {n: median(all_calls(large[n])) * 1e6 for n in paths}),
        (
            "calls a second, 64 open",
            "",
            2,
            {n: median(30_000 / whole for whole, _ in many[n]) for n in paths},
        ),
        (
            "launch to first reply, p50",
            "ms",
            1.15,
            {n: median(each[n] for each in launches) * 1e3 for n in paths},
        ),
        ("small call on `--transport attach`, p50", "µs", 1.35, {**p50, "mcp-box": p50["attach"]}),
    ]
    rows = []
    for title, unit, target, values in measures:
        ratio = values["mcp-box"] / values["docker run -i"]
        cells = [title, *(f"{values[name]:,.0f} {unit}".strip() for name in paths), f"{ratio:.2f}x"]
        bound = f"at {'most' if unit else 'least'} {target}x"
        rows.append(Row([*cells, bound], ratio <= target if unit else ratio >= target))
    print_table(["measure", *paths, "ratio", "target"], rows)
    panels = [
        (title, unit, {name: values[name] for name in paths})
        for title, unit, _, values in measures[:5]
    ]
    write_chart(BUILD / "performance.svg", panels)
