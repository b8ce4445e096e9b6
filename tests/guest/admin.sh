# Sourced inside the guest: what an admin does with the monitor's advice.
set -eu
cd /out
printf '#!/bin/sh\nexec "$@"\n' >/bin/sudo && chmod +x /bin/sudo
ip link set lo up
# The kernel patches its own code when the first perf event opens and the last one closes. QEMU can hang if other CPUs
# are running that code just then, so one event stays open.
(perf stat -e minor-faults sleep 9999 >/dev/null 2>&1 &)

setting() { echo "$2" >"/proc/sys/kernel/$1"; }
# await COMMAND...: tries it for two minutes.
await() {
  for _ in $(seq 240); do "$@" >/dev/null 2>await.log && return || sleep 0.5; done
  cat await.log >&2 && echo "gave up waiting for: $*" >&2 && exit 1
}
# By its path, since the shell would take its own, smaller one.
as_nobody() { /.guest/bin/setpriv --reuid 65534 --regid 65534 --clear-groups "$@"; }
# inside CGROUP COMMAND...
inside() { sh -c 'echo $$ >"/sys/fs/cgroup/$0/cgroup.procs" && exec "$@"' "$@"; }

# The lines of the table in $1, as they would be copied: the recipe that acts at once, or the one that lasts.
apply_lines() { sed -n 's/^    //p' "$1"; }
undo_lines() { awk '/To make it permanent/ && seen { exit } /^    / { seen = 1 } sub(/^  Undo:  /, "")' "$1"; }
lasting_lines() { awk -v label="^  $2: +" '/To make it permanent/ { on = 1 } on && (sub(label, "") || label ~ /Apply/ && sub(/^    /, ""))' "$1"; }
# A terminal goes on after a line that fails.
paste_lines() { sh >>pasted.log 2>&1 || true; }
