# Runs inside the guest with four nodes: Debian's PostgreSQL, Redis and memcached, each under load.
. "$(dirname "$0")/admin.sh"
echo 'nobody:x:65534:65534::/tmp:/bin/sh' >/etc/passwd
chmod 1777 /tmp /dev/shm
# Files are memory here, and a server that is bound to a node needs room on it.
numactl -i all tar -xf /.guest/bin/postgres.tar -C /
rm "$(readlink /.guest/bin/postgres.tar)"
chown -R 65534 /tmp/cluster
postgres=$(readlink /.guest/bin/postgres)
cp -L /.guest/bin/redis-check-rdb /bin/redis-server

# Each start_SERVER takes the options of numactl, fills the server, and leaves its id in $pid.
start_postgres() {
  as_nobody numactl "$@" "$postgres" -D /tmp/cluster -k /tmp -c listen_addresses= -c shared_buffers=96MB \
    -c fsync=off -c autovacuum=off 2>>postgres.log &
  await grep -q ready /tmp/cluster/postmaster.pid
  echo 'select count(pg_prewarm(oid)) from pg_class where relname like $$pgbench%$$' | bench -t 1 -f -
  pid=$(head -n 1 /tmp/cluster/postmaster.pid)
}
bench() { pgbench -h /tmp -U admin -n "$@" postgres >/dev/null; }

start_redis() {
  numactl "$@" redis-server --save '' --enable-debug-command local >>redis.log &
  pid=$!
  await redis-cli debug populate 2000 key 32000
}

start_memcached() {
  numactl "$@" memcached -u nobody -m 128 -t 2 -l 127.0.0.1 &
  pid=$!
  await sh -c 'echo quit | nc 127.0.0.1 11211'
  { for key in $(seq 160); do printf 'set %d 0 0 400000 noreply\r\n%400000s\r\n' "$key" ''; done && echo quit; } |
    nc 127.0.0.1 11211
}

# All six CPUs of the guest share two real ones, so a load runs for a part of the time. A fixed rate of requests would
# leave the servers idle on a fast host.
throttle() {
  while kill -CONT "$1" && sleep 0.1 && kill -STOP "$1"; do sleep 0.4; done 2>/dev/null &
}
load_postgres() {
  # A backend's size counts only the shared pages that it has used, so some queries go all over the table.
  echo "select count(*) from pgbench_accounts where ctid = any(array(select format('(%s,1)', n)::tid from generate_series(0, 8000, 8) n))" >scan.sql
  pgbench -h /tmp -U admin -n -b select-only@30 -f scan.sql@1 -M prepared -c 6 -T 600 postgres >/dev/null 2>&1 &
  throttle $!
  await sh -c 'grep -E "RssShmem:\s+[5-9][0-9]{4} " /proc/[0-9]*/status | grep .'
}
load_redis() {
  redis-cli -r -1 eval 'for i = 1, 15 do redis.call("get", "key:" .. math.random(1999)) end' 0 >/dev/null 2>&1 &
  throttle $!
}
load_memcached() {
  while printf 'get %d\r\n' $((1 + RANDOM % 160)); do :; done | nc 127.0.0.1 11211 >/dev/null &
  throttle $!
}

stop_all() {
  killall -q -KILL pgbench redis-cli nc || true
  killall -q postgres redis-server memcached || true
  wait
}

# The size on each node and the CPUs of each thread, for the server and its children.
state() {
  numastat -p "$pid" | grep ^Total
  for own in $pid $(pgrep -P "$pid"); do grep -h Cpus_allowed_list /proc/"$own"/task/*/status; done | sort -u
}

# The monitor rests in proportion to what a sweep costs, which here is a minute. So each third is a fresh monitor's.
ticks() { for _ in 1 2 3; do numalab live --json --count "$1"; done; }

# The three run side by side, as on a shared host.
healthy() {
  name=$1
  start_postgres $2
  start_redis $3
  start_memcached $4
  for server in postgres redis memcached; do "load_$server"; done
  ticks 10 >"$name.json"
  stop_all
}

# troubled NAME SERVER OPTION...
troubled() {
  name=$1 server=$2 && shift 2
  "start_$server" "$@"
  "load_$server"
  echo "$pid" >"$name.pid"
  state >"$name.state-before"
  ticks 2 >"$name.json"
  numalab live --count 1 >"$name.table"
  apply_lines "$name.table" | paste_lines
  numalab live --json --count 1 >"$name.after"
  state >"$name.state-applied"
  undo_lines "$name.table" | paste_lines
  state >"$name.state-undone"
  stop_all
}

setting numa_balancing 1
healthy pinned '-N 0 -m 0' '-N 2 -m 2' '-N 1 -m 1'
healthy interleaved '-i all' '-i all' '-i all'
for server in postgres redis memcached; do troubled "$server" "$server" -N 0 -m 3; done
troubled unpinned redis -m 3
