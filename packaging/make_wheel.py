#!/usr/bin/env python3
"""Makes a wheel of the Python package that is installed in a prefix, and prints its path."""

import argparse
import base64
import hashlib
import platform
import zipfile
from pathlib import Path

METADATA = """Metadata-Version: 2.1
Name: tenon
Version: {version}
Summary: Compiles MLIR models for the CPU, and calls them on NumPy arrays and PyTorch tensors
License: Apache-2.0 WITH LLVM-exception
Requires-Python: >=3.9
Requires-Dist: numpy>=1.22
Requires-External: libmlir-22-dev
Requires-External: libomp-22-dev
Requires-External: cc
Description-Content-Type: text/markdown

{manual}"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path)
    parser.add_argument("version")
    options = parser.parse_args()
    package, manual = options.prefix / "lib/python3/dist-packages/tenon", options.prefix / "share/doc/tenon"
    name, tag = f"tenon-{options.version}", f"cp39-abi3-linux_{platform.machine()}"
    metadata = METADATA.format(version=options.version, manual=(manual / "docs/python.md").read_text("utf-8"))

    sources = [*sorted(package.glob("*.*")), package / "bin/tenon-opt", package / "bin/tenon-run"]
    files = {str(path.relative_to(package.parent)): path.read_bytes() for path in sources}
    files[f"{name}.dist-info/LICENSE"] = (manual / "LICENSE").read_bytes()
    files[f"{name}.dist-info/METADATA"] = metadata.encode()
    files[f"{name}.dist-info/WHEEL"] = f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    record = ""
    for path, contents in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).decode().rstrip("=")
        record += f"{path},sha256={digest},{len(contents)}\n"
    files[f"{name}.dist-info/RECORD"] = f"{record}{name}.dist-info/RECORD,,\n".encode()

    with zipfile.ZipFile(f"{name}-{tag}.whl", "w") as wheel:
        for path, contents in files.items():
            member = zipfile.ZipInfo(path)
            member.external_attr = (0o100755 if "/bin/" in path else 0o100644) << 16
            wheel.writestr(member, contents, zipfile.ZIP_DEFLATED)
    print(wheel.filename)


if __name__ == "__main__":
    main()
