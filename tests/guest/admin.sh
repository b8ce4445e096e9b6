# Sourced inside the guest: what an admin does with the monitor's advice.
set -eu
cd /out
printf '#!/bin/sh\nexec "$@"\n' >/bin/sudo && chmod +x /bin/sudo
ip link set lo up

setting() { echo "$2" >"/proc/sys/kernel/$1"; }
# By its path, since the shell would take its own, smaller one.
as_nobody() { /.guest/bin/setpriv --reuid 65534 --regid 65534 --clear-groups "$@"; }
# inside CGROUP COMMAND...
inside() { sh -c 'echo $$ >"/sys/fs/cgroup/$0/cgroup.procs" && exec "$@"' "$@"; }

# The lines of the table in $1, as they would be copied: the recipe that acts at once, or the one that lasts.
apply_lines() { sed -n 's/^    //p' "$1"; }
undo_lines() { awk '/To make it last/ && seen { exit } /^    / { seen = 1 } sub(/^  Undo:  /, "")' "$1"; }
lasting_lines() { awk -v label="^  $2: +" '/To make it last/ { on = 1 } on && (sub(label, "") || label ~ /Apply/ && sub(/^    /, ""))' "$1"; }
# A terminal goes on after a line that fails.
paste_lines() { sh >>pasted.log 2>&1 || true; }
