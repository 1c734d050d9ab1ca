#!/usr/bin/env bash
# pack.sh PREFIX.tar DIR: makes the tarball, the .deb and the wheel in DIR, and prints their paths.
set -euo pipefail
umask 022

here=$(realpath "$(dirname "$0")")
archive=$(realpath "$1")
mkdir -p "$2"
destination=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

mkdir -p deb/usr deb/DEBIAN
tar --extract --no-same-owner --file "$archive" --directory deb/usr
version=$(sed -n 's/^#define TENON_VERSION "\(.*\)"/\1/p' deb/usr/include/tenon/transform_ops/Version.h)
architecture=$(dpkg --print-architecture)
name=tenon-$version-linux-$(uname -m)
deb=tenon_${version}_$architecture.deb

tar --create --gzip --file "$name.tar.gz" --sort=name --owner=0 --group=0 \
  --directory deb --transform "s/^usr/$name/S" usr

# The -dev packages hold the names by which tenon-run loads the run-time libraries.
cat >deb/DEBIAN/control <<CONTROL
Package: tenon
Version: $version
Architecture: $architecture
Maintainer: Tenon developers
Section: devel
Priority: optional
Installed-Size: $(du -sk deb/usr | cut -f1)
Depends: libmlir-22-dev (>= 1:22.1), libomp-22-dev, libstdc++6, libc6
Recommends: mlir-22-tools, llvm-22-dev, clang-22, python3-numpy
Description: rewrites for MLIR's Transform dialect
 Tenon's tools, its plugin for mlir-opt, the headers and CMake package of its
 library, its strategies, and its Python package.
CONTROL
cp deb/usr/share/doc/tenon/{LICENSE,copyright}
dpkg-deb --build --root-owner-group -Zgzip deb "$deb" >/dev/null

wheel=$(python3 "$here/make_wheel.py" deb/usr "$version")

mv "$name.tar.gz" "$deb" "$wheel" "$destination"
printf '%s\n' "$destination/$name.tar.gz" "$destination/$deb" "$destination/$wheel"
