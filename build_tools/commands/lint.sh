# shellcheck shell=bash disable=SC2154
# `./run lint [--fix]`: every formatter, linter and type check.

set_up_build
need_debian_packages clang-format-22 clang-tidy-22 git libclang-22-dev shellcheck
need_conda_packages lint-env buildifier mypy numpy ruff
PATH=$cache/lint-env/bin:$PATH
cd "$root" || exit

# on_files PATTERN... -- COMMAND...
on_files() {
  local patterns=()
  while [[ $1 != -- ]]; do
    patterns+=("$1")
    shift
  done
  git ls-files -z --cached --others --exclude-standard -- "${patterns[@]}" | xargs -0 -r "${@:2}"
}

c_files=('*.c' '*.cpp' '*.h')
bazel_files=('*.bazel' '*.bzl' '*WORKSPACE')
if [[ ${1:-} == --fix ]]; then
  on_files "${c_files[@]}" -- clang-format-22 -i
  on_files "${bazel_files[@]}" -- buildifier
  ruff format --quiet
  ruff check --quiet --fix-only
fi

failed=()
on_files "${c_files[@]}" -- clang-format-22 --dry-run --Werror || failed+=(clang-format)
on_files "${bazel_files[@]}" -- buildifier --mode=check --lint=warn || failed+=(buildifier)
on_files '*.sh' run .ci/run -- shellcheck --external-sources || failed+=(shellcheck)
ruff format --quiet --diff && ruff check --quiet || failed+=(ruff)
on_files '*.py' '*.pyi' ':!test/' -- mypy || failed+=(mypy)
run_bazel build --config=tidy --keep_going //... || failed+=(clang-tidy)
((${#failed[@]} == 0)) || die "lint failed: ${failed[*]}"
