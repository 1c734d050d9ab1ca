"""The tables of the network benchmark."""

from dataclasses import replace

from benchmarks import report
from benchmarks.network.cases import TYPES, parse
from benchmarks.results import Contest, NetworkResult, Results, ratio

CONTENDERS = ("tenon", "openvino", "onnxruntime")
HEADLINES = ("bert", "llama", "decode", "attention", "mobilenet", "resnet18")


def lead_cell(row: NetworkResult | None, thread_counts: list[int]) -> str:
    if row is None:
        return ""
    leads = {race["threads"]: ratio(race, "tenon") for race in row["races"]}
    return " / ".join(
        f"{lead:.2f}" if (lead := leads.get(threads)) else "failed" for threads in thread_counts
    )


def overview(rows: list[NetworkResult], machine: str, only: tuple[str, ...] = ()) -> str:
    """A line for each network, or each of `only`, and a column for each choice of types."""
    thread_counts = sorted({race["threads"] for row in rows for race in row["races"]})
    grid: dict[str, dict[str, NetworkResult]] = {}
    for row in rows:
        case = parse(row["case"])
        grid.setdefault(replace(case, types="f32").name, {})[case.types] = row
    lines = [
        [f"`{name}`", *(lead_cell(by_types.get(types), thread_counts) for types in TYPES)]
        for name, by_types in grid.items()
        if name in only or not only
    ]
    if not lines or not thread_counts:
        return ""
    threads = " / ".join(report.count(threads, "thread") for threads in thread_counts)
    caption = f"Tenon's speed over that of the faster of OpenVINO and onnxruntime, on {threads}.\n"
    caption += f"Below 1 is a loss. CPU: {machine}."
    return f"{caption}\n\n{report.table(['Network', *TYPES], lines)}"


def time_line(case: str, race: Contest) -> list[str]:
    times = (report.time_cell(race["timings"].get(name)) for name in CONTENDERS)
    leads = (report.ratio_cell(ratio(race, "tenon", median=median)) for median in (False, True))
    return [f"`{case}`", *times, *leads]


def times(rows: list[NetworkResult]) -> str:
    races = [(row["case"], race) for row in rows for race in row["races"]]
    if not races:
        return ""
    versions = (f"{report.NAMES[name]} {races[0][1]['timings'][name]['version']}" for name in CONTENDERS[1:])
    parts = [f"The peers are {' and '.join(versions)}."]
    header = ["Network", *(report.NAMES[name] for name in CONTENDERS), "Over fastest peer", "By medians"]
    for threads in sorted({race["threads"] for _, race in races}):
        lines = [time_line(case, race) for case, race in races if race["threads"] == threads]
        parts += [f"Milliseconds on {report.count(threads, 'thread')}:", report.table(header, lines)]
    return "\n\n".join(parts)


def libraries(rows: list[NetworkResult]) -> str:
    lines = [
        [f"`{row['case']}`", report.cost_cell(row["compiling"])]
        + [
            f"{size / 2**20:,.2f}" if size else report.ABSENT
            for size in (row["weight_bytes"], row["library_bytes"])
        ]
        for row in rows
    ]
    return report.table(["Network", "Compiling", "Weights, MB", "Library, MB"], lines)


def sections(results: Results) -> dict[str, str]:
    rows = results["networks"]
    regions = {
        "overview": overview(rows, results["machine"]),
        "networks": times(rows),
        "libraries": libraries(rows),
    }
    return {name: text for name, text in regions.items() if text}
