//! Follows the recorded processes through their mappings, forks and exits.

use super::images::Images;
use super::space::{Content, Space};
use crate::events::stream::{self, Area, EXIT, FORK, Record};
use crate::root::Root;
use numalab_base::Ranges;
use numalab_decoder::Architecture;
use numalab_model::trace::export::perf_records::{COMM, MMAP2};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// In the `misc` of a record of a name.
const BY_EXEC: u16 = 1 << 13;
/// Decoded instructions, over all processes. That is about 40 MiB.
const MOST_REMEMBERED: usize = 100_000;
const GENERATED_CODE_LIFE: Duration = Duration::from_secs(5);

pub struct Spaces {
    architecture: Architecture,
    by_pid: BTreeMap<u32, Space>,
    pub images: Images,
    /// By process: the lines of `/proc/PID/maps`, read at most once for each batch of records.
    maps: BTreeMap<u32, Ranges<String>>,
    refreshed_at: Instant,
}

impl Spaces {
    pub fn new(architecture: Architecture) -> Self {
        let (by_pid, images, maps) = Default::default();
        Self { architecture, by_pid, images, maps, refreshed_at: Instant::now() }
    }

    pub fn of(&mut self, pid: u32) -> &mut Space {
        self.by_pid.entry(pid).or_insert_with(|| Space::new(pid, self.architecture))
    }

    /// Takes note of a record of the kernel's that is no sample, and appends it to `out`.
    pub fn follow(&mut self, record: Record, out: &mut Vec<u8>) {
        if let Some((pid, area)) = record.pid().zip(record.area()).filter(|_| record.kind == MMAP2) {
            self.of(pid).announced.insert(area.start..area.end, ());
        }
        self.append(record, out);
    }

    fn append(&mut self, record: Record, out: &mut Vec<u8>) {
        let start = out.len();
        out.extend(record.without_event_id());
        let (Some(pid), ids) = (record.pid(), [0, 1].map(|at| record.word(at).unwrap_or(0))) else { return };
        match record.kind {
            COMM if record.misc() & BY_EXEC != 0 => _ = self.by_pid.remove(&pid),
            EXIT if ids[1] as u32 == pid => _ = self.by_pid.remove(&pid),
            FORK if (ids[0] >> 32) as u32 != pid => {
                let child = self.of((ids[0] >> 32) as u32).forked(pid);
                self.by_pid.insert(pid, child);
            }
            MMAP2 => {
                let build_id = record.area().and_then(|area| self.map(pid, &area));
                build_id.into_iter().for_each(|id| stream::set_build_id(&mut out[start..], &id));
            }
            _ => {}
        }
    }

    /// Gives the build id, if it is a binary's code.
    fn map(&mut self, pid: u32, area: &Area) -> Option<String> {
        let image = area.is_code().then(|| self.images.open(pid, area.name, area.inode)).flatten();
        let is_device = area.name.starts_with("/dev/")
            && !["/dev/shm/", "/dev/zero", "/dev/hugepages/"].iter().any(|name| area.name.starts_with(name));
        let content = match image.clone() {
            Some(image) => Content::Binary { image, start: area.start.wrapping_sub(area.offset) },
            None if is_device || area.name.starts_with("/sys/") || area.name.starts_with("anon_inode:") => {
                Content::Device
            }
            None => Content::Plain,
        };
        self.of(pid).map(area.start..area.end, content);
        image?.build_id.clone()
    }

    /// Whether the process has memory at this address. The kernel does not report `mremap`, with which large arrays
    /// grow. So an address that is news is looked up, and its mapping is appended to `out`.
    pub fn is_mapped(&mut self, pid: u32, address: u64, time_ns: u64, out: &mut Vec<u8>) -> bool {
        self.of(pid).holds(address) || self.look_up(pid, address, time_ns, out)
    }

    /// Appends the mapping at this address, unless the kernel has reported all of it up to there. Says whether it did.
    /// An array that moves often lands on places that it has had before, so even a known address may be worth a look.
    pub fn look_up(&mut self, pid: u32, address: u64, time_ns: u64, out: &mut Vec<u8>) -> bool {
        let maps = self.maps.entry(pid).or_insert_with(|| {
            let text = Root::default().text(&format!("proc/{pid}/maps")).unwrap_or_default();
            let mut lines = Ranges::default();
            for line in text.lines() {
                stream::areas(line).for_each(|area| lines.insert(area.start..area.end, line.into()));
            }
            lines
        });
        let Some(line) = maps.get(address).map(|(_, line)| line.clone()) else { return false };
        let is_news = |area: &Area| !self.of(pid).announced.covers(area.start..address + 1);
        let Some(area) = stream::areas(&line).find(is_news) else { return false };
        stream::records(&area.record(pid, time_ns)).for_each(|record| self.append(record, out));
        true
    }

    pub fn end_batch(&mut self) {
        self.maps.clear();
        let is_full =
            self.by_pid.values().map(|space| space.decoder.remembered()).sum::<usize>() > MOST_REMEMBERED;
        let is_due = self.refreshed_at.elapsed() > GENERATED_CODE_LIFE;
        if is_due {
            self.refreshed_at = Instant::now();
        }
        self.by_pid
            .values_mut()
            .filter(|space| is_full || is_due && space.has_generated_code)
            .for_each(|space| space.decoder.forget());
    }
}
