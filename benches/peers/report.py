"""Writes the peer tables of docs/performance.md, and the README's chart, from saved results.

python benches/peers/report.py [RESULTS.json]
"""

import json
import sys
from pathlib import Path
from typing import Any

DOCS = Path(__file__).resolve().parents[2] / "docs"
RESULTS = Path(__file__).with_name("results.json")
JOBS = Path(__file__).with_name("jobs.json")
COLOURS = {
    "wgpix": "#d9480f",
    "NPP": "#5c940d",
    "torch.compile": "#1971c2",
    "CuPy": "#7048e8",
    "OpenCV OpenCL": "#868e96",
    "OpenCV CPU": "#343a40",
}
PEERS = ["wgpix", "NPP", "torch.compile", "PyTorch", "CuPy", "OpenCV OpenCL", "OpenCV CPU"]


def table(rows: list[dict[str, Any]], shares: bool) -> list[str]:
    """Shares of the copy in each row's own run, or microseconds."""
    peers = [peer for peer in PEERS if any(peer in row["peers"] for row in rows)]
    lines = [f"| Work | {' | '.join(peers)} | Lead | Spread |", "|---" * (len(peers) + 3) + "|"]
    for row in rows:
        cells = dict.fromkeys(peers, "")
        for name, timing in row["peers"].items():
            figure = (
                f"{row['bytes'] / timing['seconds'] / row['copy']:.2f}" if shares else f"{timing['seconds'] * 1e6:,.0f}"
            )
            cells[name] = figure + "†" * (not timing["exact"])
        ours = row["peers"]["wgpix"]
        rivals = [timing["seconds"] for name, timing in row["peers"].items() if name != "wgpix" and timing["exact"]]
        lead = min(rivals, default=0) / ours["seconds"]
        shown = "" if not rivals else f"**{lead:.2f}**" if lead < 0.95 else f"{lead:.2f}"
        lines.append(f"| {row['name']} | {' | '.join(cells.values())} | {shown} | {ours['spread']:.0%} |")
    return lines


def tables(results: dict[str, Any]) -> str:
    def section(title: str, size: str, kind: str = "plain") -> list[str]:
        rows = [row for row in results["rows"] if (row["size"], row["kind"]) == (size, kind)]
        if not rows:
            return []
        devices = " and ".join(sorted({row["device"] for row in rows}))
        return ["", f"### {title}", "", f"{devices}.", "", *table(rows, shares=size in ("256 MiB", "odd", "region"))]

    lines = [
        f"{results['versions']}.",
        *section("256 MiB operands, as shares of copy", "256 MiB"),
        *section("Everyday work on such operands with odd sides", "odd"),
        *section("Colour and maths on such operands", "256 MiB", "vision"),
        *section("Colour and maths at 4K, in microseconds", "4K", "vision"),
        *section("Resizes and warps of such operands", "256 MiB", "geometry"),
        *section("The same with odd sides", "odd", "geometry"),
        *section("The same of regions", "region", "geometry"),
        *section("A batch of 32 frames of 1080p, in microseconds", "frames", "geometry"),
        *section("The same at 1079 × 1917", "odd frames", "geometry"),
        *section("The same of regions of those frames", "regions of frames", "geometry"),
        *section("Filters of 256 MiB operands, as shares of copy", "256 MiB", "filters"),
        *section("Filters with odd sides", "odd", "filters"),
        *section("Filters at 4K, in microseconds", "4K", "filters"),
        *section("4K, in microseconds", "4K"),
        *section("1080p, in microseconds", "1080p"),
        *section("Short chains at 4K, in microseconds", "4K", "job"),
        *["", "### From Python: small arrays and transfers", "", f"{results['overheads']['device']}.", ""],
        "| Library | 64 × 64 add | 4K frame up | 4K frame down |",
        "|---" * 4 + "|",
    ]
    for name, seconds in results["overheads"]["seconds"].items():
        up, down = (2160 * 3840 * 3 / seconds[way] / 1e9 for way in ("up", "down"))
        lines.append(f"| {name} | {seconds['small'] * 1e6:.1f} µs | {up:.1f} GB/s | {down:.1f} GB/s |")
    return "\n".join(lines)


def job_table(jobs: dict[str, Any]) -> str:
    lines = [f"{jobs['device']}.", "", f"| Job, µs | {' | '.join(COLOURS)} | Lead |", "|---" * (len(COLOURS) + 2) + "|"]
    for way, suffix in [("resident", ""), ("transfers", ", with transfers")]:
        for title, timings in jobs["jobs"].items():
            cells = (f"{1e6 * timings[name][way]:,.0f}{'†' * (not timings[name]['exact'])}" for name in COLOURS)
            lead = min(own[way] for name, own in timings.items() if name != "wgpix") / timings["wgpix"][way]
            lines.append(
                f"| {title}{suffix} | {' | '.join(cells)} | {f'**{lead:.2f}**' if lead < 1 else f'{lead:.2f}'} |"
            )
    return "\n".join(lines)


def chart(jobs: dict[str, Any]) -> str:
    """A group of bars for each job, as shares of our speed."""
    base, scale, pitch, bar = 250, 170, 168, 25
    title = f"Speed with resident data, and milliseconds. {jobs['device']}."
    parts = ['<rect width="900" height="285" fill="white"/>', f'<text x="30" y="22" font-size="14">{title}</text>']
    for index, (name, colour) in enumerate(COLOURS.items()):
        parts.append(f'<text x="{30 + 140 * index}" y="46" fill="{colour}" font-size="14">■ {name}</text>')
        for group, timings in enumerate(jobs["jobs"].values()):
            seconds, x = timings[name]["resident"], 30 + pitch * group + bar * index
            height = max(1, scale * min(own["resident"] for own in timings.values()) / seconds)
            parts.append(
                f'<rect x="{x}" y="{base - height:.1f}" width="{bar - 3}" height="{height:.1f}" fill="{colour}"/>'
            )
            shown = f"{1e3 * seconds:.{0 if seconds >= 0.01 else 1 if seconds >= 0.001 else 2}f}"
            parts.append(f'<text x="{x + 11}" y="{base - height - 4:.1f}" text-anchor="middle">{shown}</text>')
    for group, name in enumerate(jobs["jobs"]):
        x = 30 + pitch * group + 3 * bar
        parts.append(f'<text x="{x}" y="{base + 22}" font-size="15" text-anchor="middle">{name}</text>')
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 900 285" font-family="sans-serif" font-size="9.5">\n'
        + "\n".join(parts)
        + "\n</svg>\n"
    )


def replace(mark: str, text: str) -> None:
    """Puts a text between two marks of the page."""
    page, start, end = DOCS / "performance.md", f"<!-- {mark} -->", f"<!-- end of {mark} -->"
    old = page.read_text()
    page.write_text(f"{old.split(start)[0]}{start}\n{text}\n{end}{old.split(end)[1]}")


def write(path: Path) -> None:
    jobs = json.loads(JOBS.read_text())
    replace("peers", tables(json.loads(path.read_text())))
    replace("jobs", job_table(jobs))
    (DOCS / "chart.svg").write_text(chart(jobs))


if __name__ == "__main__":
    write(Path(sys.argv[1]) if len(sys.argv) > 1 else RESULTS)
