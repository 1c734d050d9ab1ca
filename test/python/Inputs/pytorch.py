"""Tensors, in a process that has PyTorch's OpenMP."""

import subprocess
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from common import HERE, WEIGHT, Case, functions

import tenon

X = torch.arange(12.0).reshape(4, 3)


class Tensors(Case):
    def test_any_layout(self):
        for x in (X, X[1:], X[::2], X[:0], X.T.contiguous().T, X[1].expand(5, 3)):
            torch.testing.assert_close(functions()(x, torch.tensor(0.5)), x @ torch.tensor(WEIGHT) + 0.5)

    def test_contiguous_rows_are_not_copied(self):
        self.assertEqual(functions().function("address")(X[1:]), X[1:].data_ptr())

    def test_bf16(self):
        x = X[1].bfloat16()
        torch.testing.assert_close(functions().function("halves")(x), 2 * x)

    def test_memrefs_are_written(self):
        wide = torch.zeros(8, dtype=torch.int32)
        functions().function("reverse")(torch.arange(4, dtype=torch.int32), wide[::2])
        self.assertEqual(wide.tolist(), [3, 0, 2, 0, 1, 0, 0, 0])

    def test_what_dlpack_would_get_wrong_or_cannot_pass(self):
        negated = torch.complex(X, X).conj().imag
        for x in (X.clone().requires_grad_(), negated, X.to("meta"), X.to_sparse(), X.double()):
            with self.assertFails("argument 0 of @forward: "):
                functions()(x, 0)

    def test_weights_from_a_state_dict(self):
        layer = torch.nn.Linear(3, 3).bfloat16()
        source = """func.func @f(%x: tensor<3xbf16>, %b: tensor<3xbf16> loc("bias")) -> tensor<3xbf16> {
          %y = arith.addf %x, %b : tensor<3xbf16>
          return %y : tensor<3xbf16>
        }"""
        x = X[1].bfloat16()
        torch.testing.assert_close(tenon.compile(source, weights=layer.state_dict())(x), x + layer.bias)


class Threads(Case):
    def test_pytorch_limits_them(self):
        who = tenon.compile(HERE / "parallel.mlir", function="who", strategy="tenon_lower_threads")
        for limit in (1, 2):
            torch.set_num_threads(limit)
            self.assertEqual(torch.ones(1 << 20).sum(), 1 << 20)
            threads = np.zeros((2, 8), np.int32)
            who(threads[0], -1)
            with ThreadPoolExecutor() as pool:
                pool.submit(who, threads[1], -1).result()
            self.assertEqual([len(set(row)) for row in threads], [limit, limit])

    def test_pytorch_may_come_later(self):
        code = """if True:
            import numpy, tenon
            who = tenon.compile("parallel.mlir", function="who", strategy="tenon_lower_threads")
            who(numpy.zeros(8, "int32"), -1)
            import torch
            print((torch.ones(512, 512) @ torch.ones(512, 512)).mean().item())
            who(numpy.zeros(8, "int32"), -1)
        """
        self.assertEqual(subprocess.check_output([sys.executable, "-c", code], cwd=HERE), b"512.0\n")


unittest.main()
