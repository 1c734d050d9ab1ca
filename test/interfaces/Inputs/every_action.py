"""Runs the example of each rewrite's description again, with the rewrite as a `foreach_match` action."""

import os
import re
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

ROOT = Path(__file__).absolute().parents[3]
sys.path += [str(ROOT / "test/support"), str(ROOT / "docs")]

from make_reference import Family, find_families  # noqa: E402

from examples import FENCE, WHOLE_FILE, as_module  # noqa: E402

ANY = "!transform.any_op"
# Freed memory gets overwritten, so that a walk through it crashes.
ENVIRONMENT = os.environ | {"MALLOC_PERTURB_": "165"}


def opt(text, *flags):
    done = subprocess.run(["tenon-opt", *flags], input=text, capture_output=True, text=True, env=ENVIRONMENT)
    if done.returncode:
        raise RuntimeError(f"exit status {done.returncode}: {done.stderr[:2000]}")
    return done.stdout


def as_action(script, name, consumes):
    """Ends a script in generic form at the rewrite, which is now aimed at every op that its twin accepts."""
    call = re.search(
        rf'^.*"transform\.tenon\.{name}"\((?P<operands>.*?)\)'
        r"(?: <{(?P<options>.*)}>)? : \((?P<types>.*)\) -> .*\n",
        script,
        re.M,
    )
    options = re.sub(r"\b(within|skip_refused|warn_refused)\b(, )?", "", call["options"] or "").rstrip(", ")
    bound, types = call["operands"].split(", ")[1:], [ANY, *call["types"].split(", ")[1:]]
    names = ", ".join(f"%in{at}" for at in range(len(types)))
    listed = ", ".join(types)

    def sequence(title, prefix, use, returns):
        uses = [use] + ["readonly"] * len(bound)
        arguments = ", ".join(f"%in{at}: {types[at]} {{transform.{uses[at]}}}" for at in range(len(types)))
        return (
            f"transform.named_sequence @{title}({arguments}) -> ({listed * returns}) {{\n"
            f'"transform.tenon.{prefix}{name}"({names}) <{{{options}}}> : ({listed}) -> ()\n'
            f"transform.yield {f'{names} : {listed}' * returns}\n}}\n"
        )

    head = script[: call.start()]
    root = re.findall(r"\^bb0\((%\w+)", head)[-1]
    loop = f"transform.foreach_match restrict_root in {', '.join([root, *bound])} @accepts -> @acts"
    tail = script[script.index('"transform.yield"', call.end()) : script.rindex("})")]
    return (
        f"{head}{loop} : ({listed}) -> {ANY}\n{tail}"
        + sequence("accepts", "match.", "readonly", True)
        + sequence("acts", "", "consumed" if consumes else "readonly", False)
        + script[script.rindex("})") :]
    )


def check(name, op, folder):
    blocks = {}
    for found in FENCE.finditer(op["description"]):
        text = textwrap.dedent(found[3])
        blocks.setdefault(found[2].strip(), text)
        if "mlir script" not in blocks and (whole := WHOLE_FILE.match(text)):
            blocks["mlir before"], blocks["mlir script"] = whole.groups()
    subprocess.run(["bash", "-ec", blocks.get("sh", "")], cwd=folder, check=True)
    script = opt(as_module(blocks["mlir script"]), "--mlir-print-op-generic", "--mlir-print-local-scope")
    (folder / "script.mlir").write_text(as_action(script, name, op["consumesTarget"]))
    flags = [
        f"--transform-preload-library=transform-library-paths={folder}/script.mlir",
        "--transform-interpreter",
    ]
    before, after = opt(blocks["mlir before"]), opt(blocks["mlir before"], *flags)
    if before == after and name != "release_handles":
        raise RuntimeError("nothing changed")


def main():
    rewrites = {
        name: op
        for source in find_families()
        for name, op in Family(source).ops.items()
        if not name.startswith("match.")
    }
    problems = 0
    with tempfile.TemporaryDirectory() as folder:
        for name, op in rewrites.items():
            try:
                check(name, op, Path(folder))
            except RuntimeError as error:
                print(f"{name}: {error}")
                problems += 1
    print(f"{len(rewrites)} rewrites, {problems} problems")


main()
