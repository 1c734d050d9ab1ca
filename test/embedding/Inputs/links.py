"""links.py FOLDER: checks that the relative links of its Markdown pages name files that exist."""

import os
import re
import sys
from pathlib import Path

links = [
    (page, target)
    for page in sorted(Path(sys.argv[1]).rglob("*.md"))
    for target in re.findall(
        r"\]\(([\w./-]+)(?:#[^)]*)?\)", re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
    )
]
broken = [f"{page}: {target}" for page, target in links if not os.path.exists(page.parent / target)]
print(*broken, f"{len(links)} links, {len(broken)} broken", sep="\n")
