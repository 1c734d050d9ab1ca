# shellcheck shell=bash
# Finds or installs the toolchain. Sourced by `./run`, which sets `root`.

root=${root:?}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/tenon
llvm=${TENON_LLVM_PREFIX:-/usr/lib/llvm-22}
bazel_version=$(<"$root/.bazelversion")

say() { echo "tenon: $*" >&2; }

die() {
  say "error: $*"
  exit 1
}

# confirm_removal REMOVED PACKAGE...: apt would remove the first to install the others.
confirm_removal() {
  local removed=$1 answer
  shift
  [[ -t 0 ]] || die "installing $* would remove $removed; if you agree, run: apt-get install $*"
  read -r -p "tenon: installing $* would remove $removed. Go on? [y/N] " answer || true
  [[ $answer == [yY]* ]] || die "nothing was installed or removed"
}

need_debian_packages() {
  local package plan action removed=() missing=() as_root=()
  command -v dpkg-query >/dev/null || {
    say "not on Debian, so assuming that these are installed: $*"
    return
  }
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if (($(id -u) != 0)); then
    command -v sudo >/dev/null || die "there is no sudo, so ask root to run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "installing with apt: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq >&2
  # Debian's versions of libomp-dev conflict with each other.
  plan=$(apt-get install --simulate --no-install-recommends "${missing[@]}")
  while read -r action package _; do
    [[ $action != Remv ]] || removed+=("$package")
  done <<<"$plan"
  ((${#removed[@]} == 0)) || confirm_removal "${removed[*]}" "${missing[@]}"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

find_conda() { command -v micromamba || command -v mamba || command -v conda; }

# need_conda_packages NAME PACKAGE...: provides them in $cache/NAME.
need_conda_packages() {
  local prefix=$cache/$1 conda
  shift
  [[ -f $prefix/.packages && $(<"$prefix/.packages") == "$*" ]] && return
  conda=$(find_conda) || die "micromamba, mamba or conda is needed to install: $*"
  say "installing from conda-forge into $prefix: $*"
  rm -rf "$prefix"
  "$conda" create -y -q -p "$prefix" --override-channels -c conda-forge "$@" >&2
  echo "$*" >"$prefix/.packages"
}

download_bazel() {
  local file hash
  case $(uname -m) in
    x86_64) file=bazel-$bazel_version-linux-x86_64 hash=115a1b62be95f29e5821d4dddffba1b058905a48019b499919c285e7f708d5e2 ;;
    aarch64) file=bazel-$bazel_version-linux-arm64 hash=71df04ec724f1b577f1f47ec9a6b81d13f39683f6c3215cacf45fdaf40b2c5c1 ;;
    *) die "install Bazel $bazel_version: there is no release for $(uname -m)" ;;
  esac
  bazel=$cache/$file
  [[ -x $bazel ]] && return
  need_debian_packages ca-certificates curl
  say "downloading Bazel $bazel_version to $bazel"
  mkdir -p "$cache"
  curl -fsSL -o "$bazel.part" "https://github.com/bazelbuild/bazel/releases/download/$bazel_version/$file"
  sha256sum --check --quiet <<<"$hash  $bazel.part" || die "the download of Bazel is corrupt"
  chmod +x "$bazel.part"
  mv "$bazel.part" "$bazel"
}

# conda-forge's `bazel` is a wrapper that splits arguments at spaces, so go around it.
use_conda_bazel() {
  bazel=$1/bin/bazel-real
  bazel_startup=("--output_user_root=$1/share/bazel" "--server_javabase=$1/lib/jvm")
}

find_bazel() {
  bazel_startup=()
  bazel=$(command -v bazelisk) && return
  if bazel=$(command -v bazel) && [[ $("$bazel" --version) == "bazel 7."* ]]; then
    [[ ! -x $bazel-real || ! -d ${bazel%/bin/bazel}/conda-meta ]] || use_conda_bazel "${bazel%/bin/bazel}"
  elif find_conda >/dev/null; then
    need_conda_packages bazel-env "bazel=$bazel_version"
    use_conda_bazel "$cache/bazel-env"
  else
    download_bazel
  fi
}

set_up_build() {
  local packages=(bazel-rules-cc bazel-skylib g++ python3 python3-dev)
  [[ -n ${TENON_LLVM_PREFIX:-} ]] ||
    packages+=(libmlir-22-dev mlir-22-tools llvm-22-dev llvm-22-tools clang-22 lld-22 libomp-22-dev)
  need_debian_packages "${packages[@]}"
  find_bazel
  {
    echo "common '--repo_env=TENON_LLVM_PREFIX=$llvm'"
    echo "build '--action_env=TENON_LLVM_PREFIX=$llvm'"
    if [[ -x $llvm/bin/clang ]]; then
      echo "common '--repo_env=CC=$llvm/bin/clang'"
      echo "build --config=pch"
    fi
  } >"$root/.bazelrc.local"
}

run_bazel() { (cd "$root" && "$bazel" "${bazel_startup[@]}" "$@"); }
