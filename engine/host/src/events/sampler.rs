//! Address samples from the kernel, with as many fields as it allows, through one ring for each CPU.

use super::attributes::{Attributes, SOFTWARE, flag};
use super::catalog::{self, Offer};
use super::refusal::{Refusal, level};
use super::stream::{self, Described};
use crate::kernel::{self, Handle, Ring, Subject};
use crate::root::Root;
use crate::views::SampleKind;
use numalab_readers::perf::event::field;
use std::io;
use std::time::{Duration, Instant};

/// What `kernel.perf_event_mlock_kb` allows a CPU by default, and what will do if less is left.
const RING_BYTES: [usize; 2] = [512 << 10, 32 << 10];
/// One record has to list an event's ids.
const MOST_HANDLES: usize = 8000;
/// Long enough for about a hundred samples.
const TRIAL: Duration = Duration::from_millis(100);
const DUMMY: u64 = 9;
const ESRCH: i32 = 3;
const EMFILE: i32 = 24;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Target {
    /// With the threads and children that it starts later.
    Process(u32),
    /// The program that this thread starts next.
    NextCommand,
    Host,
}

pub struct Sampler {
    pub kind: SampleKind,
    pub(crate) events: Vec<Described>,
    /// Why the samples lack physical addresses.
    pub no_physical: Option<Refusal>,
    /// Set when the whole host is sampled for the sake of one process.
    only_pid: Option<u32>,
    rings: Vec<Ring>,
    _handles: Vec<Handle>,
}

impl Sampler {
    /// Accesses where the hardware and the privileges allow, and else faults.
    pub fn best(root: &Root, cpus: &[u32], target: Target) -> Result<Self, Refusal> {
        Self::open(root, cpus, target, SampleKind::Accesses)
            .or_else(|_| Self::open(root, cpus, target, SampleKind::Faults))
    }

    pub fn open(root: &Root, cpus: &[u32], target: Target, kind: SampleKind) -> Result<Self, Refusal> {
        let (offers, what) = match kind {
            SampleKind::Faults => (catalog::faults(), "sampling of page faults"),
            SampleKind::Accesses => (catalog::accesses(root), "sampling of loads and stores (PEBS or IBS)"),
        };
        if offers.is_empty() {
            return Err(Refusal::no_hardware(root, what));
        }
        let attach = |target| Self::attach(root, cpus, target, (kind, what), &offers);
        if catalog::may_lack_addresses(root, &offers)
            && !attach(Target::Host).is_ok_and(Self::gives_addresses)
        {
            return Err(Refusal {
                reason: "IBS gives data addresses from Linux 6.1 on. This kernel is older, and a trial gave none. \
                         The trial needs root, and finds kernels whose vendor has added them."
                    .into(),
                fix: None,
            });
        }
        attach(target)
    }

    /// Reads and writes memory for a moment, and looks for an address among the samples.
    fn gives_addresses(mut self) -> bool {
        let (began, mut memory, mut records) = (Instant::now(), vec![0u64; 1 << 12], Vec::new());
        while began.elapsed() < TRIAL {
            std::hint::black_box(&mut memory).rotate_left(1);
        }
        self.drain(&mut records);
        stream::records(&records).any(|record| record.address().is_some_and(|address| address != 0))
    }

    fn attach(
        root: &Root,
        cpus: &[u32],
        target: Target,
        (kind, what): (SampleKind, &str),
        offers: &[Offer],
    ) -> Result<Self, Refusal> {
        kernel::allow_many_files();
        let needed = if target == Target::Host { level::WHOLE_HOST } else { level::OWN_PROCESSES };
        let refusal = |error: io::Error, needed| Refusal::of_opening(root, &error, what, needed);
        let mut rings = Vec::new();
        for &cpu in cpus {
            // An event of our own owns the ring, so that it outlives any thread that writes to it.
            let owner =
                Attributes { flags: flag::USER_ONLY, ..Attributes::generic("dummy", SOFTWARE, DUMMY) }
                    .bytes();
            let ring = |bytes| {
                Handle::open(&owner, Subject::Own, cpu, None)
                    .map_err(|error| refusal(error, needed))?
                    .into_ring(bytes)
                    .map_err(|error| Refusal::of_mapping(&error))
            };
            rings.push(ring(RING_BYTES[0]).or_else(|_| ring(RING_BYTES[1]))?);
        }
        let mut no_physical = None;
        let mut attach = |target| {
            let with =
                |fields, flags| Attachment { root, cpus, rings: &rings, fields, flags }.open(offers, target);
            // Linux has had the page size since 5.11.
            let sized =
                |fields, flags| with(fields | field::DATA_PAGE_SIZE, flags).or_else(|_| with(fields, flags));
            no_physical = None;
            // The level that allows physical addresses also shows pages that a system call touches first.
            sized(field::PHYS_ADDR, 0).or_else(|error| {
                no_physical = Some(refusal(error, level::PHYSICAL_ADDRESSES));
                sized(0, flag::USER_ONLY)
            })
        };
        let ((events, _handles), only_pid) = match (attach(target), target) {
            (Ok(attached), _) => (attached, None),
            // Very many threads, or IBS before Linux 6.2.
            (Err(error), Target::Process(pid)) if error.raw_os_error() != Some(ESRCH) => {
                (attach(Target::Host).map_err(|_| refusal(error, needed))?, Some(pid))
            }
            (Err(error), _) => return Err(refusal(error, needed)),
        };
        Ok(Self { kind, events, no_physical, only_pid, rings, _handles })
    }

    pub fn wait(&self, timeout: Duration) {
        kernel::wait(&self.rings, timeout);
    }

    /// Replaces `records` with those that have come.
    pub fn drain(&mut self, records: &mut Vec<u8>) {
        records.clear();
        self.rings.iter_mut().for_each(|ring| ring.drain(records, RING_BYTES[0]));
        if let Some(pid) = self.only_pid {
            let own = stream::records(records).filter(|record| record.pid().is_none_or(|own| own == pid));
            *records = own.flat_map(|record| record.whole).copied().collect();
        }
    }
}

struct Attachment<'a> {
    root: &'a Root,
    cpus: &'a [u32],
    rings: &'a [Ring],
    /// Beyond each offer's own.
    fields: u64,
    flags: u64,
}

impl Attachment<'_> {
    fn open(&self, offers: &[Offer], target: Target) -> io::Result<(Vec<Described>, Vec<Handle>)> {
        let (subjects, start) = match target {
            Target::Process(pid) => {
                let tids = self.root.numbered(&format!("proc/{pid}/task"), "");
                (tids.into_iter().map(Subject::Thread).collect(), flag::INHERIT)
            }
            // The child inherits the events, and only its `exec` turns them on.
            Target::NextCommand => {
                (vec![Subject::Own], flag::INHERIT | flag::DISABLED | flag::ENABLE_ON_EXEC)
            }
            Target::Host => (vec![Subject::Everyone], 0),
        };
        if subjects.len() * self.cpus.len() > MOST_HANDLES {
            return Err(io::Error::from_raw_os_error(EMFILE));
        }
        let (mut events, mut handles) = (Vec::new(), Vec::new());
        for (at, Offer { event, leader, cpus }) in offers.iter().enumerate() {
            let tracks = if offers[..at].iter().any(|earlier| earlier.cpus == *cpus) {
                0
            } else {
                flag::TRACKS_PROCESSES
            };
            let flags = event.flags | self.flags | start | tracks | flag::SAMPLE_ID_ALL;
            let (attributes, mut ids) =
                (Attributes { fields: event.fields | self.fields, flags, ..event.clone() }, Vec::new());
            let leader =
                leader.clone().map(|leader| Attributes { flags: leader.flags | start, ..leader }.bytes());
            let places = self
                .cpus
                .iter()
                .zip(self.rings)
                .filter(|(cpu, _)| cpus.as_ref().is_none_or(|cpus| cpus.contains(cpu)));
            for ((&cpu, ring), &subject) in
                places.flat_map(|place| subjects.iter().map(move |subject| (place, subject)))
            {
                let opened = leader
                    .map(|leader| Handle::open(&leader, subject, cpu, None))
                    .transpose()
                    .and_then(|mut leader| {
                        Ok((Handle::open(&attributes.bytes(), subject, cpu, leader.as_mut())?, leader))
                    });
                let (handle, leader) = match opened {
                    Err(error) if error.raw_os_error() == Some(ESRCH) => continue,
                    opened => opened?,
                };
                handle.write_to(ring)?;
                ids.push(handle.id());
                handles.extend([handle].into_iter().chain(leader));
            }
            events.push(Described { attributes, ids });
        }
        if handles.is_empty() { Err(io::Error::from_raw_os_error(ESRCH)) } else { Ok((events, handles)) }
    }
}
