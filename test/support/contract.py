"""Checks that a rewrite keeps the contract of docs/contract.md, given one payload.

    // RUN: %{contract} %s unroll 'factor = 2'

Ops marked `{accept}` must be rewritten together, and each op marked `{refuse}` must be refused.
Each `name=mark` after the options binds that option to the ops with that mark.
"""

import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ANY = "!transform.any_op"
# What no rewrite expects, beside the payload's own ops.
ODDITIES = """
func.func private @contract_declaration(i32) -> i32
func.func private @contract_oddities() {
  %0 = "unknown.op"() ({ "unknown.end"() : () -> () }) : () -> i32
  return
}
"""


@dataclass
class Outcome:
    succeeded: bool
    payload: str
    messages: list[str]
    log: str


def marked(mark: str) -> str:
    return f"transform.structured.match attributes {{{mark}}} in %root : ({ANY}) -> {ANY}"


def both(first: str, second: str) -> str:
    return f"%a = {marked(first)}\n%b = {marked(second)}\n%target = transform.merge_handles %a, %b : {ANY}"


class Contract:
    def __init__(self, payload: str, name: str, options: str, bindings: list[str], folder: Path) -> None:
        self.payload, self.name, self.options, self.folder = payload, name, options, folder
        self.bindings = dict(binding.split("=") for binding in bindings)
        self.original = self.run("").payload

    def op(self, prefix: str = "", *flags: str) -> str:
        attributes = ", ".join(filter(None, [self.options, *flags]))
        finds = "".join(f"%bound_{name} = {marked(mark)}\n" for name, mark in self.bindings.items())
        bound = ", ".join(f"{name} = %bound_{name}" for name in self.bindings)
        types = ", ".join([ANY] * (1 + len(self.bindings)))
        name = f"transform.tenon.{prefix}{self.name}"
        return f"{finds}{name} %target with ({bound}) {{{attributes}}} : ({types}) -> ()"

    def run(self, body: str, suppress: bool = False, sequences: str = "") -> Outcome:
        if suppress:
            body = (
                f"transform.sequence %root : {ANY} failures(suppress) {{\n^bb0(%unused: {ANY}):\n{body}\n}}"
            )
        script = self.folder / "script.mlir"
        script.write_text(
            f"module attributes {{transform.with_named_sequence}} {{\n{sequences}\n"
            f"transform.named_sequence @contract(%root: {ANY} {{transform.readonly}}) {{\n"
            f"{body}\ntransform.yield\n}}\n}}"
        )
        command = [
            "tenon-opt",
            "--allow-unregistered-dialect",
            "--remarks-filter-missed=tenon|tenon-detail",
            f"--transform-preload-library=transform-library-paths={script}",
            "--transform-interpreter=entry-point=contract",
        ]
        done = subprocess.run(command, input=self.payload, capture_output=True, text=True, timeout=60)
        require(done.returncode in (0, 1), f"no crash on\n{body}", done.stderr)
        found = re.findall(r"error: (.*)|(<stdin>:\d+:\d+: note: .*)", done.stderr)
        return Outcome(done.returncode == 0, done.stdout, ["".join(pair) for pair in found], done.stderr)

    def check_accepted(self) -> str:
        find = f"%target = {marked('accept')}\n"
        matched, applied = self.run(find + self.op("match.")), self.run(find + self.op())
        require(matched.succeeded, "the matcher accepts", matched.log)
        require(matched.payload == self.original, "the matcher changes nothing")
        require(applied.succeeded, "the applier accepts", applied.log)
        require(applied.payload != self.original, "the applier changes the payload")
        require(self.run(find + self.op()).payload == applied.payload, "two runs agree")
        return applied.payload

    def check_refused(self, find: str, what: str) -> str:
        matched, applied = self.run(f"{find}\n{self.op('match.')}"), self.run(f"{find}\n{self.op()}")
        require(not matched.succeeded and not applied.succeeded, f"both ops refuse {what}")
        require(matched.messages == applied.messages, f"both ops give one reason for {what}", applied.log)
        require(applied.messages[0].startswith("cannot "), "the failure is a refusal", applied.log)
        require(len(applied.messages) > 1, "a note points at the payload", applied.log)
        silenced = self.run(f"{find}\n{self.op()}", suppress=True)
        require(silenced.succeeded, "a refusal is silenceable", silenced.log)
        require(silenced.payload == self.original, f"refusing {what} leaves the payload untouched")
        return applied.messages[0]

    def check_skipping(self, rewritten: str, reason: str) -> None:
        skipped = self.run(f"{both('refuse', 'accept')}\n{self.op('', 'skip_refused')}")
        require(skipped.succeeded, "skip_refused succeeds", skipped.log)
        require(skipped.payload == rewritten, "skip_refused rewrites just what is accepted")
        require(reason in skipped.log, "a remark gives the reason", skipped.log)

    def check_empty(self) -> None:
        for prefix in ("match.", ""):
            outcome = self.run(f"%target = {marked('contract_absent')}\n{self.op(prefix)}")
            require(
                outcome.succeeded and outcome.payload == self.original,
                "an empty handle succeeds",
                outcome.log,
            )

    def check_every_op(self) -> None:
        """Aims at each op, the module included: first the matcher, then the applier."""
        if not self.bindings:
            matcher = (
                f"transform.named_sequence @matches(%target: {ANY} {{transform.readonly}}) -> {ANY} {{\n"
                f"{self.op('match.')}\ntransform.yield %target : {ANY}\n}}"
            )
            collected = self.run(
                f"%found = transform.collect_matching @matches in %root : ({ANY}) -> {ANY}\n"
                f'transform.annotate %found "tenon.contract_found" : {ANY}',
                sequences=matcher,
            )
            require(collected.succeeded, "the matcher runs under collect_matching", collected.log)
            accepted = [line for line in collected.payload.splitlines() if re.search(r"[{ ]accept[,}]", line)]
            require(all("contract_found" in line for line in accepted), "it collects what is accepted")
        find = f"%target = transform.structured.match in %root : ({ANY}) -> {ANY}\n"
        outcome = self.run(find + self.op("", "skip_refused"), suppress=True)
        require(outcome.succeeded, "rewriting every op leaves valid IR", outcome.log)

    def check(self) -> None:
        rewritten = self.check_accepted()
        reason = self.check_refused(f"%target = {marked('refuse')}", "what is marked")
        self.check_refused(both("accept", "refuse"), "one target of many")
        self.check_refused(both("accept", "accept"), "one op twice")
        self.check_skipping(rewritten, reason)
        self.check_empty()
        self.check_every_op()


def require(condition: bool, promise: str, log: str = "") -> None:
    if not condition:
        sys.exit(f"broken promise: {promise}\n{log}")


def main() -> None:
    path, name, *rest = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        payload = ODDITIES + Path(path).read_text()
        Contract(payload, name, rest[0] if rest else "", rest[1:], Path(folder)).check()


if __name__ == "__main__":
    main()
