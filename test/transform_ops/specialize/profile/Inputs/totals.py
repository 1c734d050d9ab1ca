"""Prints what the profiles that it is given add up to."""

import json
import sys
from collections import Counter
from pathlib import Path

calls = Counter()
other = 0
for path in sys.argv[1:]:
    for record in json.loads(Path(path).read_text())["records"]:
        other += record["other_calls"]
        for count in record["counts"]:
            calls[record["function"], *count["values"]] += count["calls"]
for key, number in sorted(calls.items())[:8]:
    print(*key, "x", number)
print("total", calls.total() + other, "other", other)
