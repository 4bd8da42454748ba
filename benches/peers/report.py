"""Writes the peer tables of docs/performance.md, and the README's chart, from saved results.

python benches/peers/report.py [RESULTS.json]
"""

import json
import sys
from pathlib import Path
from typing import Any

DOCS = Path(__file__).resolve().parents[2] / "docs"
RESULTS = Path(__file__).with_name("results.json")
MARKS = ("<!-- peers -->", "<!-- end of peers -->")
COLOURS = {
    "wgpix": "#d9480f",
    "NPP": "#5c940d",
    "torch.compile": "#1971c2",
    "CuPy": "#7048e8",
    "OpenCV OpenCL": "#868e96",
}
PEERS = ["wgpix", "NPP", "torch.compile", "PyTorch", "CuPy", "OpenCV OpenCL", "OpenCV CPU"]
CHARTED = [
    "add u8x3",
    "weighted u8x3",
    "region weighted u8x3",
    "masked_add u8x3",
    "chain u8x3",
    "mirror u8x3",
    "transpose u8x1",
    "max f32x1",
]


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
        *section("Whole jobs at 4K, in microseconds", "4K", "job"),
        *["", "### From Python: small arrays and transfers", "", f"{results['overheads']['device']}.", ""],
        "| Library | 64 × 64 add | 4K frame up | 4K frame down |",
        "|---" * 4 + "|",
    ]
    for name, seconds in results["overheads"]["seconds"].items():
        up, down = (2160 * 3840 * 3 / seconds[way] / 1e9 for way in ("up", "down"))
        lines.append(f"| {name} | {seconds['small'] * 1e6:.1f} µs | {up:.1f} GB/s | {down:.1f} GB/s |")
    return "\n".join(lines)


def chart(results: dict[str, Any]) -> str:
    """Groups of bars. A hollow bar is a peer whose bytes differ."""
    rows = [row for row in results["rows"] if row["size"] == "256 MiB" and row["name"] in CHARTED]
    base, scale, pitch = 260, 190, 104
    parts = ['<rect width="900" height="310" fill="white"/>']
    title = f"Share of copy speed on 256 MiB images, {rows[0]['device']}. Hollow: other bytes."
    parts.append(f'<text x="45" y="20" font-size="14">{title}</text>')
    for share in (0, 0.5, 1):
        y = base - share * scale
        parts.append(f'<path d="M45 {y}H885" stroke="#ccc"/><text x="38" y="{y + 4}" text-anchor="end">{share}</text>')
    for index, (name, colour) in enumerate(COLOURS.items()):
        parts.append(f'<text x="{45 + 130 * index}" y="42" fill="{colour}">■ {name}</text>')
        for group, row in enumerate(rows):
            if timing := row["peers"].get(name):
                height = row["bytes"] / timing["seconds"] / row["copy"] * scale
                place = (
                    f'x="{55 + pitch * group + 17 * index}" y="{base - height:.1f}" width="14" height="{height:.1f}"'
                )
                parts.append(f'<rect {place} stroke="{colour}" fill="{colour if timing["exact"] else "white"}"/>')
    for group, row in enumerate(rows):
        for line, text in enumerate(row["name"].replace("_", " ").rsplit(" ", 1)):
            parts.append(
                f'<text x="{96 + pitch * group}" y="{base + 18 + 15 * line}" text-anchor="middle">{text}</text>'
            )
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 900 310" font-family="sans-serif" font-size="12">\n'
        + "\n".join(parts)
        + "\n</svg>\n"
    )


def write(path: Path) -> None:
    results, page = json.loads(path.read_text()), DOCS / "performance.md"
    before, after = page.read_text().split(MARKS[0])[0], page.read_text().split(MARKS[1])[1]
    page.write_text(f"{before}{MARKS[0]}\n{tables(results)}\n{MARKS[1]}{after}")
    (DOCS / "chart.svg").write_text(chart(results))


if __name__ == "__main__":
    write(Path(sys.argv[1]) if len(sys.argv) > 1 else RESULTS)
