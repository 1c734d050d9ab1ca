"""Precompiles MLIR's headers, which are most of the time that a source file takes."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "use_cpp_toolchain")
load("@rules_cc//cc:defs.bzl", "CcInfo")
load(":compile_command.bzl", "compile_command")

def _precompiled_header_impl(ctx):
    context = ctx.attr.library[CcInfo].compilation_context
    command = compile_command(ctx, context)
    output = ctx.actions.declare_file(ctx.label.name + ".pch")
    ctx.actions.run(
        executable = command.compiler,
        arguments = command.flags + [
            "-fpch-instantiate-templates",
            "-Xclang",
            "-fno-pch-timestamp",
            "-xc++-header",
            ctx.file.header.path,
            "-o",
            output.path,
        ],
        inputs = context.headers,
        outputs = [output],
        mnemonic = "PrecompileHeader",
        # The output names this checkout's files, so no other checkout may reuse it.
        execution_requirements = {"no-cache": "", "no-sandbox": ""},
    )
    return [DefaultInfo(files = depset([output]))]

precompiled_header = rule(
    implementation = _precompiled_header_impl,
    attrs = {
        "header": attr.label(allow_single_file = True),
        "library": attr.label(providers = [CcInfo], doc = "Holds `header` and what it includes."),
    },
    fragments = ["cpp"],
    toolchains = use_cpp_toolchain(),
)
