"""The part of upstream's `@llvm-project//mlir:tblgen.bzl` that Tenon and its users call."""

load("@rules_cc//cc:defs.bzl", "cc_library")

def _td_library_impl(ctx):
    files = depset(ctx.files.srcs, transitive = [dep.files for dep in ctx.attr.deps])
    return [DefaultInfo(files = files)]

td_library = rule(
    implementation = _td_library_impl,
    attrs = {
        "deps": attr.label_list(),
        "includes": attr.string_list(),
        "srcs": attr.label_list(allow_files = True),
    },
)

def _include_root(file):
    """The folder from which `file` is included: its `include/`, or else its repository."""
    head, found, _ = file.path.rpartition("include/")
    return head + found if found else file.owner.workspace_root or "."

def _gentbl_impl(ctx):
    inputs = [ctx.file.td_file] + ctx.files.deps
    args = ctx.actions.args()
    args.add_all(ctx.attr.opts)
    args.add(ctx.file.td_file)
    args.add("-I", ctx.file.td_file.dirname)
    args.add_all(inputs, map_each = _include_root, before_each = "-I", uniquify = True)
    args.add("-o", ctx.outputs.out)
    ctx.actions.run(
        executable = ctx.file.tblgen,
        arguments = [args],
        inputs = inputs,
        outputs = [ctx.outputs.out],
        mnemonic = "TableGen",
    )

_gentbl = rule(
    implementation = _gentbl_impl,
    attrs = {
        "deps": attr.label_list(),
        "opts": attr.string_list(),
        "out": attr.output(),
        "tblgen": attr.label(allow_single_file = True, cfg = "exec"),
        "td_file": attr.label(allow_single_file = True),
    },
)

def gentbl_filegroup(name, tblgen, td_file, tbl_outs, deps = [], **kwargs):
    """Runs TableGen once per output.

    Args:
      name: the filegroup of all outputs.
      tblgen: the TableGen tool.
      td_file: its input.
      tbl_outs: maps each output to the flags that make it.
      deps: `td_library` targets that `td_file` includes.
      **kwargs: passed to the filegroup.
    """
    for out, opts in tbl_outs.items():
        _gentbl(name = name + "_" + out, tblgen = tblgen, td_file = td_file, opts = opts, out = out, deps = deps)
    native.filegroup(name = name, srcs = tbl_outs.keys(), **kwargs)

def gentbl_cc_library(name, tblgen, td_file, tbl_outs, deps = [], **kwargs):
    """As `gentbl_filegroup`, with the outputs as the textual headers of a C++ library."""
    gentbl_filegroup(name + "_filegroup", tblgen, td_file, tbl_outs, deps)
    cc_library(name = name, textual_hdrs = tbl_outs.keys(), **kwargs)
