//! Processes that share much of their memory. Moving it for one of them would move it for all.

use crate::root::Root;
use crate::tenants::process::Process;
use crate::tenants::{Tenants, is_busy};
use numalab_advisor::advice::Groups;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// Libraries are smaller than this, and every process maps them.
const LEAST_SHARED_BYTES: u64 = 16 << 20;
/// Of the busy processes that hold shared memory, so many of the largest have their mappings compared.
const MOST_COMPARED: usize = 64;

/// Every process is in one family. Each family ascends by process id.
pub fn families<'a>(root: &Root, tenants: &'a Tenants) -> Vec<Vec<&'a Process>> {
    let (processes, mut groups) = (&tenants.processes, Groups::default());
    for (&pid, child) in processes {
        if processes.get(&child.stat.parent).is_some_and(|parent| is_worker_of(child, parent)) {
            groups.join(pid, child.stat.parent);
        }
    }
    let mut sharers = Vec::from_iter(processes.values().filter(|own| is_busy(&own.seen) && shares_much(own)));
    sharers.sort_by_key(|process| Reverse(process.shareable_bytes()));
    let mut first_users = BTreeMap::new();
    for process in sharers.iter().take(MOST_COMPARED) {
        for segment in segments(root, process.seen.pid) {
            groups.join(process.seen.pid, *first_users.entry(segment).or_insert(process.seen.pid));
        }
    }
    let members = |pids: Vec<u32>| pids.iter().map(|pid| &processes[pid]).collect();
    groups.of(processes.keys().copied()).into_iter().map(members).collect()
}

/// A child that kept its parent's name was forked, and so shares its segments and all pages that neither has written
/// since. One that has no segment and was given CPUs of its own is meant to stand alone.
fn is_worker_of(child: &Process, parent: &Process) -> bool {
    child.stat.name == parent.stat.name
        && child.seen.cgroup == parent.seen.cgroup
        && (child.seen.allowed_cpus == parent.seen.allowed_cpus || shares_much(child))
}

fn shares_much(process: &Process) -> bool {
    process.shareable_bytes() >= LEAST_SHARED_BYTES.max(process.seen.bytes / 4)
}

/// The device and inode of each large file or segment that the process maps. Reading `maps` walks no page table.
fn segments(root: &Root, pid: u32) -> Vec<(String, u64)> {
    let segment = |line: &str| {
        let words = Vec::from_iter(line.split_ascii_whitespace().take(5));
        let [range, _, _, device, inode] = words[..] else { return None };
        let (start, end) = range.split_once('-')?;
        let bytes = u64::from_str_radix(end, 16).ok()?.checked_sub(u64::from_str_radix(start, 16).ok()?)?;
        // The first System V segment has inode 0, and only anonymous memory has device 0.
        (bytes >= LEAST_SHARED_BYTES && device != "00:00").then_some((device.to_owned(), inode.parse().ok()?))
    };
    root.text(&format!("proc/{pid}/maps")).unwrap_or_default().lines().filter_map(segment).collect()
}
