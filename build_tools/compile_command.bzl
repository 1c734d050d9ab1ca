"""The compiler flags that `cc_library` would use, for actions that must agree with it."""

load("@bazel_tools//tools/build_defs/cc:action_names.bzl", "ACTION_NAMES")
load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain")
load("@rules_cc//cc:defs.bzl", "cc_common")

def compile_command(ctx, compilation_context):
    """Returns the compiler and its flags for C++ that depends on `compilation_context`.

    Args:
      ctx: a rule or aspect context with the C++ toolchain and fragment.
      compilation_context: the includes and defines to compile with.

    Returns:
      A struct of `compiler` and `flags`.
    """
    toolchain = find_cpp_toolchain(ctx)
    features = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain, requested_features = ctx.features)
    variables = cc_common.create_compile_variables(
        cc_toolchain = toolchain,
        feature_configuration = features,
        user_compile_flags = ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts,
        include_directories = compilation_context.includes,
        quote_include_directories = compilation_context.quote_includes,
        system_include_directories = compilation_context.system_includes,
        preprocessor_defines = depset(transitive = [compilation_context.defines, compilation_context.local_defines]),
        use_pic = True,
    )
    action = dict(feature_configuration = features, action_name = ACTION_NAMES.cpp_compile)
    return struct(
        compiler = cc_common.get_tool_for_action(**action),
        flags = cc_common.get_memory_inefficient_command_line(variables = variables, **action),
    )
