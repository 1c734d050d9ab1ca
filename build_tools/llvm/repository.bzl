"""Presents an installed MLIR under the labels of upstream's Bazel overlay."""

load(":labels.bzl", "LLVM_LIBRARIES", "MLIR_LIBRARIES", "MLIR_TD_LIBRARIES", "MLIR_TOOLS", "MLIR_TOOL_LIBRARIES")

_ROOT_BUILD = """
load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = ["//visibility:public"])

cc_library(
    name = "installed",
    hdrs = glob(["include/**"], exclude = ["**/*.td"]),
    defines = {defines},
    includes = ["include"],
    linkopts = ["-L{prefix}/lib", "-Wl,-rpath,{prefix}/lib", "-lMLIR", "-lLLVM"],
)

filegroup(name = "td_files", srcs = glob(["include/mlir/**/*.td"]))
"""

def _llvm_config(ctx, prefix, flag):
    result = ctx.execute([prefix + "/bin/llvm-config", flag])
    if result.return_code:
        fail("no MLIR in {}: run `./run setup`, or set TENON_LLVM_PREFIX".format(prefix))
    return result.stdout.strip()

def _aliases(names, actual):
    return [
        'alias(name = "{}", actual = "{}", visibility = ["//visibility:public"])'.format(name, actual)
        for name in names
    ]

def _installed_llvm_impl(ctx):
    prefix = ctx.os.environ.get("TENON_LLVM_PREFIX", "/usr/lib/llvm-22")
    version = _llvm_config(ctx, prefix, "--version")
    if not version.startswith("22."):
        fail("Tenon needs MLIR 22, but {} holds {}".format(prefix, version))

    for folder in ["llvm", "llvm-c", "mlir", "mlir-c"]:
        ctx.symlink("{}/include/{}".format(prefix, folder), "include/" + folder)
    for tool in MLIR_TOOLS:
        ctx.symlink("{}/bin/{}".format(prefix, tool), "mlir/" + tool)
    ctx.symlink(Label(":tblgen.bzl"), "mlir/tblgen.bzl")

    # With assertions on, MLIR's headers call functions that a release build leaves out.
    defines = ["NDEBUG"] if _llvm_config(ctx, prefix, "--assertion-mode") == "OFF" else []
    ctx.file("BUILD.bazel", _ROOT_BUILD.format(defines = defines, prefix = prefix))
    ctx.file("llvm/BUILD.bazel", "\n".join(_aliases(LLVM_LIBRARIES, "//:installed")))
    ctx.file("mlir/BUILD.bazel", "\n".join(
        _aliases(MLIR_LIBRARIES + MLIR_TOOL_LIBRARIES, "//:installed") +
        _aliases(MLIR_TD_LIBRARIES, "//:td_files") +
        ["exports_files({})".format(MLIR_TOOLS)],
    ))

installed_llvm = repository_rule(
    implementation = _installed_llvm_impl,
    doc = "The MLIR 22 under `$TENON_LLVM_PREFIX`, by default Debian's.",
    environ = ["TENON_LLVM_PREFIX"],
    configure = True,
)
