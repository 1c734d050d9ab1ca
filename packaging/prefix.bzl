"""Lays out what `./run install` installs."""

load("@rules_cc//cc:defs.bzl", "CcInfo")

def _header_entries(library):
    """Finds the headers by the `tenon/...` path that they are included by."""
    entries = {}
    for header in library[CcInfo].compilation_context.headers.to_list():
        _, is_virtual, rest = header.path.partition("/_virtual_includes/")
        path = rest.partition("/")[2]
        if is_virtual and path.startswith("tenon/") and path.endswith((".h", ".h.inc")):
            entries["include/" + path] = header
    return entries

def _prefix_archive_impl(ctx):
    entries = _header_entries(ctx.attr.library)
    for target, folder in ctx.attr.files.items():
        for file in target.files.to_list():
            # A `td_library` also lists MLIR's files.
            if file.owner.repo_name == ctx.label.repo_name:
                entries[folder + "/" + file.basename] = file
    for file in ctx.files.manual:
        entries["share/doc/tenon/" + file.short_path] = file
    args = ctx.actions.args().add(ctx.outputs.out).add(ctx.file.public_headers)
    for path, file in entries.items():
        args.add_all([file, path])
    ctx.actions.run(
        executable = ctx.file._script,
        arguments = [args],
        inputs = entries.values() + [ctx.file.public_headers],
        outputs = [ctx.outputs.out],
        mnemonic = "PrefixArchive",
        # It is large, quick to make, and changes with every source.
        execution_requirements = {"no-cache": ""},
        use_default_shell_env = True,
    )

prefix_archive = rule(
    implementation = _prefix_archive_impl,
    attrs = {
        "files": attr.label_keyed_string_dict(allow_files = True, doc = "The folder for each target's files."),
        "library": attr.label(providers = [CcInfo], doc = "Its public headers go under `include/`."),
        "manual": attr.label_list(allow_files = True, doc = "These keep their paths, under `share/doc/tenon/`."),
        "out": attr.output(),
        "public_headers": attr.label(allow_single_file = True),
        "_script": attr.label(allow_single_file = True, default = "//packaging:make_prefix.sh"),
    },
)
