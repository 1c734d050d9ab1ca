"""ask_all.py PATTERN...: prints transform ops that try each pattern of faulty.pdll, and go on."""

import sys

print("transform.sequence %root : !any failures(suppress) {\n^bb0(%all: !any):")
for name in sys.argv[1:]:
    for op in ("match.apply_pdl", "apply_pdl"):
        print(f'transform.tenon.{op} %all {{file = "faulty.pdll", patterns = ["{name}"]}} : !any')
print("}")
