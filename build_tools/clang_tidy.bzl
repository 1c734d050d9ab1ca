"""Runs clang-tidy as one cached action per source file."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "use_cpp_toolchain")
load("@rules_cc//cc:defs.bzl", "CcInfo", "cc_common")
load(":compile_command.bzl", "compile_command")

def _clang_tidy_impl(target, ctx):
    if CcInfo not in target:
        return []
    context = target[CcInfo].compilation_context
    hidden = [dep[CcInfo].compilation_context for dep in getattr(ctx.rule.attr, "implementation_deps", [])]
    if hidden:
        context = cc_common.merge_compilation_contexts(compilation_contexts = [context] + hidden)
    flags = compile_command(ctx, context).flags + ["-include-pch", ctx.file._pch.path]
    options = ["--config-file=" + ctx.file._config.path, "--load=" + ctx.file._scope.path]
    stamps = []
    for source in getattr(ctx.rule.files, "srcs", []):
        if source.extension != "cpp" or not source.is_source:
            continue
        stamp = ctx.actions.declare_file("{}.tidy/{}.ok".format(target.label.name, source.short_path))
        ctx.actions.run_shell(
            command = '"$TENON_LLVM_PREFIX/bin/clang-tidy" --quiet "${@:2}" && touch "$1"',
            arguments = [stamp.path] + options + [source.path, "--"] + flags,
            inputs = depset([source, ctx.file._config, ctx.file._pch, ctx.file._scope], transitive = [context.headers]),
            outputs = [stamp],
            mnemonic = "ClangTidy",
            progress_message = "Linting " + source.short_path,
            use_default_shell_env = True,
        )
        stamps.append(stamp)
    return [OutputGroupInfo(clang_tidy = stamps)]

clang_tidy = aspect(
    implementation = _clang_tidy_impl,
    attrs = {
        "_config": attr.label(default = "//:.clang-tidy", allow_single_file = True),
        "_pch": attr.label(default = ":mlir_headers", allow_single_file = True),
        "_scope": attr.label(default = ":tidy_scope", allow_single_file = True),
    },
    fragments = ["cpp"],
    toolchains = use_cpp_toolchain(),
)
