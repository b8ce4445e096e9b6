#!/bin/sh
# Records public/samples/autonuma.perf.data on a real kernel with four emulated nodes.
# tests/guest/numa-guest says which packages it needs.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT

cc -O2 -pthread -o "$build/work" "$root/tests/guest/work.c"
# perf records the program's path, so it runs from one that is the same for everybody.
"$root/tests/guest/numa-guest" --layout four --with "$build/work" --out "$build/out" -- sh -ec '
  echo never >/sys/kernel/mm/transparent_hugepage/enabled
  echo 1 >/proc/sys/kernel/numa_balancing
  mkdir -p /opt/numa-workload && cp "$(which work)" /opt/numa-workload/work && cd /out
  numactl -H >numactl.txt
  perf record -e minor-faults:u -c 1 -d -W --sample-cpu --phys-data --data-page-size \
    -z -m 512 --no-buildid -o perf.data -- /opt/numa-workload/work handoff 2048 0,1,2,3 ./ 20'

install -m 644 "$build/out/perf.data" "$root/public/samples/autonuma.perf.data"
install -m 644 "$build/out/numactl.txt" "$root/public/samples/autonuma.numactl.txt"
for moment in initial truth; do
  echo "pages by node, $moment:" $(tail -n +2 "$build/out/$moment.csv" | cut -d, -f2 | sort | uniq -c | awk '{ print $2 "=" $1 }')
done
