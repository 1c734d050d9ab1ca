"""Writes results into the marked regions of the README and of docs/benchmarks.md, and no others."""

from pathlib import Path

from benchmarks import plot, report
from benchmarks.loops import tables as loop_tables
from benchmarks.network import tables
from benchmarks.results import Results, ratio

HEADLINES = {
    "lora 1x2048x2048 r8": "LoRA, 1 row",
    "lora 8x2048x2048 r8": "8 rows",
    "lora 32x2048x2048 r8": "32 rows",
    "lora 128x2048x2048 r8": "128 rows",
    "lora 2048x2048x2048 r8": "2,048 rows",
    "mlp 256x1024x1024": "Three-layer MLP",
}


def kernel_headlines(results: Results) -> str:
    lines = []
    for threads in sorted({race["threads"] for race in results["races"]}):
        leads = {
            race["workload"]: ratio(race, "tenon") for race in results["races"] if race["threads"] == threads
        }
        worst = min(filter(None, leads.values()), default=None)
        lines.append(
            [
                str(threads),
                *(report.ratio_cell(leads.get(name)) for name in HEADLINES),
                report.ratio_cell(worst),
            ]
        )
    shapes = len({race["workload"] for race in results["races"]})
    return report.table(["Threads", *HEADLINES.values(), f"Worst of {shapes} shapes"], lines)


def rewrite_headline(results: Results) -> str:
    timed = [entry for entry in results["rewrites"] if "seconds" in entry["steps"].get("tenon", {})]
    if not timed:
        return ""
    units = max(entry["units"] for entry in timed)
    steps = [entry["steps"] for entry in timed if entry["units"] == units]
    most = max(step["tenon"]["seconds"] / step["parse"]["seconds"] for step in steps)
    return (
        f"On generated programs with {units:,} loops, functions or ops to rewrite, `mlir-opt` takes at most\n"
        f"{most:.1f} times as long to parse, rewrite and print one as it takes only to parse and print it."
    )


def manual_regions(results: Results) -> dict[str, str]:
    loops = loop_tables.overview(results.get("loops", []))
    return tables.sections(results) | report.sections(results) | ({"loops": loops} if loops else {})


def readme_regions(results: Results) -> dict[str, str]:
    regions = {
        "networks": tables.overview(results["networks"], results["machine"], only=tables.HEADLINES),
        "kernels": kernel_headlines(results),
        "loops": loop_tables.headline(results.get("loops", [])),
        "rewrites": rewrite_headline(results),
    }
    return {name: text for name, text in regions.items() if text}


def update(results: Results, root: Path) -> None:
    pages = {
        root / "README.md": readme_regions(results),
        root / "docs/benchmarks.md": manual_regions(results),
    }
    for page, regions in pages.items():
        page.write_text(report.fill_regions(page.read_text(), regions))
    if drawing := plot.to_svg(results["races"]):
        (root / "docs/benchmarks.svg").write_text(drawing)
