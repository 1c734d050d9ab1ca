"""compare.py EXPECTED GOT: two printouts of tenon-run must hold the same numbers, up to rounding."""

import math
import re
import sys
from pathlib import Path

expected, got = (
    re.findall(r"[^][\s]+", " ".join(re.findall(r"=(.*)", Path(path).read_text()))) for path in sys.argv[1:]
)
assert expected, "nothing was printed"
for index, (want, have) in enumerate(zip(expected, got, strict=True)):
    assert math.isclose(float(want), float(have), rel_tol=1e-5, abs_tol=2e-5), (
        f"element {index}: {have} for {want}"
    )
