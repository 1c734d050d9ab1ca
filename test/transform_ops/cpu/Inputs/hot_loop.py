"""Describes the loop with the most fused multiply-adds in the assembly on standard input."""

import re
import sys

blocks = re.split(r"^(\.LBB\w+):", sys.stdin.read(), flags=re.M)
loops = []
for label, text in zip(blocks[1::2], blocks[2::2], strict=True):
    if back := re.search(rf"^\s+(j\w+|b\.\w+|cbn?z)\s.*{re.escape(label)}\b", text, flags=re.M):
        loops.append(text[: back.start()])
fma = re.compile(r"(?:vfmadd\w+ps|fmla)\s.*([xyz]mm|\.4s)")
hottest = max(loops, key=lambda loop: len(fma.findall(loop)))
print(len(fma.findall(hottest)), "FMAs on", *set(fma.findall(hottest)))
print(len(re.findall(r"[xyz]mm.*%rsp|%rsp.*[xyz]mm|\b[qv]\d.*\[sp", hottest)), "spills and reloads")
