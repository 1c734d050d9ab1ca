# shellcheck shell=bash
# `./run test [OPTION...] [TARGET...]`: every test, unless targets are named.

set_up_build
# For the tests of the packages, and for --config=asan.
need_debian_packages cmake make
# For the tests of the Python package.
need_debian_packages python3-numpy python3-venv
# For the tests that run AArch64 code.
need_debian_packages qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
[[ -n ${TENON_LLVM_PREFIX:-} ]] || need_debian_packages libclang-rt-22-dev
[[ " $*" =~ \ [^-] ]] || set -- "$@" //...
run_bazel test "$@"
