"""Runs every benchmark of an NVIDIA GPU in turn, and writes its tables to docs/performance.md.

    python benches/page.py [PART...]

It takes about a quarter of an hour with PyTorch's kernels compiled, and needs cargo and what `peers/run.py` does.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from peers import report

ROOT = Path(__file__).resolve().parents[1]
SIDES = [15, 31, 63, 255, 1023]
DEVICE_ROWS = ["add_weighted u8x3", "add f32x1", "multiply f32x1", "add_weighted f32x1", "sum f32x1"]
# The variables and options that make an engine run each device's code.
DEVICES = {
    "Fast math and no f64, as on Metal": "--profile fast-math",
    "No fused `fma`, and no f64": "--profile no-fma,no-f64",
    "WebGPU's default limits": "--profile default-limits --mib 128",
    "Software floats": "--portable --mib 128",
    "OpenGL": "WGPU_BACKEND=gl",
}


def output(*command: str, **variables: str) -> str:
    done = subprocess.run(command, cwd=ROOT, env=os.environ | variables, stdout=subprocess.PIPE, text=True, check=True)
    return done.stdout.strip()


def script(path: str, *arguments: str) -> str:
    return output(sys.executable, f"benches/{path}", *arguments)


def throughput(*arguments: str, **variables: str) -> str:
    """Shares are of the CUDA copy that the peers' run measured."""
    copy = json.loads(report.RESULTS.read_text())["rows"][-1]["copy"] / 1e9
    options = ["--cuda-copy", f"{copy:.0f}", "--no-check", *arguments]
    return output("cargo", "bench", "--bench", "throughput", "--", *options, **variables)


def cells(text: str) -> dict[str, list[str]]:
    """A printed table's rows, by their first cell."""
    rows = [line.strip("| ").split(" | ") for line in text.splitlines() if line.startswith("| ")]
    return {name: rest for name, *rest in rows}


def table(heading: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [heading, ["---"] * len(heading), *rows])


def growth() -> str:
    rows = []
    for mib in (8, 64):
        found = cells(throughput("--mib", str(mib), "growth:"))
        for work in ("box", "erode"):
            rates = (1e9 * float(found[f"growth: {work} {side} u8x1"][0]) for side in SIDES)
            rows.append([f"{work}, {mib} MiB", *(f"{1e6 * 2 * (mib << 20) / rate:,.0f}" for rate in rates)])
    return table(["Side", *(f"{side:,}" for side in SIDES)], rows)


def devices() -> str:
    rows = []
    for name, settings in DEVICES.items():
        variables = dict(word.split("=") for word in settings.split() if "=" in word)
        options = [word for word in settings.split() if "=" not in word]
        found = cells(throughput(*options, "--skip", "region", "--skip", "masked", *DEVICE_ROWS, **variables))
        rows.append([name, f"`{settings}`", *(found[row][1] for row in DEVICE_ROWS)])
    return table(["Code for", "Settings", *DEVICE_ROWS], rows)


def stream() -> str:
    output("cargo", "build", "--release")
    return script("stream.py", "target/release/wgpix")


# These write their own tables.
SCRIPTS = {"jobs": "peers/whole_jobs.py", "peers": "peers/run.py"}
# What goes between each pair of the page's marks.
TEXTS: dict[str, Callable[[], str]] = {
    "kernels": lambda: throughput("--skip", "filters:", "--skip", "growth:"),
    "filters": lambda: throughput("--mib", "128", "filters:"),
    "growth": growth,
    "devices": devices,
    "objects": lambda: script("peers/objects.py"),
    "stream": stream,
    "handover": lambda: script("handover.py"),
    "latency": lambda: output("cargo", "bench", "--bench", "latency", __GL_SHADER_DISK_CACHE="0"),
}

if __name__ == "__main__":
    for part in sys.argv[1:] or [*SCRIPTS, *TEXTS]:
        if part in SCRIPTS:
            script(SCRIPTS[part])
        else:
            report.replace(part, TEXTS[part]())
