"""Takes a batch of seeds through generation, rewriting and execution, and checks each stage."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from aim.choice import choose_step
from generate.programs import generate
from ir import Program
from process import Problem, each
from running import run
from steps import Outcome, Step, apply, normalize

Work = tuple[Program, Step]
STEPS_PER_PROGRAM = 3
# -O0 keeps a wrongly hoisted trap, and -O2 acts on a false promise to LLVM.
LEVELS = ("-O0", "-O2")


@dataclass(frozen=True)
class Fault:
    seed: int
    problem: Problem
    program: Program
    # None if the generator is at fault.
    step: Step | None


@dataclass
class Trial:
    seed: int
    theme: str
    rng: random.Random
    program: Program
    tried: set[str] = field(default_factory=set)
    # The steps that changed the program, each with its input.
    history: list[Work] = field(default_factory=list)


@dataclass
class Tally:
    programs: int = 0
    executed: int = 0
    attempts: Counter[str] = field(default_factory=Counter)
    applied: Counter[str] = field(default_factory=Counter)
    faults: list[Fault] = field(default_factory=list)

    def add(self, other: "Tally") -> None:
        self.programs += other.programs
        self.executed += other.executed
        self.attempts += other.attempts
        self.applied += other.applied
        self.faults += other.faults


def judge(work: Work, first: Outcome | Problem, second: Outcome | Problem) -> Outcome | Problem:
    program, step = work
    if isinstance(first, Problem):
        return first
    if isinstance(second, Problem) or (first.program, first.applied) != (second.program, second.applied):
        return Problem("two runs differ")
    if not step.may_refuse():
        return first if first.applied else Problem("a step that skips refusals failed")
    if first.matched != first.applied:
        return Problem("the matcher and the applier disagree")
    if not first.applied and first.program != program:
        return Problem("a refusal changed the payload")
    return first


def rewrite(work: Sequence[Work]) -> list[Outcome | Problem]:
    """The second run has no matchers and the reverse order, so neither may have a say."""
    first = each(apply, work, "the rewrite crashed, failed definitely or made invalid IR")
    sound = [item for item, outcome in zip(work, first, strict=True) if isinstance(outcome, Outcome)]
    again = each(lambda part: apply(part, asks_matcher=False), sound[::-1], "")
    return [
        judge(item, outcome, again.pop() if isinstance(outcome, Outcome) else outcome)
        for item, outcome in zip(work, first, strict=True)
    ]


def compare(pairs: Sequence[tuple[Program, Program]]) -> list[Problem | None]:
    before = each(run, [pair[0] for pair in pairs], "the input does not run")
    after = each(
        partial(run, levels=LEVELS), [pair[1] for pair in pairs], "the output traps or cannot be lowered"
    )
    problems: list[Problem | None] = []
    for old, new in zip(before, after, strict=True):
        if isinstance(old, Problem):
            problems.append(old)
        elif isinstance(new, Problem):
            problems.append(new)
        else:
            wrong = (
                Problem(f"the output differs at {level}", f"before:{old[0]}after:{output}")
                for level, output in zip(LEVELS, new, strict=True)
                if output != old[0]
            )
            problems.append(next(wrong, None))
    return problems


def blame(trial: Trial, problem: Problem) -> Fault:
    """Finds the first step that changed what the program does."""
    if problem.kind == "the input does not run":
        return Fault(trial.seed, problem, trial.history[0][0], None)
    for (program, step), (rewritten, _) in zip(trial.history, trial.history[1:], strict=False):
        if earlier := compare([(program, rewritten)])[0]:
            return Fault(trial.seed, earlier, program, step)
    return Fault(trial.seed, problem, *trial.history[-1])


def start(seeds: Sequence[int], themes: Sequence[str], tally: Tally) -> list[Trial]:
    drafts = []
    for seed in seeds:
        rng = random.Random(seed)
        theme = themes[seed % len(themes)]
        drafts.append(Trial(seed, theme, rng, generate(theme, rng)))
    trials = []
    programs = each(normalize, [trial.program for trial in drafts], "the input is invalid")
    for trial, program in zip(drafts, programs, strict=True):
        if isinstance(program, Problem):
            tally.faults.append(Fault(trial.seed, program, trial.program, None))
        else:
            trial.program = program
            trials.append(trial)
    return trials


def advance(trials: Sequence[Trial], allowed: Sequence[str], tally: Tally) -> None:
    chosen = [
        (trial, step)
        for trial in trials
        if (step := choose_step(trial.theme, trial.program, trial.rng, allowed, trial.tried))
    ]
    outcomes = rewrite([(trial.program, step) for trial, step in chosen])
    for (trial, step), outcome in zip(chosen, outcomes, strict=True):
        if isinstance(outcome, Problem):
            tally.faults.append(Fault(trial.seed, outcome, trial.program, step))
            continue
        trial.tried.add(step.name)
        tally.attempts[step.name] += 1
        if outcome.program != trial.program:
            tally.applied[step.name] += 1
            trial.history.append((trial.program, step))
            trial.program = outcome.program


def run_batch(seeds: Sequence[int], themes: Sequence[str], allowed: Sequence[str]) -> Tally:
    tally = Tally(programs=len(seeds))
    trials = start(seeds, themes, tally)
    for _ in range(STEPS_PER_PROGRAM):
        advance(trials, allowed, tally)
    changed = [trial for trial in trials if trial.history]
    tally.executed = len(changed)
    problems = compare([(trial.history[0][0], trial.program) for trial in changed])
    tally.faults += [
        blame(trial, problem) for trial, problem in zip(changed, problems, strict=True) if problem
    ]
    return tally
