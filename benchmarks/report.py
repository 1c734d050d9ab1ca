"""Turns results into Markdown tables, and puts those in the marked regions of a page."""

import re

from benchmarks.results import Contest, Race, Results, Step, Timing, is_correct, ratio
from benchmarks.workloads import PEERS, TENON_VARIANTS

NAMES = {"tenon": "Tenon", **TENON_VARIANTS, **PEERS, "peak": "FMA peak"}
ABSENT = "–"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def three_figures(value: float) -> str:
    exponent = int(f"{value:.2e}".partition("e")[2])
    return f"{value:,.{max(0, 2 - exponent)}f}"


def time_cell(timing: Timing | None) -> str:
    if timing is None:
        return ABSENT
    return three_figures(1000 * min(timing["turns"])) if is_correct(timing) else "wrong"


def ratio_cell(value: float | None, style: str = ".2f") -> str:
    return ABSENT if value is None else format(value, style)


def cost_cell(step: Step | None) -> str:
    if step is None:
        return ABSENT
    return step.get("outcome") or f"{step['seconds']:.2f} s, {step['megabytes']:,.0f} MB"


def summary(race: Contest) -> str:
    """One line, to show as a run goes."""
    times = (f"{name} {time_cell(timing)}" for name, timing in race["timings"].items() if name != "peak")
    lead = ratio(race, "tenon")
    return f"{', '.join(times)} ms" + (f"; {lead:.2f} times the fastest peer" if lead else "")


def table(header: list[str], rows: list[list[str]]) -> str:
    if not rows:
        return ""
    alignment = ["---"] + ["--:"] * (len(header) - 1)
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, alignment, *rows])


def kernel_table(races: list[Race]) -> str:
    present = dict.fromkeys(name for race in races for name in race["timings"])
    columns = [name for name in present if name not in NAMES]
    columns += [name for name in ("tenon", *PEERS) if name in present]
    header = ["Workload", *(NAMES.get(name, name) for name in columns)]
    rows = [
        [
            race["workload"],
            *(time_cell(race["timings"].get(name)) for name in columns),
            ratio_cell(ratio(race, "tenon")),
            ratio_cell(ratio(race, "tenon", median=True)),
            ratio_cell(ratio(race, "tenon", ("peak",)), ".0%"),
        ]
        for race in races
    ]
    return table([*header, "Over fastest peer", "By medians", "Of FMA peak"], rows)


def variant_table(races: list[Race]) -> str:
    rows = [
        [race["workload"], str(race["threads"])]
        + [ratio_cell(ratio(race, variant, ("tenon",))) for variant in TENON_VARIANTS]
        for race in races
        if race["timings"].keys() & TENON_VARIANTS.keys()
    ]
    return table(["Workload", "Threads", *TENON_VARIANTS.values()], rows)


def compile_table(results: Results) -> str:
    costs = {(entry["model"], entry["contender"]): entry["cost"] for entry in results["compilations"]}
    rows = [
        [model, cost_cell(costs.get((model, "tenon"))), cost_cell(cost)]
        for (model, contender), cost in costs.items()
        if contender == "stock"
    ]
    return table(["Model", "`tenon-run`", "`mlir-opt`, `mlir-translate` and `clang`"], rows)


def rewrite_table(results: Results) -> str:
    rows = [
        [entry["kind"], f"{entry['units']:,}"]
        + [cost_cell(entry["steps"].get(step)) for step in ("parse", "tenon", "stock")]
        + [f"`{entry['stock_name']}`" if entry["stock_name"] else ABSENT]
        for entry in results["rewrites"]
    ]
    return table(["Payload", "Units", "Parse and print", "Tenon", "Stock", "Nearest stock pass"], rows)


def scaling_table(results: Results) -> str:
    rows = []
    for growth in results["scaling"]:
        cells = ["failed"] * 3
        if growth["figures"]:
            first, second = growth["figures"]
            cells = [f"{round(figure, 2):,g}" for figure in (first, second)]
            cells.append(ratio_cell(second / first if first else None))
        rows.append([growth["title"], *cells])
    return table(["Measure", "First", "Second", "Ratio"], rows)


def call_table(results: Results) -> str:
    rows = [[title, f"{cost:.1f}"] for title, cost in results.get("calls", {}).items()]
    return table(["Arguments", "µs for a call"], rows)


def gain_table(results: Results) -> str:
    rows = [
        [gain["model"], f"{gain['seconds']:g}", str(gain["trials"])]
        + [three_figures(1000 * time) for time in (gain["default"], gain["tuned"])]
        + [ratio_cell(gain["default"] / gain["tuned"])]
        for gain in results.get("gains", [])
    ]
    return table(["Model", "Seconds", "Trials", "Default, ms", "Tuned, ms", "Gain"], rows)


def shortcut_table(results: Results) -> str:
    found = results.get("shortcuts", [])
    rows = [
        [
            entry["search"],
            str(entry["trials"]),
            three_figures(1000 * entry["time"]),
            ratio_cell(entry["time"] / found[0]["time"]),
        ]
        for entry in found
    ]
    return table(["Search", "Trials", "ms", "Time over exhaustive"], rows)


def setup(results: Results) -> str:
    timings = [(name, timing) for race in results["races"] for name, timing in race["timings"].items()]
    if not timings:
        return ""
    versions = {NAMES[name]: timing["version"] for name, timing in timings if timing["version"]}
    peaks: dict[int, float] = {}
    for race in results["races"]:
        if peak := race["timings"].get("peak"):
            speed = peak["flops"] / min(peak["turns"]) / 1e9
            peaks[race["threads"]] = max(speed, peaks.get(race["threads"], 0))
    for threads, speed in peaks.items():
        versions[NAMES["peak"]] += f"; {speed:.0f} GFLOP/s on {count(threads, 'thread')}"
    return "\n".join(f"- {name}: {text}" for name, text in {"CPU": results["machine"], **versions}.items())


def pin_table(results: Results) -> str:
    rows = [
        [str(gain["width"]), ", ".join(map(str, gain["pins"]))]
        + [three_figures(gain["microseconds"][name]) for name in ("general", "counted", "pinned")]
        + [ratio_cell(gain["microseconds"]["general"] / gain["microseconds"]["pinned"])]
        + [f"{gain['library_bytes'][name] / 1024:,.0f}" for name in ("general", "pinned")]
        for gain in results.get("pins", [])
    ]
    times = ["General, µs", "Counting, µs", "Pinned, µs"]
    return table(["Width", "Pinned rows", *times, "Gain", "General, KiB", "Pinned, KiB"], rows)


def sections(results: Results) -> dict[str, str]:
    """The Markdown of each region that the results have something for."""
    races = results["races"]
    kernels = [
        f"Milliseconds on {count(threads, 'thread')}:\n\n"
        + kernel_table([race for race in races if race["threads"] == threads])
        for threads in sorted({race["threads"] for race in races})
    ]
    regions = {
        "setup": setup(results),
        "kernels": "\n\n".join(kernels),
        "variants": variant_table(races),
        "compiling": compile_table(results),
        "scaling": scaling_table(results),
        "calls": call_table(results),
        "rewrites": rewrite_table(results),
        "gains": gain_table(results),
        "pins": pin_table(results),
        "shortcuts": shortcut_table(results),
    }
    return {name: text for name, text in regions.items() if text}


def fill_regions(page: str, regions: dict[str, str]) -> str:
    """Replaces what lies between `<!-- begin NAME -->` and `<!-- end NAME -->`."""
    for name, text in regions.items():
        begin, end = f"<!-- begin {name} -->", f"<!-- end {name} -->"
        found = re.search(f"{begin}(.*?){end}", page, re.DOTALL)
        if not found:
            raise ValueError(f"the page has no region from {begin} to {end}")
        page = f"{page[: found.start(1)]}\n\n{text}\n\n{page[found.end(1) :]}"
    return page
