//! Where a process's pages lie. The kernel walks its page tables to say, which stalls its `mmap` calls and faults.

use crate::rates::unix_time_s;
use crate::root::Root;
use crate::views::{ByNode, HeldMapping};
use numalab_readers::MapsLine;
use numalab_readers::snapshot::{Kinds, add};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The higher of two measurements on pages of 4 KiB.
const COST_S_PER_GIB: f64 = 0.02;
const MAPPINGS: usize = 8;

#[derive(Clone)]
pub struct Placement {
    /// Or why it is unknown.
    pub bytes_by_node: Result<ByNode<u64>, String>,
    pub kinds: Kinds,
    pub mappings: Arc<Vec<HeldMapping>>,
    pub read_s: f64,
    pub cost: Duration,
}

pub fn cost_s(resident_bytes: u64) -> f64 {
    COST_S_PER_GIB * resident_bytes as f64 / f64::from(1 << 30)
}

/// Gives up between mappings once `limit` has passed.
pub fn read(root: &Root, pid: u32, limit: Duration) -> Placement {
    let (began, mut by_name) = (Instant::now(), BTreeMap::<_, ByNode<u64>>::new());
    let mut kinds = Kinds::default();
    let walk = || {
        let mut total = ByNode::new();
        for line in BufReader::new(File::open(root.path(&format!("proc/{pid}/numa_maps")))?).split(b'\n') {
            if began.elapsed() > limit {
                return Err(io::ErrorKind::TimedOut.into());
            }
            let Some(line) = MapsLine::parse(&String::from_utf8_lossy(&line?)) else { continue };
            let name = if line.is_hugetlb { format!("hugetlb {}", line.name) } else { line.name.clone() };
            let held = by_name.entry((name, line.policy.clone())).or_default();
            add(held, &line.bytes());
            add(&mut total, &line.bytes());
            line.add_to(&mut kinds);
        }
        Ok(total)
    };
    let (walked, cost) = crate::kernel::costed(walk);
    let bytes_by_node = walked.map_err(|error: io::Error| match error.kind() {
        io::ErrorKind::PermissionDenied => {
            "Its numa_maps can be read only by its own user, or by root. Run numalab with `sudo`.".into()
        }
        io::ErrorKind::TimedOut => {
            format!("Reading its numa_maps took over {} ms, and was stopped.", limit.as_millis())
        }
        _ => format!("Its numa_maps cannot be read: {error}."),
    });
    let mappings = by_name.into_iter().filter(|_| bytes_by_node.is_ok());
    let held = |((name, policy), bytes_by_node)| HeldMapping { name, policy, bytes_by_node };
    let mut mappings = Vec::from_iter(mappings.map(held));
    mappings.sort_by_key(|mapping| std::cmp::Reverse(mapping.bytes_by_node.values().sum::<u64>()));
    mappings.truncate(MAPPINGS);
    Placement { bytes_by_node, kinds, mappings: mappings.into(), read_s: unix_time_s(), cost }
}

/// The policy of the process as a whole, from the first mapping. Only that mapping's pages are walked.
pub fn task_policy(root: &Root, pid: u32) -> Option<String> {
    let mut line = String::new();
    // The kernel fills whatever buffer it is given, so a small one keeps it from walking on.
    BufReader::with_capacity(64, File::open(root.path(&format!("proc/{pid}/numa_maps"))).ok()?)
        .read_line(&mut line)
        .ok()?;
    MapsLine::policy_in(&line)
}
