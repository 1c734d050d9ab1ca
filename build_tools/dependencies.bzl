"""What a workspace needs in order to build Tenon, for `WORKSPACE` and for `MODULE.bazel`."""

load("//build_tools/llvm:repository.bzl", "installed_llvm")

# buildifier: disable=unnamed-macro
def tenon_dependencies():
    """Defines `@llvm-project` from the installed MLIR 22, unless the workspace has its own."""
    if not native.existing_rule("llvm-project"):
        installed_llvm(name = "llvm-project")

def _llvm_impl(ctx):
    installed_llvm(name = "llvm-project")
    return ctx.extension_metadata(reproducible = True)

llvm = module_extension(
    implementation = _llvm_impl,
    doc = "Defines `@llvm-project` from the installed MLIR 22. A host puts its own in its place with `override_repo`.",
)
