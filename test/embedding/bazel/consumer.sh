#!/usr/bin/env bash
# Builds examples/host outside the checkout, with Tenon fetched from a git URL.
# Bazel can't run inside a Bazel test, so .ci/run calls this.
#
#   consumer.sh PREFIX    PREFIX is an installation
#
# To keep it short, only one family is compiled, with Bazel 7 and MODULE.bazel, and the build steps use
# the installed tenon-opt. The rest of @tenon is analysed, as it is with WORKSPACE and with Bazel 9.
set -euo pipefail

root=$(cd "$(dirname "$0")/../../.." && pwd)
prefix=$(realpath "$1")
# shellcheck source=build_tools/setup.sh
source "$root/build_tools/setup.sh"
# shellcheck source=test/embedding/bazel/offline_modules.sh
source "$root/test/embedding/bazel/offline_modules.sh"

work=$(mktemp -d)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
host_bazel() { "$bazel" "${bazel_startup[@]}" --output_base="$PWD.output" "$@"; }
public_targets=(@tenon @tenon//:libTenon.so @tenon//capi @tenon//tools)

# A repository of the files as they stand, committed or not.
mkdir "$work/tenon"
git -C "$root" ls-files -z --cached --others --exclude-standard |
  tar --directory "$root" --null --files-from - --ignore-failed-read --create | tar --directory "$work/tenon" --extract
git -C "$work/tenon" init --quiet --initial-branch main
git -C "$work/tenon" add --all
git -C "$work/tenon" -c user.name=test -c user.email= commit --quiet --message snapshot

# enter_host NAME: goes to a new copy of the example, whose server ends with this subshell.
enter_host() {
  cp -r "$root/examples/host" "$work/$1"
  cd "$work/$1"
  trap 'host_bazel shutdown' EXIT
  sed -i "s#/path/to/tenon#$work/tenon#; s#COMMIT#$(git -C "$work/tenon" rev-parse HEAD)#" MODULE.bazel WORKSPACE
  echo "common '--repo_env=TENON_LLVM_PREFIX=$llvm' '--repo_env=CC=$llvm/bin/clang'" >>.bazelrc
}

use_offline_modules() {
  # `bazel info` would already need the modules.
  host_bazel version >/dev/null
  offline_modules "$PWD.output/install" "$PWD.modules" >>.bazelrc
}

check_lowered() { "$llvm/bin/FileCheck" "$root/test/embedding/Inputs/lowered.check"; }

check_build_steps() {
  ln -s "$prefix/bin/tenon-opt" installed-tenon-opt
  sed -i 's/^tenon_transform($/&tool = "installed-tenon-opt",/' BUILD.bazel
  host_bazel build :by_script :by_strategy
  check_lowered <bazel-bin/by_script.mlir
  check_lowered <bazel-bin/by_strategy.mlir
}

# A host's own @llvm-project, defined as IREE and HEIR define theirs, is the only one that Tenon uses.
check_own_llvm() {
  sed -i '/^use_repo(llvm/d' MODULE.bazel
  cat >>MODULE.bazel <<'MODULE'
own_llvm = use_repo_rule("@tenon//build_tools/llvm:repository.bzl", "installed_llvm")
own_llvm(name = "llvm-project")
override_repo(llvm, "llvm-project")
MODULE
  # Only a repository that the host can see is printed with a single @.
  [[ $(host_bazel cquery 'filter("//:installed$", deps(@tenon))' | cut -d' ' -f1 | sort -u) == @llvm-project//:installed ]] ||
    die "Tenon does not use the host's @llvm-project alone"
}

find_bazel
(
  enter_host module
  use_offline_modules
  host_bazel build --nobuild //... "${public_targets[@]}"
  check_build_steps
  # A tool is compiled with other flags, which one source is enough to try.
  echo 'genrule(name = "as_tool", outs = ["compiled"], cmd = "touch $@", tools = ["@tenon//transform_ops:strategies"])' >>BUILD.bazel
  host_bazel build //...
  bazel-bin/lower-packs model.mlir | check_lowered
  check_own_llvm
)

(
  enter_host workspace
  {
    echo "common --config=workspace"
    # As docs/embedding.md has it for a machine without a network.
    grep override_repository "$root/.bazelrc" | sed "s#%workspace%#$root#"
  } >>.bazelrc
  host_bazel build --nobuild //... "${public_targets[@]}"
  check_build_steps
  mkdir own_llvm
  touch own_llvm/WORKSPACE
  echo 'filegroup(name = "own")' >own_llvm/BUILD
  sed -i 's/^tenon_dependencies()/local_repository(name = "llvm-project", path = "own_llvm")\n&/' WORKSPACE
  host_bazel build @llvm-project//:own
)

need_conda_packages bazel-9-env bazel=9.0.0
use_conda_bazel "$cache/bazel-9-env"
(
  enter_host bazel-9
  use_offline_modules
  use_stand_in_rules "$PWD.modules"
  # The stand-ins have no toolchain to precompile with.
  echo 'build --@tenon//build_tools:pch=false' >>.bazelrc
  host_bazel build --nobuild //... "${public_targets[@]}"
  check_build_steps
  # This runs TableGen, and embeds the strategies.
  host_bazel build :lower-packs
  check_own_llvm
)
