#!/usr/bin/env bash
# make_prefix.sh OUT.tar PUBLIC_HEADERS [FILE PATH]...: makes an archive with each FILE at its PATH.
# Of the headers it keeps the listed ones, and those that they include.
set -euo pipefail
umask 022

out=$(realpath "$1")
public=$(realpath "$2")
shift 2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

while (($#)); do
  case $2 in
    bin/*) install -D -m 755 "$1" "$work/prefix/$2" ;;
    include/*.h | include/*.inc) install -D -m 644 "$1" "$work/$2" ;;
    *) install -D -m 644 "$1" "$work/prefix/$2" ;;
  esac
  shift 2
done

cd "$work/include"
publish() {
  [[ -e ../prefix/include/$1 ]] && return
  install -D -m 644 "$1" "../prefix/include/$1"
  local included
  while read -r included; do
    publish "$included"
  done < <(sed -n 's|^#include "\(tenon/.*\)"|\1|p' "$1")
}
while read -r pattern; do
  for header in $pattern; do
    publish "$header"
  done
done < <(grep '^tenon/' "$public")

# The manual links to these by their places in the source tree.
cd ../prefix
ln -s ../../tenon/strategies ../../../include/tenon/interfaces share/doc/tenon
# The Python package runs the tools.
ln -s ../../../../bin lib/python3/dist-packages/tenon
tar --create --file "$out" --sort=name --mtime=2000-01-01 --owner=0 --group=0 -- *
