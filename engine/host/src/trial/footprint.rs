//! Where a running command's memory lies, and which files that were there before it uses.

use crate::root::{Root, number_after, word_after};
use crate::tenants::numa_maps;
use numalab_advisor::trial::Footprint;
use numalab_readers::snapshot::add;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

const SHORTEST_PAUSE: Duration = Duration::from_millis(2);
const LONGEST_READING: Duration = Duration::from_secs(10);
/// A later look replaces an earlier one unless the program has shrunk below this share of its peak. So the result shows
/// what balancing made of the memory, and not a program that is ending.
const NEAR_PEAK: f64 = 0.97;
const LEAST_FILE_BYTES: u64 = 8 << 20;

/// A process and all its descendants.
pub fn family(pid: u32) -> Vec<u32> {
    let (root, mut family, mut done) = (Root::default(), vec![pid], 0);
    while let Some(&parent) = family.get(done) {
        for thread in root.numbered(&format!("proc/{parent}/task"), "") {
            let children = root.text(&format!("proc/{parent}/task/{thread}/children")).unwrap_or_default();
            family.extend(children.split_whitespace().filter_map(|child| child.parse::<u32>().ok()));
        }
        done += 1;
    }
    family
}

pub struct Watcher {
    began: (Instant, SystemTime),
    next: Instant,
    peak_bytes: u64,
    footprint: Option<Footprint>,
    /// The largest old file that was seen open, with its size.
    open_file: Option<(u64, String)>,
    read_bytes: u64,
}

impl Watcher {
    pub fn new() -> Self {
        let now = Instant::now();
        let (began, next) = ((now, SystemTime::now()), now + SHORTEST_PAUSE);
        Self { began, next, peak_bytes: 0, footprint: None, open_file: None, read_bytes: 0 }
    }

    pub fn due_in(&self) -> Duration {
        self.next.saturating_duration_since(Instant::now()).max(SHORTEST_PAUSE)
    }

    /// Looks often at first, for a short command, and never for more than half of the time.
    pub fn look_if_due(&mut self, pid: u32) {
        if Instant::now() < self.next {
            return;
        }
        let (footprint, cost) = crate::kernel::costed(|| self.look(pid));
        self.peak_bytes = self.peak_bytes.max(footprint.bytes());
        if footprint.bytes() > 0 && footprint.bytes() as f64 >= NEAR_PEAK * self.peak_bytes as f64 {
            self.footprint = Some(footprint);
        }
        self.next = Instant::now() + cost.max(self.began.0.elapsed() / 20);
    }

    pub fn finish(self) -> Option<Footprint> {
        let read = self.open_file.map(|(_, path)| (path, self.read_bytes));
        self.footprint.map(|footprint| Footprint { read, ..footprint })
    }

    /// The size of a file that this run has not written.
    fn old_file_bytes(&self, path: &Path) -> Option<u64> {
        let about = path.metadata().ok().filter(|about| path.is_absolute() && about.is_file())?;
        (about.modified().ok()? < self.began.1 && about.len() >= LEAST_FILE_BYTES).then_some(about.len())
    }

    fn look(&mut self, pid: u32) -> Footprint {
        let (root, mut footprint) = (Root::default(), Footprint::default());
        let (mut largest, mut read_bytes) = (0, 0);
        for pid in family(pid) {
            let file = |name: &str| root.text(&format!("proc/{pid}/{name}")).unwrap_or_default();
            read_bytes += number_after(&file("io"), "rchar:").unwrap_or(0);
            let descriptors =
                std::fs::read_dir(root.path(&format!("proc/{pid}/fd"))).into_iter().flatten().flatten();
            for path in descriptors.filter_map(|entry| entry.path().read_link().ok()) {
                let seen =
                    self.old_file_bytes(&path).map(|bytes| (bytes, path.to_string_lossy().into_owned()));
                self.open_file = self.open_file.take().max(seen);
            }
            // Read first, so that a process whose memory was seen cannot have ended before it.
            let status = file("status");
            let held = numa_maps::read(&root, pid, LONGEST_READING);
            let Ok(all) = held.bytes_by_node else { continue };
            add(&mut footprint.anonymous, &held.kinds.private);
            // Processes of one program mostly map the same files, which must not count once for each.
            for (&node, &bytes) in &held.kinds.shareable {
                let most = footprint.shared.entry(node).or_default();
                *most = bytes.max(*most);
            }
            let code = root.path(&format!("proc/{pid}/exe")).read_link().unwrap_or_default();
            let is_data = |path: &Path| path != code && !path.to_string_lossy().contains(".so");
            for mapping in held.mappings.iter().filter(|mapping| is_data(Path::new(&mapping.name))) {
                if self.old_file_bytes(Path::new(&mapping.name)).is_some() {
                    footprint.old_files.insert(mapping.name.clone(), mapping.bytes_by_node.clone());
                }
            }
            let bytes: u64 = all.values().sum();
            if bytes > largest {
                largest = bytes;
                footprint.kernel_policy = held.mappings.first().map(|mapping| mapping.policy.clone());
                footprint.allowed_cpus = word_after(&status, "Cpus_allowed_list:").map(String::from);
            }
        }
        self.read_bytes = self.read_bytes.max(read_bytes);
        footprint
    }
}
