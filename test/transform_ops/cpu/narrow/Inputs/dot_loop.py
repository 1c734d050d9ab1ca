"""Describes the loop with the most products in the assembly on standard input."""

import re
import sys
from collections import Counter

PRODUCT = re.compile(
    r"^\s+(vpdp\w+|vdpbf16ps|vpmaddwd|vpmulld|vfmadd|[su]dot|fmla)\w*\s.*([xyz]mm|\.4s)", re.M
)

blocks = re.split(r"^(\.LBB\w+):", sys.stdin.read().replace("{vex}", ""), flags=re.M)
loops = []
for label, text in zip(blocks[1::2], blocks[2::2], strict=True):
    if back := re.search(rf"^\s+(j\w+|b\.\w+|cbn?z)\s.*{re.escape(label)}\b", text, flags=re.M):
        loops.append(text[: back.start()])
hottest = max(loops, key=lambda loop: len(PRODUCT.findall(loop)))
[((name, register), count)] = Counter(PRODUCT.findall(hottest)).most_common(1)
spills = len(re.findall(r"[xyz]mm.*%rsp|%rsp.*[xyz]mm|\b[qv]\d.*\[sp", hottest))
instructions = len(re.findall(r"^\s+[a-z]", hottest, flags=re.M))
print(f"{count} {name} on {register}, {spills} spills, {instructions / count:.1f} instructions each")
