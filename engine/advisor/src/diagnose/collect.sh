(
pids=$(ps -eo pid= --sort=-pcpu | head -3) # or the ids of your program
export LC_ALL=C; n='/sys/devices/system/node/node*'
lscpu | grep -E '^(Architecture|Model name|Socket|Hypervisor)'
grep -HE '^[0-9]|^$|Mem|FileP|Shmem:' $n/cpulist $n/distance $n/meminfo
grep -H . $n/hugepages/*/nr_hugepages $n/hugepages/*/free_hugepages
grep -E '^Huge(Pages_Rsvd|pagesize)' /proc/meminfo
grep -H . /sys/class/net/*/device/numa_node
nvidia-smi topo -m
grep numa_ /proc/vmstat
grep -H . /proc/uptime /proc/sys/kernel/numa_balancing
dmesg | grep oom-kill: | tail -3
for p in $pids; do
  ps -Lo pid,tid,psr,pcpu,comm -p $p | head -200
  grep -HE '^(Name|Mems_allowed_list)' /proc/$p/status
  grep -H Cpus_allowed_list /proc/$p/task/*/status | head -200
  grep -HE ' N[0-9]+=[0-9]{3}| huge ' /proc/$p/numa_maps | head -2000
done
) 2>/dev/null
