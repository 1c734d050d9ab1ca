"""One Bazel test per lit file."""

# A rule of its own, since `sh_test` is native in Bazel 7 and needs another module in Bazel 9.
def _lit_test_impl(ctx):
    runner = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = runner, target_file = ctx.file._runner, is_executable = True)
    runfiles = ctx.runfiles(ctx.files.data).merge_all([data[DefaultInfo].default_runfiles for data in ctx.attr.data])
    return [DefaultInfo(executable = runner, runfiles = runfiles)]

_lit_test = rule(
    implementation = _lit_test_impl,
    attrs = {
        "data": attr.label_list(allow_files = True),
        "_runner": attr.label(default = "//test:run_lit.sh", allow_single_file = True),
    },
    test = True,
)

def lit_tests(name, srcs = None, data = [], size = "small", **kwargs):
    """Makes a test of each file, and a suite of them all.

    Args:
      name: the suite.
      srcs: the lit files; by default every `.mlir` and `.test` file outside `Inputs/`.
      data: what the tests need besides Tenon's tools and the package's `Inputs/`.
      size: Bazel's test size.
      **kwargs: passed to each test.
    """
    if srcs == None:
        srcs = native.glob(["**/*.mlir", "**/*.test"], exclude = ["**/Inputs/**"], allow_empty = True)
    inputs = native.glob(["**/Inputs/**"], allow_empty = True)
    for src in srcs:
        _lit_test(
            name = src + ".lit",
            args = ["$(rootpath {})".format(src)],
            data = [src, "//test:lit_support"] + inputs + data,
            size = size,
            **kwargs
        )
    native.test_suite(name = name, tests = [src + ".lit" for src in srcs])
