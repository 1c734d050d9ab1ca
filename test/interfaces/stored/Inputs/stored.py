"""Scripts as a release saved them, which later releases must still open and run.

    stored.py check           runs every saved script, and checks that they cover every op
    stored.py save RELEASE    saves the examples of the op descriptions; tenon-opt must be on the PATH

Never change or remove a saved file. When a release adds ops, save under that release's name.
"""

import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).absolute().parent
sys.path.insert(0, str(HERE.parents[2] / "support"))
import examples  # noqa: E402

FAMILIES = sorted(
    folder for folder in (examples.ROOT / "transform_ops").iterdir() if any(folder.glob("*.td"))
)
RUN = "--pass-pipeline=builtin.module(builtin.module(transform-interpreter{debug-payload-root-tag=payload}))"
APPLIER = re.compile(r'^ *(?:\S+ = )?"transform\.tenon\.(\w+)"(\((%[\w#]+).*) : (\((.*?)[,)].*)-> .*$', re.M)
SKIPPING = re.compile(r", (skip|warn)_refused|(skip|warn)_refused(, )?")


def opt(*arguments, text="", folder=None):
    done = subprocess.run(["tenon-opt", *arguments], input=text, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"tenon-opt {' '.join(map(str, arguments))} failed:\n{done.stderr}")
    return done.stdout


def suppressed(body, handle, kind):
    return f"transform.sequence {handle} : {kind} failures(suppress) {{\n^bb0(%unused: {kind}):\n{body}\n}}\n"


def with_twin(applier):
    """Puts the matcher twin before an applier, in the generic form."""
    name, rest, target, types, target_type = applier.groups()
    twin = f'"transform.tenon.match.{name}"{SKIPPING.sub("", rest)} : {types}-> ()'
    if SKIPPING.search(rest):
        twin = suppressed(twin, target, target_type)
    return f"{twin}\n{applier[0]}"


def read_examples(description, folder):
    """Yields a module for each example, with its payload and its script. Their files go in `folder`."""
    blocks = examples.read_blocks(description)
    latest = {}
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        latest[block.role] = block.text
        body = block.text
        if block.role == "sh":
            subprocess.run(["bash", "-ec", body], cwd=folder, check=True)
        if whole := examples.WHOLE_FILE.match(body):
            latest["mlir before"], body = whole.groups()
        elif block.role != "mlir script":
            continue
        if following and following.role == "text error":
            # A refusal may be all that a matcher's description shows.
            if "tenon.match." not in body:
                continue
            body = suppressed(body, "%root", "!any")
        script = examples.as_module(body)
        inline = ["--mlir-print-op-generic", "--mlir-print-local-scope"]
        script = APPLIER.sub(with_twin, opt(*inline, text=script))
        payload = opt(*inline, text=latest["mlir before"])
        payload, _, tail = payload.rpartition("\n})")
        if tail.strip() != ": () -> ()":
            continue  # A module's attributes or resources would not survive the nesting.
        payload += '\n}) {transform.target_tag = "payload"} : () -> ()'
        opening, _, body = script.partition("\n")
        yield f"{opening}\n{payload}\n{body}"


def save(release):
    folder = HERE / release
    folder.mkdir()
    for family in FAMILIES:
        modules = [module for file in sorted(family.rglob("*.td")) for module in read_examples(file, folder)]
        text = opt(text="module {\n" + "\n".join(modules) + "}").rstrip() + "\n"
        (folder / f"{family.name}.mlir").write_text(text)
        opt("--emit-bytecode", "-o", folder / f"{family.name}.mlirbc", text=text)


def check():
    saved = sorted(HERE.glob("*/*.mlir"))
    for text in saved:
        result = opt(text, RUN)
        if result != opt(text.with_suffix(".mlirbc"), RUN, folder=text.parent):
            sys.exit(f"{text}: the bytecode does something else")
        if result == opt(text) and text.stem != "inspect":
            sys.exit(f"{text}: the script no longer changes its payload")

    used = set(re.findall(r"transform\.tenon\.([\w.]+)", "".join(text.read_text() for text in saved)))
    records = "".join(file.read_text() for family in FAMILIES for file in family.rglob("*.td"))
    defined = set()
    for kind, name in re.findall(r'Tenon_(Matcher|Rewrite)<\s*"(\w+)"', records):
        defined |= {f"match.{name}", name} if kind == "Rewrite" else {f"match.{name}"}
    if defined - used:
        sys.exit(f"no saved script has {', '.join(sorted(defined - used))}\n{__doc__}")
    print(f"{len(saved)} scripts, with all {len(defined)} ops")


if __name__ == "__main__":
    {"check": check, "save": save}[sys.argv[1]](*sys.argv[2:])
