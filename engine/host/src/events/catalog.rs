//! The events that this host offers. sysfs says which; no CPU model is looked up.

use super::attributes::{Attributes, BASIC_FIELDS, CACHE, CPU_CLOCK, HARDWARE, MINOR_FAULTS, SOFTWARE, flag};
use super::pmu::Pmu;
use super::registers;
use crate::root::Root;
use numalab_model::machine::LINE_BYTES;
use numalab_model::trace::Vendor;
use numalab_readers::IBS_ADDRESSES_SINCE;
use numalab_readers::perf::event::field;

const SAMPLES_PER_S: u64 = 1000;
/// perf's default: faster loads are cache hits.
const LOAD_THRESHOLD: &str = "ldlat=30";
/// Not a round number, so that it does not fall in step with the kernel's tick or a program's own timer.
pub const TICKS_PER_S: u32 = 997;
/// Enough of the stack for a few callers. One word is enough for the caller of `memset`, which has no frame.
const DEEP_STACK_BYTES: u32 = 1024;
const SHALLOW_STACK_BYTES: u32 = 8;
/// Faults come too fast for each to bring a deep copy of the stack. This is a prime, since loops fill arrays in turn.
pub const FAULTS_PER_DEEP_STACK: u64 = 31;
/// A UPI flit is a ninth of a cache line.
const FLIT_BYTES: f64 = LINE_BYTES / 9.0;

/// An event, on the CPUs that have it.
#[derive(Debug, Clone, PartialEq)]
pub struct Offer {
    pub event: Attributes,
    /// Only counted. It must lead a group with the event.
    pub leader: Option<Attributes>,
    pub cpus: Option<Vec<u32>>,
    pub purpose: Purpose,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// The kernel gives the sample's address, and it is recorded as it is.
    Plain,
    Timer,
    FirstTouches,
    CallersOfFaults,
}

impl Offer {
    fn everywhere(purpose: Purpose, event: Attributes) -> Self {
        Self { event, leader: None, cpus: None, purpose }
    }
}

/// `minor-faults` comes after the page is mapped, and so has its true physical address, which `page-faults` has not.
fn fault_event(stack_bytes: u32) -> Attributes {
    let event = Attributes {
        period: 1,
        fields: BASIC_FIELDS,
        ..Attributes::generic("minor-faults", SOFTWARE, MINOR_FAULTS)
    };
    event.with_state(registers::for_unwinding(), stack_bytes)
}

pub fn faults() -> Vec<Offer> {
    vec![Offer::everywhere(Purpose::Plain, fault_event(SHALLOW_STACK_BYTES))]
}

/// What is recorded beside accesses, to show who placed their pages.
pub fn first_touches() -> [Offer; 2] {
    // Asked for the period of a software event, the kernel samples every one.
    let deep = fault_event(DEEP_STACK_BYTES);
    let deep = Attributes { period: FAULTS_PER_DEEP_STACK, fields: deep.fields & !field::PERIOD, ..deep };
    [
        Offer::everywhere(Purpose::FirstTouches, fault_event(SHALLOW_STACK_BYTES)),
        Offer::everywhere(Purpose::CallersOfFaults, deep),
    ]
}

/// It counts each thread's own CPU time, and needs no hardware. Empty where the code cannot be decoded.
pub fn timer(ticks_per_s: u32) -> Vec<Offer> {
    let event = Attributes {
        period: 1_000_000_000 / u64::from(ticks_per_s),
        fields: BASIC_FIELDS,
        flags: flag::USER_ONLY,
        ..Attributes::generic("cpu-clock", SOFTWARE, CPU_CLOCK)
    };
    let event = event.with_state(registers::for_decoding(), DEEP_STACK_BYTES);
    Vec::from_iter(registers::architecture().map(|_| Offer::everywhere(Purpose::Timer, event)))
}

/// What `perf mem record` would open (`tools/perf/arch/x86/util/mem-events.c`).
pub fn accesses(root: &Root) -> Vec<Offer> {
    let mut offers = Vec::new();
    for pmu in Pmu::all(root) {
        let mut offer = |event: Option<Attributes>, flags: u64, leader| {
            let fields = BASIC_FIELDS | field::WEIGHT | field::DATA_SRC;
            let event = event.map(|event| Attributes {
                period: SAMPLES_PER_S,
                fields,
                flags: flags | flag::FREQUENCY,
                ..event
            });
            let event = event.map(|event| event.with_state(registers::for_unwinding(), DEEP_STACK_BYTES));
            offers.extend(event.map(|event| Offer {
                event,
                leader,
                cpus: pmu.cpus(),
                purpose: Purpose::Plain,
            }));
        };
        if pmu.name == "ibs_op" {
            // Without the filter in software, IBS refuses to leave the kernel out.
            match pmu.event("swfilt") {
                Some(filtered) => offer(Some(filtered), flag::USER_ONLY, None),
                None => offer(pmu.event(""), 0, None),
            }
        } else if pmu.file("events/mem-loads").is_some() {
            let precision = pmu.file("caps/max_precise").and_then(|most| most.parse().ok()).unwrap_or(1);
            // A guest lists the events of its host's CPU, though it cannot sample them.
            if precision == 0 {
                continue;
            }
            // The third level is not for loads on all CPUs, and adds nothing to their addresses.
            let flags = flag::USER_ONLY | (flag::PRECISE * u64::min(precision, 2));
            let leader =
                pmu.event("mem-loads-aux").map(|leader| Attributes { flags: flag::USER_ONLY, ..leader });
            offer(pmu.event(&format!("mem-loads,{LOAD_THRESHOLD}")), flags, leader);
            offer(pmu.event("mem-stores"), flags, None);
        }
    }
    offers
}

/// Whether these events may open and yet give no addresses, as IBS does before Linux 6.1 unless a vendor added them.
pub fn may_lack_addresses(root: &Root, offers: &[Offer]) -> bool {
    offers.iter().any(|offer| Vendor::of_event(&offer.event.name) == Some(Vendor::Amd))
        && root.kernel().is_none_or(|kernel| kernel < IBS_ADDRESSES_SINCE)
}

/// By perf's names. The last two are `PERF_COUNT_HW_CACHE_NODE`, read, as accesses and as misses.
pub fn core_counts() -> [(&'static str, Attributes); 5] {
    [
        ("cycles", HARDWARE, 0),
        ("instructions", HARDWARE, 1),
        ("cache-misses", HARDWARE, 3),
        ("node-loads", CACHE, 6),
        ("node-load-misses", CACHE, 6 | 1 << 16),
    ]
    .map(|(name, kind, config)| (name, Attributes::generic(name, kind, config)))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Direction {
    Read,
    Written,
    /// To other sockets.
    Sent,
}

/// A counter of one channel or link, to be opened on one CPU of each socket.
#[derive(Debug, Clone, PartialEq)]
pub struct Meter {
    pub event: Attributes,
    pub direction: Direction,
    pub bytes_per_count: f64,
    pub cpus: Vec<u32>,
}

pub fn meters(root: &Root) -> Vec<Meter> {
    let pmus = Pmu::all(root);
    let listed = |pmu: &Pmu, starts: [&str; 2]| {
        let directed = |name: String| {
            let at = starts.iter().position(|start| name.starts_with(start))?;
            Some((pmu.bytes_per_count(&name)?, name, [Direction::Read, Direction::Written][at]))
        };
        Vec::from_iter(
            pmu.events().into_iter().filter(|_| pmu.name.starts_with("uncore_imc")).filter_map(directed),
        )
    };
    // Free-running counters count the same bytes again, so they are for hosts that have no others.
    let by_channel = ["cas_count_read", "cas_count_write"];
    let has_channels = pmus.iter().any(|pmu| !listed(pmu, by_channel).is_empty());
    let mut meters = Vec::new();
    for pmu in &pmus {
        let wanted = match pmu.name.trim_end_matches(|c: char| c.is_ascii_digit()) {
            // These two list no events; the codes are those of `tools/perf/pmu-events`.
            "uncore_upi_" => vec![(FLIT_BYTES, "event=0x02,umask=0x0f".into(), Direction::Sent)],
            "amd_umc_" => vec![
                (LINE_BYTES, "event=0x0a,rdwrmask=1".into(), Direction::Read),
                (LINE_BYTES, "event=0x0a,rdwrmask=2".into(), Direction::Written),
            ],
            _ => listed(pmu, if has_channels { by_channel } else { ["data_read", "data_write"] }),
        };
        meters.extend(wanted.into_iter().filter_map(|(bytes_per_count, terms, direction)| {
            Some(Meter { event: pmu.event(&terms)?, direction, bytes_per_count, cpus: pmu.cpus()? })
        }));
    }
    meters
}
