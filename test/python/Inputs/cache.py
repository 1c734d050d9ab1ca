"""What the cache keeps, and what it must not hand out."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
from common import Case, script

import tenon

SOURCE = """func.func @f(%a: i32, %b: i32 loc("b")) -> i32 {
  %c = arith.addi %a, %b : i32
  return %c : i32
}"""
PATTERN = """pdl.pattern : benefit(1) {
  %a = operand
  %b = operand
  %type = type
  %sum = operation "arith.addi"(%a, %b : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  rewrite %sum {
    %new = operation "arith.OP"(%a, %b : !pdl.value, !pdl.value) -> (%type : !pdl.type)
    replace %sum with %new
  }
}"""
CHILD = [sys.executable, "-c", f"import tenon; print(tenon.compile({SOURCE!r})(5, 3))"]


def without_compiler():
    return mock.patch.dict(os.environ, CC="false")


class Cache(Case):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" é,x")))
        self.cache = self.folder / "cache"
        self.enterContext(mock.patch.dict(os.environ, TENON_CACHE_DIR=str(self.cache)))

    def test_the_key(self):
        path = self.folder / "model.mlir"
        path.write_text(SOURCE)
        tenon.compile(path)
        with without_compiler():
            self.assertEqual(tenon.compile(SOURCE)(5, 3), 8)
            for change in ({"strategy": "none"}, {"target_cpu": "generic"}, {"cache": False}):
                with self.assertFails("'false' failed to link"):
                    tenon.compile(path, **change)
        path.write_text(SOURCE.replace("addi", "subi"))
        self.assertEqual(tenon.compile(path)(5, 3), 2)

    def test_a_file_that_the_script_names(self):
        path = self.folder / "script.mlir"
        path.write_text(script(r'transform.tenon.apply_pdl %root {file = "caf\C3\A9.mlir"} : !any'))
        for op, expected in (("muli", 15), ("subi", 2)):
            (self.folder / "café.mlir").write_text(PATTERN.replace("OP", op))
            self.assertEqual(tenon.compile(SOURCE, script=path)(5, 3), expected)
        with without_compiler():
            self.assertEqual(tenon.compile(SOURCE, script=path)(5, 3), 2)

    def test_weights(self):
        for value in (1, 2):
            self.assertEqual(tenon.compile(SOURCE, weights={"b": np.int32(value)})(5), 5 + value)

    def test_damaged_entries(self):
        tenon.compile(SOURCE)
        (entry,) = self.cache.iterdir()
        sound = entry.read_bytes()
        for damaged in (b"", sound[: len(sound) // 2], sound[:4096] + b"\xcc" * 512 + sound[4608:]):
            entry.write_bytes(damaged)
            self.assertEqual(tenon.compile(SOURCE)(5, 3), 8)
            self.assertEqual(entry.read_bytes(), sound)

    def test_concurrent_writers(self):
        writers = [subprocess.Popen(CHILD, stdout=subprocess.PIPE) for _ in range(3)]
        self.assertEqual([writer.communicate()[0] for writer in writers], [b"8\n"] * 3)
        self.assertEqual(len(list(self.cache.iterdir())), 1)

    def test_a_killed_writer(self):
        linker = self.folder / "linker"
        linker.write_text('#!/bin/sh\necho partial > "$4"\nkill -KILL 0\n')
        linker.chmod(0o755)
        killed = subprocess.run(CHILD, env=os.environ | {"CC": str(linker)}, start_new_session=True)
        self.assertEqual(killed.returncode, -9)
        (left,) = self.cache.iterdir()
        os.utime(left, (0, 0))
        self.assertEqual(tenon.compile(SOURCE)(5, 3), 8)
        self.assertFalse(left.exists())

    def test_the_limit(self):
        self.cache.mkdir()
        (self.cache / "other.tenon").touch()
        with mock.patch.dict(os.environ, TENON_CACHE_MEGABYTES="0"):
            models = [tenon.compile(SOURCE.replace("addi", op)) for op in ("subi", "muli")]
        self.assertEqual([model(5, 3) for model in models], [2, 15])
        self.assertEqual(len(list(self.cache.iterdir())), 2)

    def test_no_folder(self):
        self.cache.touch()
        self.assertEqual(tenon.compile(SOURCE)(5, 3), 8)


unittest.main()
