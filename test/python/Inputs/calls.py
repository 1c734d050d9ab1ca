"""Arguments, results and failures of calls."""

import gc
import resource
import subprocess
import sys
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from common import HERE, WEIGHT, Case, functions, needs_trapping_division, script

import tenon

X = np.arange(12, dtype=np.float32).reshape(4, 3)


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


class OnlyDLPack:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()


class Arguments(Case):
    def test_signature(self):
        self.assertEqual(
            repr(functions()), "<tenon.Model @forward(tensor<?x3xf32>, f32) -> (tensor<?x2xf32>)>"
        )
        self.assertEqual(functions().results, (tenon.Port("tensor", "f32", (None, 2)),))

    def test_any_layout(self):
        unaligned = np.frombuffer(b"." + X.tobytes(), np.float32, offset=1).reshape(4, 3)
        views = [X, X[::-1], X[:, ::-1], X[::2], X[1:], X[:0], np.asfortranarray(X), unaligned]
        for x in [*views, np.broadcast_to(X[1], (5, 3)), read_only(X), X.astype(">f4")]:
            self.assertSame(functions()(x, 0.5), (x @ WEIGHT + 0.5).astype(np.float32))
        for x in (X, X[1:, ::-1]):
            self.assertSame(functions()(OnlyDLPack(x), 1), x @ WEIGHT + 1)

    def test_contiguous_rows_are_not_copied(self):
        address = functions().function("address")
        for x in (X, X[1:], read_only(X), X[::2][:1]):
            self.assertEqual(address(x), x.ctypes.data)
        self.assertEqual(address(OnlyDLPack(X)), X.ctypes.data)
        self.assertNotEqual(address(X[::2]), X.ctypes.data)

    def test_assumed_alignment_is_kept(self):
        address = tenon.compile("""func.func @f(%m: memref<4xf32>) -> (index, f32) {
          %aligned = memref.assume_alignment %m, 256 : memref<4xf32>
          %address = memref.extract_aligned_pointer_as_index %aligned : memref<4xf32> -> index
          %last = affine.load %aligned[3] : memref<4xf32>
          return %address, %last : index, f32
        }""")
        for start in (0, 1):
            where, last = address(X.ravel()[start : start + 4])
            self.assertEqual((where % 256, last), (0, start + 3))

    def test_tensors_are_never_written(self):
        stock = script("""%new = transform.bufferization.one_shot_bufferize layout{IdentityLayoutMap} %root
            {bufferize_function_boundaries = true} : (!any) -> !any""")
        source = """func.func @double(%x: tensor<3xf32>) -> tensor<3xf32> {
          %y = linalg.add ins(%x, %x : tensor<3xf32>, tensor<3xf32>) outs(%x : tensor<3xf32>) -> tensor<3xf32>
          return %y : tensor<3xf32>
        }"""
        x = X[1].copy()
        self.assertSame(tenon.compile(source, script=stock)(x), 2 * X[1])
        self.assertSame(functions().function("add")(X[0], x), X[0] + X[1])
        self.assertSame(x, X[1])

    def test_memrefs_are_written(self):
        reverse, x = functions().function("reverse"), np.arange(4, dtype=np.int32)
        wide = np.full(8, -1, np.int32)
        self.assertIsNone(reverse(x, wide[::2]))
        self.assertSame(wide, [3, -1, 2, -1, 1, -1, 0, -1])
        reverse(x, x)
        self.assertSame(x, [3, 2, 1, 0])
        with self.assertFails("argument 1 of @reverse: the function writes it, but it is read-only"):
            reverse(x, read_only(x))

    def test_a_copy_does_not_undo_a_write(self):
        square = np.array([[1, 2], [3, 4]], np.int16)
        functions().function("copy")(square[::-1], square)
        self.assertSame(square, [[3, 4], [1, 2]])

    def test_scalars(self):
        scalars = functions().function("scalars")
        *results, flag = scalars(True, -3, 1 + 2j, np.float16(1.5), 65535, 5)
        self.assertEqual([int(results[0]), *results[1:]], [5, 65535, 1.5, 1 + 2j, -3])
        self.assertIs(flag, np.True_)
        for value in (256, -129, 1.0):
            with self.assertFails(f"argument 1 of @scalars: {value} is not a value of i8"):
                scalars(True, value, 0, 0, 0, 0)

    def test_what_does_not_fit(self):
        for value, message in (
            (X.T, "expected ?x3xf32, but got 3x4xf32"),
            (X[0], "expected ?x3xf32, but got 3xf32"),
            (X.astype(np.float64), "expected ?x3xf32, but got 4x3xf64"),
            (X.astype(np.int32), "expected ?x3xf32, but got 4x3xsi32"),
            (X.astype(object), "expected ?x3xf32, but got 4x3x(object)"),
            (1.0, "expected ?x3xf32, but got f32"),
            (None, "expected an array or a number, but got NoneType"),
        ):
            with self.assertFails(f"argument 0 of @forward: {message}"):
                functions()(value, 0)
        with self.assertFails("@forward takes 2 argument(s), but got 1"):
            functions()(X)
        with self.assertFails("the model has no function @absent; it has @forward, @add"):
            functions().function("absent")


class Results(Case):
    def test_they_own_their_memory(self):
        model, given = tenon.compile(HERE / "functions.mlir").function("shared"), np.arange(4, dtype=np.int32)
        results = model(given)
        model(given)[1][:] = 0
        del model
        gc.collect()
        for i, (result, expected) in enumerate(zip(results, [given, [7, 8, 9], given, [0, 2]], strict=True)):
            self.assertSame(result, expected)
            self.assertFalse(any(np.shares_memory(result, other) for other in (given, *results[:i])))

    def test_they_are_freed(self):
        x = np.ones((1 << 18, 3), np.float32)[::-1]
        functions()(x, 0)
        before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        for _ in range(50):
            functions()(x, 0)
        self.assertLess(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before, 30_000)

    def test_each_compilation_has_its_own_globals(self):
        first, second = (tenon.compile(HERE / "functions.mlir").function("next") for _ in range(2))
        self.assertEqual([first(), first(), second(), first.function("next")()], [0, 1, 0, 2])


class Failures(Case):
    def test_entry_check(self):
        with self.assertFails("@add: arg1.sizes[0] is 12, but must be arg0.sizes[0], which is 3"):
            functions().function("add")(X[0], X.ravel())

    @needs_trapping_division
    def test_division(self):
        divide = functions().function("divide")
        for _ in range(2):
            with self.assertFails("@divide: integer division by zero"):
                divide(1, 0)
        self.assertEqual(divide(7, 2), 3)

    def test_wild_read(self):
        with self.assertFails("@at: invalid memory access"):
            functions().function("at")(X[0], 1 << 50)

    def test_stack_overflow(self):
        deep = tenon.compile("""func.func @deep(%n: i64) -> i64 {
          %next = call @deep(%n) : (i64) -> i64
          vector.print %next : i64
          return %n : i64
        }""")
        with self.assertFails("@deep: ...stack overflow"), ThreadPoolExecutor() as pool:
            pool.submit(deep, 1).result()

    def test_other_crashes_are_left_to_the_host(self):
        code = "import common, ctypes; common.functions(); ctypes.string_at(8)"
        for flags, said in (([], ""), (["-X", "faulthandler"], "Fatal Python error: Segmentation fault")):
            done = subprocess.run(
                [sys.executable, *flags, "-c", code], cwd=HERE, capture_output=True, text=True
            )
            self.assertEqual((done.returncode, done.stderr.partition("\n")[0]), (-11, said))


class Concurrency(Case):
    def test_the_gil_is_released(self):
        flags = np.zeros(2, np.int64)
        caller = threading.Thread(target=functions().function("wait"), args=[flags])
        caller.start()
        while not flags[0]:
            self.assertTrue(caller.is_alive())
        flags[1] = 1
        caller.join()

    def test_calls_from_many_threads(self):
        with ThreadPoolExecutor(4) as pool:
            for bias, result in enumerate(pool.map(functions(), [X] * 200, range(200))):
                self.assertSame(result, X @ WEIGHT + bias)


unittest.main()
