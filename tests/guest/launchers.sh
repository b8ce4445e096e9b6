# Runs inside the guest with four nodes: the recipes against a real Docker daemon and a real systemd.
. "$(dirname "$0")/admin.sh"
mount -t cgroup2 none /sys/fs/cgroup
mkdir -p /run /var/run /var/lib /image/bin
setting numa_balancing 0

# The root file system is an initramfs, which cannot be pivoted.
DOCKER_RAMDISK=1 dockerd --storage-driver=vfs --iptables=false --bridge=none --log-level=warn >docker.log 2>&1 &
daemon=$!
await docker version
cp -L /.guest/bin/hold /image/bin
tar -c -C /image . | docker import - hold >/dev/null

inspect() { docker container inspect -f '{"Id":"{{.Id}}","Name":"{{.Name}}","Pid":{{.State.Pid}},"Config":{{json .Config}},"HostConfig":{{json .HostConfig}}}' db >"$1.inspect"; }
# round NAME: applies the lasting recipe, and undoes it.
round() {
  lasting_lines docker.table Apply | paste_lines
  inspect "$1.applied"
  [ "$1" != whole ] || numalab live --json --count 1 >"$1.after"
  lasting_lines docker.table Undo | paste_lines
  inspect "$1.undone"
}

docker run -d --name db --network none --cpuset-cpus 0,4 --cpuset-mems 3 --memory 300m --cpu-quota 25000 --restart on-failure \
  -e SECRET=1 --label owner=admin hold /bin/hold 48 0 0 >/dev/null
await sh -c 'docker logs db | grep .'
inspect before
numalab live --count 1 >docker.table
round whole

mv /.guest/bin/migratepages /.guest/migratepages
round unmoved
mv /.guest/migratepages /.guest/bin

# The daemon then refuses the update itself.
mv /.guest/bin/docker /.guest/docker
printf '#!/bin/sh\n[ "$1" = update ] && [ ! -e /tmp/refused ] && touch /tmp/refused && set -- "$@" --cpuset-cpus=99\nexec /.guest/docker "$@"\n' >/.guest/bin/docker
chmod +x /.guest/bin/docker
round refused
ls /tmp | grep numalab-undo >left-over.txt || true
docker kill db >/dev/null
kill "$daemon" && wait "$daemon"

# systemd must be process 1, so it gets a namespace of its own, and the admin works in there.
units=/etc/systemd/system
mkdir -p $units/db.service.d /sys/fs/cgroup/machine
echo 'root:x:0:0::/tmp:/bin/sh' >/etc/passwd
printf '[Unit]\nDefaultDependencies=no\n[Service]\nExecStart=/.guest/bin/hold 48 - -\nStandardOutput=null\nNUMAPolicy=bind\nNUMAMask=3\n' >$units/db.service
printf '[Service]\nCPUAffinity=0 4\n' >$units/db.service.d/override.conf
printf '[Unit]\nDefaultDependencies=no\nWants=db.service\n' >$units/default.target
container=guest inside machine /.guest/bin/unshare --pid --fork --mount-proc --cgroup sh -c \
  'umount /sys/fs/cgroup && mount -t cgroup2 none /sys/fs/cgroup && exec systemd --system' >systemd.log 2>&1 &
await pidof systemd
# While it starts, its forks have its name too.
init=$(pidof systemd | tr ' ' '\n' | sort -n | head -n 1)
admin() { /.guest/bin/nsenter -t "$init" --pid --mount --cgroup --wd=/out "$@"; }
service() {
  await admin sh -c 'grep "anon=1[0-9]\{4\}" /proc/$(pidof hold)/numa_maps'
  pid=$(admin pidof hold)
  admin sh -c "grep Cpus_allowed_list /proc/$pid/status | cut -f 2; grep 'anon=1[0-9]\{4\}' /proc/$pid/numa_maps | cut -d ' ' -f 2" >"service.$1"
  find $units -type f | sort >>"service.$1"
}
service before
admin numalab live --count 1 >service.table
lasting_lines service.table Apply | admin sh >>pasted.log 2>&1
service applied
admin numalab live --json --count 1 >service.after
lasting_lines service.table Undo | admin sh >>pasted.log 2>&1
service undone
kill -9 "$init"
