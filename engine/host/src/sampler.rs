//! Address samples from the kernel, with as many fields as it allows, through one ring for each CPU.

use crate::events::attributes::{Attributes, flag};
use crate::events::catalog::{self, Offer, Purpose};
use crate::events::refusal::{Refusal, level};
use crate::events::rings::{self, Collector, Failure};
use crate::events::stream::{self, Described};
use crate::kernel::{self, Handle, Ring, Subject};
use crate::names::Search;
use crate::nodes::Nodes;
use crate::plain_fills::PlainFills;
use crate::refine::{Counts, Refiner};
use crate::root::Root;
use crate::views::SampleKind;
use numalab_readers::perf::event::field;
use std::io;
use std::time::{Duration, Instant};

/// For each event. Beyond that, the whole host is sampled in place of each thread.
const MOST_HANDLES: usize = 8000;
/// Long enough for about a hundred samples.
const TRIAL: Duration = Duration::from_millis(100);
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

/// What to sample.
#[derive(Debug, Clone, Copy)]
pub struct Wish {
    /// Without one, the best that the hardware and the privileges allow.
    pub kind: Option<SampleKind>,
    /// Of the timer, for each second of a thread's CPU time.
    pub ticks_per_s: u32,
}

impl Default for Wish {
    fn default() -> Self {
        Self { kind: None, ticks_per_s: catalog::TICKS_PER_S }
    }
}

pub struct Sampler {
    pub kind: SampleKind,
    /// Why the samples lack physical addresses, and the faults within system calls.
    pub no_physical: Option<Refusal>,
    /// Set when the whole host is sampled for the sake of one process.
    only_pid: Option<u32>,
    rings: Collector,
    handles: Vec<(Purpose, Handle)>,
    fills: PlainFills,
    /// Of the last two batches, the latest first: whether it had only plain fills.
    were_plain: [bool; 2],
    refiner: Refiner,
    unrefined: Vec<u8>,
}

impl Sampler {
    pub fn open(root: &Root, nodes: &Nodes, target: Target, wish: Wish) -> Result<Self, Refusal> {
        let open = |kind| Self::of_kind(root, nodes, target, kind, wish.ticks_per_s);
        match wish.kind {
            Some(kind) => open(kind),
            None => open(SampleKind::Accesses)
                .or_else(|_| open(SampleKind::Timer))
                .or_else(|_| open(SampleKind::Faults)),
        }
    }

    fn of_kind(
        root: &Root,
        nodes: &Nodes,
        target: Target,
        kind: SampleKind,
        ticks_per_s: u32,
    ) -> Result<Self, Refusal> {
        let (mut offers, what) = match kind {
            SampleKind::Faults => (catalog::faults(), "sampling of page faults"),
            SampleKind::Timer => {
                (catalog::timer(ticks_per_s), "sampling on a timer with x86-64's or AArch64's registers")
            }
            SampleKind::Accesses => (catalog::accesses(root), "sampling of loads and stores (PEBS or IBS)"),
        };
        if offers.is_empty() {
            return Err(Refusal::no_hardware(root, what));
        }
        offers.extend(catalog::first_touches().into_iter().filter(|_| kind != SampleKind::Faults));
        let attach = |target| Self::attach(root, nodes, target, (kind, what), &offers);
        if catalog::may_lack_addresses(root, &offers)
            && !attach(Target::Host).is_ok_and(Self::gives_addresses)
        {
            return Err(Refusal {
                reason: "AMD IBS gives data addresses from Linux 6.1 on. This kernel is older, and a test gave none. Some vendors have added them to older kernels: run as root so that the test can detect that."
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
        stream::records(&records)
            .any(|record| record.word(0) == Some(1) && record.address().is_some_and(|address| address != 0))
    }

    fn attach(
        root: &Root,
        nodes: &Nodes,
        target: Target,
        (kind, what): (SampleKind, &str),
        offers: &[Offer],
    ) -> Result<Self, Refusal> {
        kernel::allow_many_files();
        let needed = if target == Target::Host { level::WHOLE_HOST } else { level::OWN_PROCESSES };
        let refusal = |error: io::Error, needed| Refusal::of_opening(root, &error, what, needed);
        let cpus = &nodes.cpus();
        let rings = rings::open(cpus).map_err(|failure| match failure {
            Failure::Opening(error) => refusal(error, needed),
            Failure::Mapping(error) => Refusal::of_mapping(&error),
        })?;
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
        let ((opened, handles), only_pid) = match (attach(target), target) {
            (Ok(attached), _) => (attached, None),
            // Very many threads, or IBS before Linux 6.2.
            (Err(error), Target::Process(pid)) if error.raw_os_error() != Some(ESRCH) => {
                (attach(Target::Host).map_err(|_| refusal(error, needed))?, Some(pid))
            }
            (Err(error), _) => return Err(refusal(error, needed)),
        };
        let sparse = opened.iter().filter(|(offer, _)| offer.purpose == Purpose::CallersOfFaults);
        let refiner = Refiner::new(&opened, nodes.only());
        Ok(Self {
            kind,
            no_physical,
            only_pid,
            rings: Collector::new(rings),
            handles,
            fills: PlainFills::new(
                sparse.flat_map(|(_, ids)| ids).copied().collect(),
                kernel::page_bytes(),
                cpus.len(),
            ),
            were_plain: [false; 2],
            refiner,
            unrefined: Vec::new(),
        })
    }

    /// As a recording has them.
    pub(crate) fn events(&self) -> &[Described] {
        &self.refiner.events
    }

    pub fn counts(&self) -> &Counts {
        &self.refiner.counts
    }

    /// Knows the binaries that the sampled processes have run.
    pub fn search(&self) -> Search {
        Search { folders: Vec::new(), images: self.refiner.images() }
    }

    /// The records of a process that is already running.
    pub(crate) fn introduce(&mut self, root: &Root, pid: u32) -> Vec<u8> {
        let mut records = Vec::new();
        self.refiner.refine(&stream::introduction(root, pid), &mut records);
        records
    }

    /// As [`Self::drain`], but it stops sampling every fault while the program only fills memory in order. It says so,
    /// and must then be called again within milliseconds of the fill's end.
    pub(crate) fn drain_sparingly(&mut self, records: &mut Vec<u8>) -> bool {
        self.take();
        let (are_plain, earlier) = (self.fills.are_all_of(&self.unrefined), self.were_plain);
        // A thread that starts during a change may inherit the state before it, so each is made twice.
        if earlier.contains(&!are_plain) {
            let of_faults = self.handles.iter_mut().filter(|(purpose, _)| *purpose == Purpose::FirstTouches);
            of_faults.for_each(|(_, handle)| handle.turn(!are_plain));
        }
        self.were_plain = [are_plain, earlier[0]];
        records.clear();
        self.refiner.refine(&self.unrefined, records);
        are_plain
    }

    /// Replaces `records` with those that have come.
    pub fn drain(&mut self, records: &mut Vec<u8>) {
        self.take();
        records.clear();
        self.refiner.refine(&self.unrefined, records);
    }

    fn take(&mut self) {
        let unrefined = &mut self.unrefined;
        self.rings.take(unrefined);
        if let Some(pid) = self.only_pid {
            let own = stream::records(unrefined).filter(|record| record.pid().is_none_or(|own| own == pid));
            *unrefined = own.flat_map(|record| record.whole).copied().collect();
        }
    }
}

/// The offers as they were opened, each with the ids of its counters.
type Opened = Vec<(Offer, Vec<u64>)>;

struct Attachment<'a> {
    root: &'a Root,
    cpus: &'a [u32],
    rings: &'a [Ring],
    /// Beyond each offer's own.
    fields: u64,
    flags: u64,
}

impl Attachment<'_> {
    fn open(&self, offers: &[Offer], target: Target) -> io::Result<(Opened, Vec<(Purpose, Handle)>)> {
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
        for (at, offer @ Offer { event, leader, cpus, purpose }) in offers.iter().enumerate() {
            let tracks = if offers[..at].iter().any(|earlier| earlier.cpus == *cpus || cpus.is_none()) {
                0
            } else {
                flag::TRACKS_PROCESSES
            };
            // IBS refuses to leave the kernel out, so the fallback applies only to faults.
            let flags = event.flags
                | (if event.is_fault() { self.flags } else { 0 })
                | start
                | tracks
                | flag::SAMPLE_ID_ALL;
            // The physical address of a first touch would cost time in every fault, and is of no use.
            let fields =
                if *purpose == Purpose::Plain { self.fields } else { self.fields & !field::PHYS_ADDR };
            let (attributes, mut ids) =
                (Attributes { fields: event.fields | fields, flags, ..event.clone() }, Vec::new());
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
                handles.extend([handle].into_iter().chain(leader).map(|handle| (*purpose, handle)));
            }
            events.push((Offer { event: attributes, ..offer.clone() }, ids));
        }
        if handles.is_empty() { Err(io::Error::from_raw_os_error(ESRCH)) } else { Ok((events, handles)) }
    }
}
