#!/bin/sh
# Records public/samples/matrix.lackey.gz. Needs x86-64 Linux, GCC and valgrind.
#   record-matrix.sh [OUTPUT]
set -eu
here=$(cd "$(dirname "$0")" && pwd)
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT

gcc -O1 -Wall -Wextra -static -nostdlib -fno-stack-protector "$here/matrix.c" -o "$build/matrix"
(cd "$build" && valgrind --tool=lackey --trace-mem=yes --log-file=matrix.lackey ./matrix)
gzip -9 --no-name <"$build/matrix.lackey" >"${1:-$here/../../public/samples/matrix.lackey.gz}"
