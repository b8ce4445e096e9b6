# Runs inside the guest with four nodes: CPUs 0 and 4 are node 0's, and CPU 3 is node 3's.
. "$(dirname "$0")/admin.sh"
start() { "$@" >/tmp/pid & read -r pid </tmp/pid; }
stop() { kill "$pid" && wait 2>/dev/null; }
look() { numalab live --json --count 1 "$@"; }

mkfifo /tmp/pid
# Their own folders may be closed to nobody.
cp -L /.guest/bin/numalab /.guest/bin/work /.guest/bin/hold /bin
echo never >/sys/kernel/mm/transparent_hugepage/enabled
echo 24 | tee /sys/devices/system/node/node[03]/hugepages/hugepages-2048kB/nr_hugepages >/dev/null
mount -t cgroup2 none /sys/fs/cgroup
echo '+cpuset +memory +hugetlb' >/sys/fs/cgroup/cgroup.subtree_control
numactl -H >numactl.txt

numalab diagnose --snippet >snippet.sh

# diagnosed NAME: the running process by the host itself, by the snippet, and by the commands that people know.
diagnosed() {
  numalab diagnose --json >"$1.host.json"
  numalab diagnose --json --pid "$pid" >"$1.pid.json"
  # The shell would take its own, smaller ps.
  sed 's|\([( ]\)ps |\1/.guest/bin/ps |' snippet.sh | sh >"$1.snippet.txt"
  sh -xc "numactl -H; taskset -cp $pid; cat /proc/$pid/status; cat /proc/$pid/numa_maps; numastat -m" >"$1.session.txt" 2>&1
}

# misplaced NAME COMMAND...: the advice is taken from the table, as an admin would copy it.
misplaced() {
  name=$1 && shift
  start "$@"
  look >"$name.before"
  case $name in bind | hugetlb | balancing-off) diagnosed "$name" ;; esac
  numalab live --count 1 --pid "$pid" >"$name.table"
  apply_lines "$name.table" | sh -e >/dev/null
  look --samples faults --pid "$pid" >"$name.after"
  undo_lines "$name.table" | sh -e >/dev/null
  look --samples faults --pid "$pid" >"$name.undone"
  stop
}

setting numa_balancing 1
start numactl --membind=2 hold 48 0 0
look --pid "$pid" >bound.json
numastat -p "$pid" >bound.numastat
stop
start numactl --membind=0 hold 48 0 0
diagnosed healthy
stop
misplaced bind numactl --membind=3 hold 48 0 0
misplaced preferred numactl --preferred=3 hold 48 0 0
misplaced hugetlb hold 40 3 0 huge
for name in cpuset narrow-cpuset; do
  mkdir "/sys/fs/cgroup/$name" && echo 3 >"/sys/fs/cgroup/$name/cpuset.mems"
  [ $name = cpuset ] || echo 0 >"/sys/fs/cgroup/$name/cpuset.cpus"
  misplaced $name inside $name hold 48 0 0
done
setting numa_balancing 0
misplaced balancing-off hold 48 3 0

start hold 16 3 0
grep ^numa_ /proc/vmstat >vmstat.before
numalab live --json --samples faults --pid "$pid" >balancing.json &
until [ -s balancing.json ]; do sleep 0.2; done
setting numa_balancing 1
for _ in $(seq 60); do grep -Eq '^[^=]*anon=.*N3=[0-9]{3}' "/proc/$pid/numa_maps" && sleep 0.5 || break; done
setting numa_balancing 0
sleep 2
kill $!
grep ^numa_ /proc/vmstat >vmstat.after
stop

container=docker-$(printf '%064d' 7).scope
mkdir "/sys/fs/cgroup/$container"
start inside "$container" hold 40 3 0 huge
numalab diagnose --json --unit "$container" >unit.json
setting perf_event_paranoid 3
as_nobody numalab live --json --count 1 --pid "$pid" >unprivileged.json
as_nobody numalab doctor --json >doctor.json
stop

start hold 48 3 0
as_nobody numalab diagnose --json --fail-on problem >blind.json 2>/dev/null || echo $? >blind.status
stop

# Nearly all of node 1 goes into a pool that nobody uses.
pool=/sys/devices/system/node/node1/hugepages/hugepages-2048kB/nr_hugepages
echo 99999 >$pool
numalab diagnose >pool.table
cat $pool >pool.sizes
apply_lines pool.table | sh -e >/dev/null
cat $pool >>pool.sizes
undo_lines pool.table | sh -e >/dev/null
cat $pool >>pool.sizes
echo 0 >$pool

numactl --membind=1 hold 900 - - >/dev/null 2>&1 || true
numalab diagnose --json >killed.json

mkdir -m 777 recorded unprivileged
(cd recorded && numalab record --samples faults -o perf.data -- numactl --interleave=all work private 2048 0,1,3 ./ >run.json)
setting perf_event_paranoid 2
(cd unprivileged && as_nobody numalab record --samples faults -o perf.data -- work private 2048 0,1,3 ./ >run.json 2>warnings.txt)

# timed NAME COMMAND...: the timer's view of a process that is running already, all without root.
timed() {
  name=timer/$1 && shift
  start as_nobody "$@"
  as_nobody numalab live --json --count 4 --pid "$pid" >"$name.json"
  as_nobody numalab record -o "$name.data" --duration 3 --pid "$pid" 2>/dev/null
  stop
}
mkdir -m 777 timer
timed bound-near numactl --membind=0 hold 96 0 0
timed interleaved numactl --interleave=0,3 hold 96 0 0
timed bound-far numactl --membind=3 hold 96 0 0
timed hugetlb-interleaved numactl --interleave=0,3 hold 80 0 0 huge
timed hugetlb-far hold 40 3 0 huge

mkdir /small && mount -t tmpfs -o size=64k none /small
numalab live --json --count 3 --demo -o /small/perf.data >full-disk.json
cp /small/perf.data full-disk.perf.data
rm /small/*
numalab record --samples faults -o /small/perf.data -- work private 2048 0,1,3 /tmp/ >/dev/null 2>full-disk.txt || true
cp /small/perf.data full-disk-record.perf.data

mkdir /sys/fs/cgroup/two && echo 0-1 >/sys/fs/cgroup/two/cpuset.mems
ip link set lo up
mkfifo /tmp/served
inside two numalab serve --json --port 7654 >/tmp/served &
token=$(head -n 1 /tmp/served | sed 's/.*"token":"\([^"]*\)".*/\1/')
ask() { wget -q --header "Authorization: Bearer $token" "$@"; }
ask -O /dev/null --post-data '{"kind":"demo"}' http://127.0.0.1:7654/api/live
sleep 8
ask -O confined.numalab http://127.0.0.1:7654/api/window
killall numalab
