import unittest
from array import array

from benchmarks import onnx_export, workloads
from benchmarks.models import Model, random_floats
from benchmarks.network import cases, quantized


class Weights(unittest.TestCase):
    def test_are_bounded_varied_and_of_both_signs(self):
        for bound in (1, 0.1, 11008**-0.5):
            values = array("f", random_floats(0, 4000, bound))
            self.assertTrue(bound / 2.01 < max(values) <= bound * 2)
            self.assertTrue(bound / 2.01 < -min(values) <= bound * 2)
            self.assertGreater(min(map(abs, values)), bound / 1000)
            self.assertGreater(len(set(values)), 3900)

    def test_repeat_between_runs_and_differ_between_layers(self):
        weights = Model("mlp", inputs=4, outputs=4).weights()
        self.assertEqual(weights, Model("mlp", inputs=4, outputs=4).weights())
        self.assertEqual(len(set(weights)), 6)


class Workloads(unittest.TestCase):
    def test_flops(self):
        expected = {
            "lora": 2 * 3 * (35 + 10 + 14),
            "mlp": 2 * 3 * (35 + 49 + 49),
            "scores": 2 * 4 * 3 * 35,
        }
        for kind, flops in expected.items():
            self.assertEqual(workloads.flops(Model(kind, 3, 5, 7, rank=2, heads=4)), flops)

    def test_a_dynamic_shape_compiles_without_its_rows(self):
        workload = workloads.parse_shape("mlp,rows=7,dynamic,outputs=9")
        self.assertEqual(workload.name, "mlp 7x1024x9 dynamic")
        self.assertEqual(workload.compiled_model, Model("mlp", "?", 1024, 9))

    def test_bad_shapes(self):
        for text in ("conv", "lora,rows", "lora,rows=-1", "lora,depth=3", "lora,"):
            with self.assertRaises(ValueError):
                workloads.parse_shape(text)

    def test_the_suite_names_each_workload_once(self):
        names = [workload.name for workload in workloads.suite()]
        self.assertEqual(len(names), len(set(names)))


class Networks(unittest.TestCase):
    def test_names_read_back_and_are_distinct(self):
        suite = cases.suite(small=True)
        self.assertEqual([cases.parse(case.name) for case in suite], suite)
        self.assertEqual(len(set(suite)), len(suite))

    def test_dynamic_cases_share_a_library(self):
        few, many = (cases.parse(f"bert,tokens={tokens},dynamic").compiled for tokens in (3, 99))
        self.assertEqual(few, many)
        self.assertEqual(few.name, "bert,tokens=?")

    def test_bad_names(self):
        for text in ("gpt", "bert,tokens=0", "bert,side=3", "stem,w4", "stem,dynamic", "bert,"):
            with self.assertRaises(ValueError):
                cases.parse(text)

    def test_onnx_gets_nibbles_transposed_and_signed(self):
        rows = bytes.fromhex("98ba 1032")  # 0 1 2 3, and -8 -7 -6 -5.
        self.assertEqual(quantized.transposed_nibbles(rows, 2), bytes.fromhex("80 91 a2 b3"))


class Onnx(unittest.TestCase):
    def test_encodes_protobuf_fields(self):
        self.assertEqual(onnx_export.message((1, 300), (20, "ab")), bytes.fromhex("08ac02 a20102 6162"))

    def test_holds_the_weights_in_the_form_asked_for(self):
        model = Model("linear", 3, 5, 7)
        for form, has_gemm in (("gemm", True), ("matmul", False)):
            encoded = onnx_export.to_onnx(model, model.weights(), form)
            self.assertIn(model.weights()[0], encoded)
            self.assertEqual(b"Gemm" in encoded, has_gemm)


unittest.main()
