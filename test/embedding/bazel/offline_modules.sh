# shellcheck shell=bash
# Stands in for Bazel's module registry, so that the tests of Bzlmod need no network.

# offline_modules INSTALL_BASE DIR: makes in DIR each module that Bazel or Tenon asks for, and prints
# the lines of a .bazelrc that select them. Those that the build never reads stay empty.
offline_modules() {
  local install_base=$1 modules=$2 name
  mkdir -p "$modules"
  cp -rL /usr/share/bazel/rules/cc "$modules/rules_cc"
  cp -rL /usr/share/bazel/tools/skylib "$modules/bazel_skylib"
  cp -rL "$install_base/platforms" "$modules/platforms"
  echo "common '--registry=file://$modules' --lockfile_mode=off --check_direct_dependencies=off"
  for name in bazel_skylib $(grep -oP '^bazel_dep\(name = "\K[^"]+(?="(?!.*= None))' "$install_base/embedded_tools/MODULE.bazel"); do
    mkdir -p "$modules/$name"
    echo "module(name = '$name')" >"$modules/$name/MODULE.bazel"
    echo "common '--override_module=$name=$modules/$name'"
  done
  echo "use_repo(use_extension('//host:extension.bzl', 'host_platform'), 'host_platform')" >>"$modules/platforms/MODULE.bazel"
  echo "bazel_dep(name = 'bazel_skylib')" >>"$modules/rules_cc/MODULE.bazel"
}

# use_stand_in_rules DIR: Debian's rules_cc calls the native rules, which Bazel 9 no longer has.
use_stand_in_rules() {
  local modules=$1 file
  rm -r "$modules/rules_cc/cc"
  for file in rules_cc/cc/{defs,cc_binary,cc_library,find_cc_toolchain}.bzl rules_shell/shell/sh_binary.bzl; do
    install -D "$(dirname "${BASH_SOURCE[0]}")/stand_in_rules.bzl" "$modules/$file"
    touch "$(dirname "$modules/$file")/BUILD"
  done
}
