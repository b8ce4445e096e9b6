# Runs inside the guest with four nodes: Debian's PostgreSQL, Redis and memcached, each under load.
. "$(dirname "$0")/admin.sh"
echo 'nobody:x:65534:65534::/tmp:/bin/sh' >/etc/passwd
chmod 1777 /tmp /dev/shm
tar -xf /.guest/bin/postgres.tar -C /
chown -R 65534 /tmp/cluster
postgres=$(readlink /.guest/bin/postgres)
cp -L /.guest/bin/redis-check-rdb /bin/redis-server

# Each start_SERVER takes the options of numactl, fills the server, and leaves it under load with its id in $pid.
start_postgres() {
  as_nobody numactl "$@" "$postgres" -D /tmp/cluster -k /tmp -c listen_addresses= -c shared_buffers=96MB \
    -c fsync=off -c autovacuum=off 2>>postgres.log &
  until sql 'select 1' 2>/dev/null; do sleep 0.5; done
  sql 'select count(pg_prewarm(oid)) from pg_class where relname like $$pgbench%$$'
  pgbench -h /tmp -U admin -n -S -M prepared -c 6 -T 600 postgres >/dev/null 2>&1 &
  pid=$(head -n 1 /tmp/cluster/postmaster.pid)
}
sql() { pgbench -h /tmp -U admin -n -t 1 -f /dev/stdin postgres >/dev/null <<END
$1
END
}

start_redis() {
  numactl "$@" redis-server --save '' --enable-debug-command local >>redis.log &
  pid=$!
  until redis-cli debug populate 20000 key 4000 >/dev/null 2>&1; do sleep 0.5; done
  redis-benchmark -l -q -c 2 -P 16 -r 20000 eval 'return #redis.call("get", "key:" .. tonumber(ARGV[1]))' 0 __rand_int__ >/dev/null 2>&1 &
}

start_memcached() {
  numactl "$@" memcached -u nobody -m 128 -t 2 -l 127.0.0.1 &
  pid=$!
  until echo quit | nc 127.0.0.1 11211 2>/dev/null; do sleep 0.5; done
  awk 'BEGIN { value = sprintf("%4000s", ""); while (n++ < 20000) printf "set k%d 0 0 4000 noreply\r\n%s\r\n", n, value; print "quit" }' |
    nc 127.0.0.1 11211
  awk 'BEGIN { for (;;) printf "touch k%d 0 noreply\r\n", 1 + rand() * 20000 }' | nc 127.0.0.1 11211 >/dev/null &
}

stop_all() {
  killall -q pgbench redis-benchmark nc awk || true
  killall -q -INT postgres redis-server memcached || true
  wait
}

# The size on each node and the CPUs of each thread, for the server and its children.
state() {
  numastat -p "$pid" | grep ^Total
  for own in $pid $(pgrep -P "$pid"); do grep -h Cpus_allowed_list /proc/"$own"/task/*/status; done | sort -u
}

# The three run side by side, as on a shared host.
healthy() {
  name=$1
  start_postgres $2 && start_redis $3 && start_memcached $4
  numalab live --json --count 30 >"$name.json"
  stop_all
}

# troubled NAME SERVER OPTION...
troubled() {
  name=$1 server=$2 && shift 2
  "start_$server" "$@"
  echo "$pid" >"$name.pid"
  state >"$name.state-before"
  numalab live --json --count 12 >"$name.json"
  numalab live --count 1 >"$name.table"
  apply_lines "$name.table" | paste_lines
  numalab live --json --count 3 >"$name.after"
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
