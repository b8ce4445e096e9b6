#!/bin/sh
# Records public/samples/kmeans.csv. Needs Linux and GCC, and about three minutes of CPU time.
#   record-kmeans.sh [RESTARTS [OUTPUT]]
set -eu
here=$(cd "$(dirname "$0")" && pwd)
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT

gcc -O3 -Wall -Wextra -fsanitize=thread -c "$here/kmeans.c" -o "$build/kmeans.o"
gcc -O2 -Wall -Wextra -pthread "$build/kmeans.o" "$here/access-log.c" -o "$build/kmeans" \
  -Wl,--wrap=pthread_create,--wrap=pthread_barrier_wait
ACCESS_LOG_PERIOD=${ACCESS_LOG_PERIOD:-32000} "$build/kmeans" "${1:-130}" >"$build/kmeans.csv"
cp "$build/kmeans.csv" "${2:-$here/../../public/samples/kmeans.csv}"
