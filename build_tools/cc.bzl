"""C++ targets in Tenon's conventions."""

load("@llvm-project//mlir:tblgen.bzl", "gentbl_filegroup", "td_library")
load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")

_PCH = Label("//build_tools:mlir_headers")
_USE_PCH = Label("//build_tools:use_pch")
_COMMON_DEPS = [
    Label("//analysis"),
    Label("//interfaces"),
    Label("//interfaces/upstream"),
    Label("//target"),
    Label("//transform_ops/utils"),
]

def tenon_cc_library(name, deps = [], copts = [], **kwargs):
    """A library on MLIR whose headers are included as `tenon/<package>/<file>`."""
    cc_library(
        name = name,
        include_prefix = "tenon/" + native.package_name() if native.package_name() else "tenon",
        deps = deps + [Label("//build_tools:mlir")],
        additional_compiler_inputs = select({_USE_PCH: [_PCH], "//conditions:default": []}),
        copts = copts + select({
            _USE_PCH: ["-include-pch", "$(location {})".format(_PCH)],
            "//conditions:default": [],
        }),
        **kwargs
    )

def tenon_cc_binary(name, srcs, deps = [], local_defines = [], **kwargs):
    """A program or shared library, compiled as `tenon_cc_library` would."""
    tenon_cc_library(name = name + "_main", srcs = srcs, deps = deps, local_defines = local_defines, alwayslink = True)
    cc_binary(name = name, deps = [name + "_main"], **kwargs)

def tenon_tablegen(name, td_file, kind = "op", deps = []):
    """Generates `X.h.inc` and `X.cpp.inc` from `X.td`.

    Args:
      name: the filegroup of the two outputs, to list in a library's `hdrs`.
      td_file: the input.
      kind: what follows `-gen-` in mlir-tblgen's flags, such as `op` or `op-interface`.
      deps: `td_library` targets that `td_file` includes.
    """
    stem = td_file.removesuffix(".td")
    gentbl_filegroup(
        name = name,
        tblgen = "@llvm-project//mlir:mlir-tblgen",
        td_file = td_file,
        tbl_outs = {
            stem + ".h.inc": ["-gen-{}-decls".format(kind)],
            stem + ".cpp.inc": ["-gen-{}-defs".format(kind)],
        },
        deps = deps + [Label("//interfaces:td_files")],
    )

def _tenon_ops(name, td_files, room_td_files, deps, **kwargs):
    td_library(
        name = "td_files",
        srcs = native.glob(["**/*.td"], allow_empty = True) + room_td_files,
        visibility = ["//visibility:public"],
    )
    for td_file in td_files:
        tenon_tablegen(name = td_file + "_inc", td_file = td_file, deps = [":td_files"])
    tenon_cc_library(
        name = name,
        srcs = native.glob(["**/*.cpp"]),
        hdrs = native.glob(["**/*.h"]) + [td_file + "_inc" for td_file in td_files],
        deps = deps + _COMMON_DEPS,
        **kwargs
    )

def tenon_room(name, users = [], shared = False, deps = []):
    """A part of a family, in a package of its own, with the ops that its `.td` files define.

    Args:
      name: the library.
      users: the packages that may depend on it, besides its family.
      shared: whether every room of the family may depend on it.
      deps: libraries besides the analyses, the interfaces and the target.
    """
    family = "//" + native.package_name().rpartition("/")[0]
    td_files = native.glob(["**/*.td"], allow_empty = True)
    _tenon_ops(
        name = name,
        td_files = td_files,
        room_td_files = [],
        # A room with ops of its own registers them through the family's `Rooms.h`.
        deps = deps + ([family + ":rooms"] if td_files else []),
        visibility = [family + (":__subpackages__" if shared else ":__pkg__")] + [user + ":__pkg__" for user in users],
    )

def tenon_family(name, td_files = [], rooms = [], deps = [], **kwargs):
    """A family of transform ops: the package's sources, with the ops that `td_files` define.

    Args:
      name: the library.
      td_files: the files from which op classes are generated.
      rooms: the subpackages that are each a `tenon_room`, other than those that only rooms use.
      deps: libraries besides the analyses, the interfaces and the target.
      **kwargs: passed to the library.
    """
    package = "//" + native.package_name() + "/"
    _tenon_ops(
        name = name,
        td_files = td_files,
        room_td_files = [package + room + ":td_files" for room in rooms],
        deps = deps + [package + room for room in rooms],
        # Families meet only in scripts, so none is visible to another.
        visibility = [Label("//transform_ops:__pkg__"), Label("//build_tools:outside_families")],
        **kwargs
    )
