"""What the tests of the package share."""

import functools
import platform
import re
import unittest
from pathlib import Path

import numpy as np

import tenon

HERE = Path(__file__).parent
WEIGHT = np.arange(1, 7, dtype=np.float32).reshape(3, 2)
needs_trapping_division = unittest.skipUnless(platform.machine() == "x86_64", "division doesn't trap here")


@functools.cache
def functions():
    return tenon.compile(HERE / "functions.mlir")


def script(body):
    return f"""!any = !transform.any_op
module attributes {{transform.with_named_sequence}} {{
  transform.named_sequence @__transform_main(%root: !any) {{
    {body}
    transform.yield
  }}
}}"""


class Case(unittest.TestCase):
    def assertSame(self, got, expected):
        np.testing.assert_array_equal(got, expected, strict=isinstance(expected, np.ndarray))

    def assertFails(self, message):
        return self.assertRaisesRegex(tenon.Error, ".*".join(map(re.escape, message.split("..."))))
