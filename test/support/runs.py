"""The lit format of test/runs: small programs whose answers were worked out by hand.

// RUN: ARGS       `tenon-run FILE ARGS` prints the `// EXPECT:` lines; %S is the file's folder.
                   It does so with the default strategy and with `--strategy none` too,
                   and the reference of `--check` agrees.
// APPLY: NAME     the strategy gives valid IR
// DECLINE: NAME   the same, or it gives an error of its own: no crash, and no invalid IR
"""

import re
import shlex
import subprocess
from pathlib import Path

import lit.formats
import lit.Test

SECONDS = 300


def lines_with(tag, text):
    return [rest.strip() for rest in re.findall(rf"^// {tag}:(.*)$", text, re.MULTILINE)]


def variants(line, folder):
    """The arguments as written, then with each strategy that every program must survive."""
    written = [word.replace("%S", str(folder)) for word in shlex.split(line)]
    words, plain, chosen = iter(written), [], []
    for word in words:
        if word in ("--strategy", "--script", "--entry-point"):
            chosen.append(next(words))
        else:
            plain.append(word)
    yield written
    if chosen not in ([], ["tenon_cpu"]):
        yield plain
    if chosen != ["none"]:
        yield [*plain, "--strategy", "none"]


def find_faults(path, environment):
    def call(*command):
        done = subprocess.run(
            command, env=environment, capture_output=True, text=True, errors="replace", timeout=SECONDS
        )
        return done, f"$ {shlex.join(command)}\n{done.stdout}{done.stderr}status {done.returncode}"

    text = path.read_text()
    runs, applied, declined, expected = (
        lines_with(tag, text) for tag in ("RUN", "APPLY", "DECLINE", "EXPECT")
    )
    if not (runs and expected) and not applied and not declined:
        yield "the file checks nothing"
    for line in runs:
        for arguments in variants(line, path.parent):
            done, log = call("tenon-run", str(path), *arguments)
            if done.returncode or [row.strip() for row in done.stdout.splitlines()] != expected:
                yield "\n".join([log, "expected:", *expected])
        done, log = call("tenon-run", str(path), *arguments, "--check")
        if done.returncode:
            yield log
    for strategy in applied + declined:
        done, log = call("tenon-opt", str(path), f"--transform-interpreter=entry-point={strategy}")
        error = re.search(r"error: (.*)", done.stderr)
        refused = done.returncode == 1 and error and not re.match(r"'[\w.]+' op ", error[1])
        if done.returncode and not (refused and strategy in declined):
            yield log


class KnownAnswers(lit.formats.FileBasedTest):
    def execute(self, test, lit_config):
        faults = list(find_faults(Path(test.getSourcePath()), test.config.environment))
        return lit.Test.Result(lit.Test.FAIL if faults else lit.Test.PASS, "\n\n".join(faults))
