import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from benchmarks import harness_driver, pages, plot, report
from benchmarks.network import tables


def timing(*milliseconds, error=0.0, flops=1e8, version=""):
    turns = [value / 1000 for value in milliseconds]
    return {
        "form": "only",
        "version": version,
        "flops": flops,
        "error": error,
        "tolerance": 1e-4,
        "turns": turns,
    }


def race(rows=8, threads=1, **timings):
    return {"workload": "w", "group": "lora", "rows": rows, "rank": 8, "threads": threads, "timings": timings}


def results(**parts):
    return {
        "machine": "m",
        "races": [],
        "compilations": [],
        "rewrites": [],
        "networks": [],
        "scaling": [],
    } | parts


def last_row(table):
    return [cell.strip() for cell in table.splitlines()[-1].strip("|").split("|")]


class Tables(unittest.TestCase):
    def test_compares_with_the_fastest_peer_and_the_peak(self):
        peers = {"openvino": timing(3, 3, 3), "openblas": timing(150)}
        table = report.kernel_table([race(tenon=timing(2, 4, 6), peak=timing(2, flops=2e8), **peers)])
        self.assertEqual(last_row(table), ["w", "2.00", "3.00", "150", "1.50", "0.75", "50%"])

    def test_times_have_three_figures_and_no_exponent(self):
        figures = [report.three_figures(value) for value in (5.8e-5, 0.9996, 99.97, 1234.5678)]
        self.assertEqual(figures, ["0.0000580", "1.00", "100", "1,235"])

    def test_a_wrong_result_gets_no_time_and_no_ratio(self):
        table = report.kernel_table([race(tenon=timing(1, error=2e-4), openvino=timing(3))])
        self.assertEqual(last_row(table), ["w", "wrong", "3.00", "–", "–", "–"])

    def test_variants_are_relative_to_tenon(self):
        table = report.variant_table([race(tenon=timing(1), packing=timing(4)), race(tenon=timing(1))])
        self.assertEqual(last_row(table), ["w", "1", "0.25", "–", "–"])

    def test_a_rewrite_shows_its_cost_or_why_it_has_none(self):
        steps = {"parse": {"seconds": 0.5, "megabytes": 1200.4}, "stock": {"outcome": "over 5 s"}}
        entry = {"kind": "fuse", "units": 10000, "stock_name": "--pass", "steps": steps}
        regions = report.sections(results(rewrites=[entry]))
        self.assertEqual(list(regions), ["rewrites"])
        expected = ["fuse", "10,000", "0.50 s, 1,200 MB", "–", "over 5 s", "`--pass`"]
        self.assertEqual(last_row(regions["rewrites"]), expected)

    def test_setup_gives_the_best_peak(self):
        races = [race(peak=timing(milliseconds, version="wide")) for milliseconds in (1, 2)]
        self.assertIn("- FMA peak: wide; 100 GFLOP/s on 1 thread", report.setup(results(races=races)))


class Regions(unittest.TestCase):
    page = "a\n<!-- begin x -->\nold\n<!-- end x -->\nb\n<!-- begin y -->\nkept\n<!-- end y -->\n"

    def test_replaces_only_the_regions_given(self):
        filled = report.fill_regions(self.page, {"x": r"new \1"})
        self.assertEqual(filled, self.page.replace("old", "\nnew \\1\n"))
        self.assertEqual(report.fill_regions(filled, {"x": r"new \1"}), filled)

    def test_names_a_missing_region(self):
        with self.assertRaisesRegex(ValueError, "begin z"):
            report.fill_regions(self.page, {"z": "new"})


def network(case, *races):
    compiling = {"seconds": 2, "megabytes": 300}
    return {
        "case": case,
        "compiling": compiling,
        "weight_bytes": 2**20,
        "library_bytes": 2**21,
        "races": races,
    }


class Networks(unittest.TestCase):
    one = race(tenon=timing(2), openvino=timing(3), onnxruntime=timing(4))
    two = race(threads=2, tenon=timing(2), openvino=timing(3), onnxruntime=timing(1))

    def test_the_overview_has_a_column_for_each_type_and_hides_no_failure(self):
        wrong = race(tenon=timing(1, error=1), openvino=timing(3))
        rows = [network("bert", self.one, self.two), network("bert,w4", wrong, self.two), network("bert,i8")]
        expected = ["`bert`", "1.50 / 0.50", "", "failed / failed", "", "failed / 0.50"]
        self.assertEqual(last_row(tables.overview(rows, "m")), expected)

    def test_libraries(self):
        self.assertEqual(
            last_row(tables.libraries([network("stem")])), ["`stem`", "2.00 s, 300 MB", "1.00", "2.00"]
        )

    def test_tuning_gives_ratios(self):
        gain = {"model": "m", "seconds": 60, "trials": 9, "default": 3e-3, "tuned": 2e-3}
        self.assertIn("| m | 60 | 9 | 3.00 | 2.00 | 1.50 |", report.gain_table(results(gains=[gain])))
        found = [{"search": "all", "trials": 8, "time": 2e-3}, {"search": "few", "trials": 2, "time": 2.2e-3}]
        self.assertIn("| few | 2 | 2.20 | 1.10 |", report.shortcut_table(results(shortcuts=found)))

    def test_scaling_gives_the_ratio(self):
        table = report.scaling_table(results(scaling=[{"title": "t", "figures": [0.5, 2000]}]))
        self.assertEqual(last_row(table), ["t", "0.5", "2,000", "4000.00"])

    def test_a_run_updates_only_its_own_regions(self):
        own = {"README.md": ["networks"], "docs/benchmarks.md": ["overview", "networks", "libraries"]}
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "docs").mkdir()
            before = {name: (Path(pages.__file__).parents[1] / name).read_text() for name in own}
            for name, text in before.items():
                Path(folder, name).write_text(text)
            pages.update(results(networks=[network("bert", self.one)]), Path(folder))
            for name, regions in own.items():
                after, blank = Path(folder, name).read_text(), dict.fromkeys(regions, "")
                self.assertIn("| `bert` | 1.50 |", after)
                self.assertEqual(report.fill_regions(after, blank), report.fill_regions(before[name], blank))

    def test_the_readme_gives_the_worst_shape_of_each_thread_count(self):
        slow = race(threads=2, tenon=timing(4), openvino=timing(1)) | {"workload": "other"}
        lines = pages.kernel_headlines(results(races=[self.one, self.two, slow])).splitlines()
        self.assertEqual([last_row(line)[-1] for line in lines], ["Worst of 2 shapes", "--:", "1.50", "0.25"])


class Forms(unittest.TestCase):
    def test_credits_the_fastest_form(self):
        output = "peer\tslow\tv\t8\t0\t3\t4\npeer\tfast\tv\t8\t0\t5\t2\n"
        self.assertEqual(harness_driver.best_forms(output)["peer"]["form"], "fast")

    def test_does_not_hide_a_wrong_form(self):
        output = "peer\tright\tv\t8\t0\t1\npeer\twrong\tv\t8\tinf\t9\n"
        self.assertEqual(harness_driver.best_forms(output)["peer"]["error"], 1)


class Plot(unittest.TestCase):
    def test_places_points_by_rows_and_share_of_peak(self):
        times = {64: 1, 1: 4, 8: 2}
        races = [race(rows, tenon=timing(time), peak=timing(1)) for rows, time in times.items()]
        line = ElementTree.fromstring(plot.to_svg(races)).find(f"*[@id='tenon-{plot.LEFT}']")
        points = [tuple(map(float, point.split(","))) for point in line.get("points").split()]
        shares = [((x - plot.LEFT) / plot.WIDTH, 1 - (y - plot.TOP) / plot.HEIGHT) for x, y in points]
        self.assertEqual(shares, [(0, 0.25), (0.5, 0.5), (1, 1)])

    def test_draws_nothing_without_lora(self):
        self.assertIsNone(plot.to_svg([race() | {"group": "other"}]))


unittest.main()
