"""Stands in for rules_cc and rules_shell under Bazel 9, for which no release of them is packaged.

These rules compile nothing. They resolve their labels, and build the files that a compiler would read.
"""

CcInfo = provider("As in rules_cc.", fields = ["compilation_context"])
cc_common = None
find_cc_toolchain = None

def use_cc_toolchain():
    return []

def _impl(ctx):
    headers = depset(ctx.files.hdrs, transitive = [dep[CcInfo].compilation_context.headers for dep in ctx.attr.deps])
    output = ctx.actions.declare_file(ctx.label.name + ".stand_in")
    ctx.actions.run_shell(
        command = "touch " + output.path,
        inputs = depset(ctx.files.srcs, transitive = [headers]),
        outputs = [output],
    )
    return [DefaultInfo(executable = output), CcInfo(compilation_context = struct(headers = headers))]

_ATTRS = (
    {name: attr.label_list(allow_files = True) for name in ["srcs", "hdrs", "textual_hdrs", "data", "additional_compiler_inputs"]} |
    {name: attr.label_list(providers = [CcInfo]) for name in ["deps", "implementation_deps"]} |
    {name: attr.string_list() for name in ["copts", "defines", "includes", "linkopts", "local_defines"]} |
    {name: attr.bool() for name in ["alwayslink", "linkshared", "linkstatic"]} |
    {name: attr.string() for name in ["include_prefix", "strip_include_prefix"]}
)

cc_library = rule(implementation = _impl, attrs = _ATTRS)
cc_binary = rule(implementation = _impl, attrs = _ATTRS, executable = True)
cc_test = rule(implementation = _impl, attrs = _ATTRS, test = True)
sh_binary = cc_binary
