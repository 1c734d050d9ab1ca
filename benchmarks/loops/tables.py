"""The table of the loop nests, and its headline."""

from statistics import geometric_mean

from benchmarks.report import ABSENT, ratio_cell, table, three_figures
from benchmarks.results import LoopRace

PEERS = {"gcc": "gcc", "clang": "clang", "polly": "Polly"}


def lead(race: LoopRace) -> float:
    return min(race["seconds"][peer] for peer in PEERS) / race["seconds"]["tenon"]


def leads(races: list[LoopRace], may_alias: bool) -> dict[str, float]:
    return {race["kernel"]: lead(race) for race in races if race["may_alias"] == may_alias}


def mean_cell(ratios: dict[str, float]) -> str:
    return ratio_cell(geometric_mean(ratios.values())) if ratios else ABSENT


def overview(races: list[LoopRace]) -> str:
    disjoint, aliasing = leads(races, may_alias=False), leads(races, may_alias=True)
    rows = []
    for race in races:
        if race["may_alias"]:
            continue
        name, seconds = race["kernel"], race["seconds"]
        times = [three_figures(1000 * seconds[contender]) for contender in ("tenon", *PEERS)]
        gain = seconds["tenon"] / seconds["threads"] if "threads" in seconds else None
        ratios = map(ratio_cell, (disjoint[name], aliasing.get(name), gain))
        rows.append([f"`{name}`", str(race["size"]), *times, *ratios])
    if rows:
        rows.append(["Geometric mean", *[""] * 5, mean_cell(disjoint), mean_cell(aliasing), ""])
    header = ["Kernel", "Size", "Tenon", *PEERS.values(), "Over fastest peer", "If they may alias"]
    return table([*header, "2 threads over 1"], rows)


def headline(races: list[LoopRace]) -> str:
    ratios = leads(races, may_alias=False)
    if not ratios:
        return ""
    return (
        f"On {len(ratios)} classic loop kernels, `@tenon_loops` is {mean_cell(ratios)} times as fast as the "
        "fastest of gcc, clang and Polly,\nin the geometric mean, with the same results bit for bit. "
        f"The worst ratio is {min(ratios.values()):.2f}."
    )
