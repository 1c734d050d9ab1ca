"""damage.py PROFILE COMMAND...: runs the command on damaged copies of the profile, saved as kinds.json."""

import random
import re
import subprocess
import sys
from pathlib import Path

GOOD, COMMAND = Path(sys.argv[1]).read_bytes(), sys.argv[2:]
COPY = Path("kinds.json")
DAMAGED = {
    "missing": None,
    "empty": b"",
    "cut off": GOOD[:300],
    "deep": b"[" * 1_000_000,
    "foreign": b'{"records": []}',
    "later": GOOD.replace(b": 1,", b": 2,", 1),
    "negative calls": GOOD.replace(b'"calls": ', b'"calls": -', 1),
    "short row": re.sub(rb"\[\d+, ", b"[", GOOD, count=1),
    "negative size": GOOD.replace(b"[4, 4,", b"[-4, 4,"),
    "never called": re.sub(rb'"calls": \d+', b'"calls": 0', GOOD),
}
ODDITIES = [b"-1", b"0", b"1e400", b"0.5", b"null", b"[]", b"{}", b'"\xff"', b"18446744073709551615"]
ODDITIES += [b"9223372036854775807", b"-9223372036854775808"]
MUTANTS = 30


def run(contents):
    COPY.unlink(missing_ok=True)
    if contents is not None:
        COPY.write_bytes(contents)
    done = subprocess.run(COMMAND, capture_output=True, text=True, errors="replace")
    if done.returncode not in (0, 1) or (done.returncode and "profile" not in done.stderr):
        sys.exit(f"status {done.returncode} on {contents!r}:\n{done.stderr}")
    return done.stderr.partition("\n")[0]


for name, contents in DAMAGED.items():
    print(f"{name}: {run(contents)}")
rng = random.Random(0)
tokens = sorted(
    set(re.findall(rb'-?\d+(?=[,\]}])|"[^"]*"|[][{}]', GOOD)), key=lambda token: (len(token), token)
)
for _ in range(MUTANTS):
    token = rng.choice(rng.choice([tokens, tokens[:12]]))
    pattern = rb"(?<=[ \[])" + token + rb"(?=[,\]}])" if token.isdigit() else re.escape(token)
    run(re.sub(pattern, rng.choice(ODDITIES), GOOD))
print(f"{MUTANTS} mutants, none crashed")
