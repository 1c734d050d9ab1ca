"""Parallel regions, as Tenon lowers them and as MLIR does, in a process that has GCC's OpenMP or none."""

import ctypes
import sys
import unittest

import numpy as np
from common import HERE, Case, needs_trapping_division, script

import tenon

gomp = ctypes.CDLL("libgomp.so.1", ctypes.RTLD_GLOBAL) if sys.argv[1] == "gomp" else None
STOCK = script('%new = transform.apply_registered_pass "convert-scf-to-openmp" to %root : (!any) -> !any')
LOWERINGS = ({"strategy": "tenon_lower_threads"}, {"script": STOCK})


def build(name, **options):
    return [tenon.compile(HERE / "parallel.mlir", function=name, **options, **way) for way in LOWERINGS]


def build_marked(name, shares, **options):
    """With the attributes that `parallelize` gives."""
    marks = script(f"""
        %loops = transform.structured.match ops{{["scf.parallel"]}} in %root : (!any) -> !any
        %shares = transform.param.constant "{shares}" -> !transform.any_param
        %least = transform.param.constant 6 -> !transform.any_param
        transform.annotate %loops "tenon.shares" = %shares : !any, !transform.any_param
        transform.annotate %loops "tenon.min_iterations" = %least : !any, !transform.any_param""")
    return tenon.compile(HERE / "parallel.mlir", function=name, script=marks, **options)


def count_threads(who, size=8):
    threads = np.zeros(size, np.int32)
    who(threads, -1)
    assert threads.all()
    return len(set(threads))


class Threads(Case):
    def test_the_option_sets_their_number(self):
        for who in build("who", threads=3):
            self.assertEqual([count_threads(who, size) for size in (0, 2, 3, 100)], [0, 2, 3, 3])

    @unittest.skipUnless(gomp, "needs a host's OpenMP")
    def test_the_host_limits_them(self):
        for who in build("who"):
            for limit in (1, 4):
                gomp.omp_set_num_threads(limit)
                self.assertEqual(count_threads(who), limit)

    def test_a_short_loop_stays_on_the_caller(self):
        who = build_marked("who", "equal", threads=3)
        self.assertEqual([count_threads(who, size) for size in (5, 6, 5)], [1, 3, 1])

    @unittest.skipUnless(gomp, "needs a host's OpenMP")
    def test_the_host_limits_shares_on_demand(self):
        gomp.omp_set_num_threads(1)
        self.assertEqual(count_threads(build_marked("who", "on_demand"), 100_000), 1)

    def test_an_assertion_in_shares_on_demand(self):
        who = build_marked("who", "on_demand", threads=3)
        for bad in range(0, 1000, 50):
            with self.assertFails("@who: assertion failed: 100% bad"):
                who(np.zeros(1000, np.int32), bad)
            self.assertIn(count_threads(who, 1000), (1, 2, 3))

    def test_an_assertion_on_any_thread(self):
        for who in build("who", threads=3):
            for bad in (0, 4, 7):
                with self.assertFails("@who: assertion failed: 100% bad"):
                    who(np.zeros(8, np.int32), bad)
            self.assertEqual(count_threads(who), 3)

    @needs_trapping_division
    def test_a_trap_on_any_thread(self):
        for share in build("share", threads=3):
            for bad in (0, 7):
                with self.assertFails("@share: integer division by zero"):
                    share(840, np.arange(8, dtype=np.int32) - bad)
            self.assertEqual(share(840, np.arange(1, 9, dtype=np.int32)), 2283)


unittest.main(argv=sys.argv[:1])
