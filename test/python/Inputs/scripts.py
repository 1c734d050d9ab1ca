"""Scripts, their failures, and what helps to write them."""

import contextlib
import io
import os
import signal
import tempfile
import unittest
from pathlib import Path

import numpy as np
from common import HERE, Case, script

import tenon

SHARE = """func.func @share(%ok: i1, %a: i32, %b: i32) -> i32 {
  %r = scf.if %ok -> i32 {
    %part = arith.remsi %a, %b : i32
    scf.yield %part : i32
  } else {
    scf.yield %a : i32
  }
  return %r : i32
}"""
HOIST = script("""%branch = transform.structured.match ops{["scf.if"]} in %root : (!any) -> !any
    transform.tenon.hoist %branch : !any""")


def setUpModule():
    os.chdir(unittest.enterModuleContext(tempfile.TemporaryDirectory(suffix=" é,{x}")))


class Scripts(Case):
    def test_apply(self):
        payload = SHARE.replace("remsi", "muli")
        Path("-payload.mlir").write_text(payload)
        Path("script.mlir").write_text(HOIST)
        for given in ((payload, HOIST), ("-payload.mlir", Path("script.mlir")), (payload.encode(), HOIST)):
            self.assertRegex(tenon.apply(given[0], script=given[1]), r"arith.muli.*\n.*scf.if")
        self.assertIn(
            "llvm.mul", tenon.apply(payload, script=HOIST, strategy=["none", "@tenon_lower_to_llvm"])
        )

    def test_failures(self):
        for function in (tenon.apply, tenon.compile):
            for payload, options, message in (
                (SHARE, {"script": HOIST}, ":5:5: error: cannot hoist: 'arith.remsi' could divide by zero"),
                (SHARE, {"script": script("transform.absent")}, ":4:5: error: custom op 'transform.absent'"),
                (SHARE, {"strategy": "absent"}, "absent"),
                (SHARE.replace("%b :", "%c :"), {}, ":3:29: error: use of undeclared SSA value"),
                ("absent.mlir", {}, "absent.mlir'...No such file"),
            ):
                with self.subTest(message), self.assertFails(message):
                    function(payload, **options)

    def test_a_crash_of_the_compiler(self):
        with self.assertFails("stack"):
            tenon.compile("module {" * 100_000 + "}" * 100_000)

    def test_a_host_that_ignores_its_children(self):
        self.addCleanup(signal.signal, signal.SIGCHLD, signal.signal(signal.SIGCHLD, signal.SIG_IGN))
        self.assertEqual(tenon.compile(SHARE, cache=False)(True, 7, 4), 3)
        with self.assertFails("cannot hoist"):
            tenon.compile(SHARE, script=HOIST)

    def test_weights_are_refused_by_name(self):
        payload = SHARE.replace("%b: i32", '%b: i32 loc("divisor")')
        self.assertEqual(
            tenon.compile(payload, weights={"d": np.int32(4)}, weight_names={"arg2": "d"})(1, 7), 3
        )
        with self.assertFails("'divisor' is i32 in the model, but tensor<2xi32>"):
            tenon.compile(payload, weights={"divisor": np.zeros(2, np.int32)})

    def test_profile(self):
        x = np.ones((300, 3), np.float32)
        profile = tenon.profile(HERE / "functions.mlir", x, 0.5, function="forward", seconds=0, threads=1)
        self.assertEqual([kernel["calls"] for kernel in profile["kernels"]], [1])

    def test_tune(self):
        knob = script("""%n = transform.tune.knob<"n"> options = [2, 4] -> !transform.any_param""")
        tuned = tenon.tune(SHARE, True, 7, np.int32(4), script=knob, seconds=0, threads=1)
        self.assertIn('knob<"n"> = ', tuned.script)
        self.assertEqual(tuned.report["searches"][0]["points"], 2)
        for _ in ("compiled", "cached"):
            with self.assertWarnsRegex(tenon.CompileWarning, "changed nothing"):
                self.assertEqual(tenon.compile(SHARE, script=tuned.script)(True, 7, 4), 3)

    def test_what_a_script_prints(self):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            tenon.apply(SHARE, script=script('transform.print {name = "here"}'))
        self.assertIn("[[[ IR printer: here top-level ]]]", printed.getvalue())

    def test_pin_from_a_profile(self):
        counting = tenon.compile(
            SHARE, script=script('transform.tenon.count_values %root {within, file = ""} : !any')
        )
        for a in range(100):
            counting(a % 2, a, 4)
        counting.write_profile("calls.json")
        pin = script('transform.tenon.pin %root {within, profile = "calls.json"} : !any')
        self.assertRegex(tenon.apply(SHARE, script=pin), r"@share_pinned\w*_4\(")
        with self.assertFails("cannot write the profile 'absent/calls.json'"):
            counting(0, 0, 1)
            counting.write_profile("absent/calls.json")
        with self.assertFails("the model counts nothing"):
            tenon.compile(SHARE).write_profile()

    def test_the_payloads_own_script(self):
        payload = SHARE.replace("remsi", "muli")
        both = HOIST.replace("  transform.named_sequence", payload + "\n  transform.named_sequence", 1)
        self.assertRegex(tenon.apply(both, strategy="__transform_main"), r"arith.muli.*\n.*scf.if")
        with self.assertFails("the payload has a @__transform_main of its own"):
            tenon.apply(both, script=script(""))


unittest.main()
