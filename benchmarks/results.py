"""What a run measured, as its JSON holds it."""

import statistics
from typing import NotRequired, TypedDict

from benchmarks.workloads import PEERS

# Rounding in f32 gives under a tenth of this; computing in bf16 gives twenty times more.
TOLERANCE = 1e-4


class Timing(TypedDict):
    form: str
    version: str
    flops: float
    error: float
    """The largest error over the largest expected value, or 1 if it is more."""
    tolerance: float
    turns: list[float]
    """The fastest call of each turn, in seconds."""


class Contest(TypedDict):
    threads: int
    timings: dict[str, Timing]


class Race(Contest):
    """Of a workload of the kernel benchmark."""

    workload: str
    group: str
    rows: int
    rank: int


class Step(TypedDict, total=False):
    """Either `seconds` and `megabytes`, or why there are none."""

    seconds: float
    megabytes: float
    outcome: str


class Compilation(TypedDict):
    model: str
    contender: str
    cost: Step


class Rewrite(TypedDict):
    kind: str
    units: int
    stock_name: str
    steps: dict[str, Step]


class NetworkResult(TypedDict):
    case: str
    compiling: Step
    weight_bytes: int
    library_bytes: int
    races: list[Contest]


class Growth(TypedDict):
    title: str
    figures: list[float]
    """The two that the title names, or none after a failure."""


class Gain(TypedDict):
    """Of tuning for `seconds`. The other two times are those of a call."""

    model: str
    seconds: float
    trials: int
    default: float
    tuned: float


class Shortcut(TypedDict):
    search: str
    trials: int
    time: float
    """Of a call, with the script that the search wrote."""


class PinGain(TypedDict):
    width: int
    pins: list[int]
    microseconds: dict[str, float]
    """For a call of the `general`, the `counted` and the `pinned` code."""
    library_bytes: dict[str, int]


class LoopRace(TypedDict):
    kernel: str
    size: int
    may_alias: bool
    seconds: dict[str, float]
    """The fastest call of each compiler's code, of `tenon`, and of `threads`, which is Tenon on two."""


class Results(TypedDict):
    machine: str
    races: list[Race]
    compilations: list[Compilation]
    rewrites: list[Rewrite]
    networks: list[NetworkResult]
    scaling: list[Growth]
    calls: NotRequired[dict[str, float]]
    """Microseconds for a call from Python."""
    gains: NotRequired[list[Gain]]
    shortcuts: NotRequired[list[Shortcut]]
    """The exhaustive search comes first."""
    pins: NotRequired[list[PinGain]]
    loops: NotRequired[list[LoopRace]]
    failures: list[str]


def is_correct(timing: Timing) -> bool:
    return timing["error"] <= timing["tolerance"]


def wrong_results(title: str, timings: dict[str, Timing]) -> list[str]:
    return [
        f"{title}: {name} computed a wrong result, with a relative error of {timing['error']:.2g}"
        for name, timing in timings.items()
        if not is_correct(timing)
    ]


def speeds(race: Contest, median: bool = False) -> dict[str, float]:
    """FLOP/s of each contender whose results were right, in its fastest turn or its median one."""
    return {
        name: timing["flops"] / (statistics.median(timing["turns"]) if median else min(timing["turns"]))
        for name, timing in race["timings"].items()
        if is_correct(timing)
    }


def ratio(
    race: Contest, contender: str, rivals: tuple[str, ...] = (*PEERS,), median: bool = False
) -> float | None:
    """A contender's speed over that of its fastest rival."""
    speed = speeds(race, median)
    fastest = max((speed[rival] for rival in rivals if rival in speed), default=None)
    return speed[contender] / fastest if fastest and contender in speed else None
