# Runs inside the guest and records the cases in /out, each with the kernel's own account of its pages.
set -eu

# record NAME HUGE_PAGES BALANCING 'PERF OPTIONS' COMMAND...
record() {
  mkdir "/out/$1" && cd "/out/$1"
  echo "$2" >/sys/kernel/mm/transparent_hugepage/enabled
  echo "$3" >/proc/sys/kernel/numa_balancing
  options=$4
  shift 4
  # shellcheck disable=SC2086
  perf record -q -c 1 -d --sample-cpu --phys-data --data-page-size -m 512 --no-buildid $options \
    -o perf.data -- "$@" >run.json
  perf script -i perf.data -F tid 2>/dev/null | wc -l >perf-samples
}

numactl -H >/out/numactl.txt
record first-touch never 0 '-e page-faults' work private 2048 0,2,3 ./
record interleave never 0 '-e page-faults -z' numactl --interleave=all work private 2048 0,2 ./
record membind never 0 '-e page-faults' numactl --membind=2 work private 2048 0,2 ./
record huge always 0 '-e page-faults' work private 4200 0,2 ./
record huge-interleave always 0 '-e page-faults' numactl --interleave=all work private 4200 0,2 ./
record read-first never 0 '-e minor-faults:u' work readfirst 2048 0,2 ./
record balancing never 1 '-e minor-faults:u' work handoff 2048 0,2 ./ 8
