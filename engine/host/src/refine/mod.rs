//! Turns the kernel's samples into those of a recording, while their process is still there to be asked.
//!
//! A tick of the timer gets its addresses, an access gets its page's node, and each gets its callers.

mod callers;
mod fills;
pub mod images;
mod output;
mod runs;
mod space;
mod spaces;

use crate::events::catalog::{Offer, Purpose};
use crate::events::registers;
use crate::events::stream::{self, Described, LOAD, STORE};
use crate::kernel;
use callers::{Rules, Stack};
use fills::{Fills, Step};
use images::Image;
use numalab_base::Random;
use numalab_decoder::{Access, Missing, Registers};
use numalab_model::trace::export::perf_records::SAMPLE;
use numalab_readers::perf::event::Event;
use numalab_readers::perf::sample::{self, RawSample};
use output::Refined;
use runs::Runs;
use rustc_hash::FxHashMap;
use spaces::Spaces;
use std::collections::BTreeMap;
use std::sync::Arc;

const WORD_BYTES: u8 = 8;

/// One of the events that were opened.
struct Source {
    purpose: Purpose,
    layout: Event,
    registers: u64,
    /// A fault comes before its page is placed for good, so only the others are worth asking about.
    has_home: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Counts {
    pub ticks: u64,
    pub ticks_with_address: u64,
    /// Why pages' nodes could not be asked for.
    pub homeless: Option<String>,
}

pub struct Refiner {
    pub events: Vec<Described>,
    pub counts: Counts,
    fills: Fills,
    sources: Vec<Source>,
    by_id: FxHashMap<u64, usize>,
    /// `None` on an architecture whose code cannot be followed.
    spaces: Option<Spaces>,
    rules: Rules,
    runs: Runs,
    random: Random,
    own_pid: u32,
    page_bytes: u64,
    only_node: Option<u32>,
    refined: Vec<Refined>,
}

impl Refiner {
    /// Each offer comes with the ids of its counters.
    pub fn new(opened: &[(Offer, Vec<u64>)], only_node: Option<u32>) -> Self {
        let source = |(Offer { event, purpose, .. }, _): &(Offer, _)| {
            let layout = Event::parse(&event.bytes())?;
            Some(Source {
                purpose: *purpose,
                layout,
                registers: event.registers,
                has_home: !event.is_fault(),
            })
        };
        Self {
            events: output::events(opened),
            counts: Counts::default(),
            fills: Fills::default(),
            sources: opened.iter().filter_map(source).collect(),
            by_id: opened
                .iter()
                .enumerate()
                .flat_map(|(at, (_, ids))| ids.iter().map(move |&id| (id, at)))
                .collect(),
            spaces: registers::architecture().map(Spaces::new),
            rules: Rules::default(),
            runs: Runs::default(),
            random: Random::new(0, "turns"),
            own_pid: std::process::id(),
            page_bytes: kernel::page_bytes(),
            only_node,
            refined: Vec::new(),
        }
    }

    pub fn images(&self) -> Vec<Arc<Image>> {
        self.spaces.iter().flat_map(|spaces| spaces.images.all()).cloned().collect()
    }

    /// Appends the recording's records for a batch of the kernel's.
    pub fn refine(&mut self, records: &[u8], out: &mut Vec<u8>) {
        // Each CPU's records are in order already, which this sort makes use of.
        let mut records = Vec::from_iter(stream::records(records).map(|record| (record.time_ns(), record)));
        records.sort_by_key(|(time_ns, _)| *time_ns);
        for (_, record) in records {
            match &mut self.spaces {
                _ if record.kind == SAMPLE => _ = self.add_sample(record, out),
                Some(spaces) => spaces.follow(record, out),
                None => out.extend(record.without_event_id()),
            }
        }
        self.runs.end_all(&mut self.refined);
        self.spaces.iter_mut().for_each(Spaces::end_batch);
        self.find_homes();
        let fields = self.events[0].attributes.fields;
        self.refined.drain(..).for_each(|refined| out.extend(refined.record(fields)));
    }

    fn add_sample(&mut self, record: stream::Record, out: &mut Vec<u8>) -> Option<()> {
        let event = *self.by_id.get(&record.word(0)?)?;
        let source = &self.sources[event];
        let (mut sample, lists) = sample::decode(&source.layout, record.body())?;
        let (purpose, registers) = (source.purpose, registers::of_sample(source.registers, &lists));
        let (pid, time_ns) = (sample.pid, sample.time_ns.unwrap_or(0));
        let (Some(spaces), Some(registers)) = (&mut self.spaces, registers) else {
            self.counts.ticks += u64::from(purpose == Purpose::Timer);
            self.refined.extend((purpose != Purpose::CallersOfFaults).then_some(Refined {
                event,
                sample,
                callers: Vec::new(),
            }));
            return Some(());
        };
        let stack = Stack { start: registers.stack_pointer(registers::architecture()?), bytes: lists.stack };
        // A fault within a system call is charged to the code that made the call.
        sample.ip = if source.has_home && !record.is_in_kernel() { sample.ip } else { registers.next };
        if matches!(purpose, Purpose::FirstTouches | Purpose::CallersOfFaults) {
            sample.page_bytes = sample.page_bytes.max(self.page_bytes);
            sample.address &= !(sample.page_bytes - 1);
            return self.add_fault(event, &sample, &registers, stack, out);
        }
        for address in [registers.next, sample.address].into_iter().filter(|&address| address != 0) {
            spaces.is_mapped(pid, address, time_ns, out);
        }
        let refined =
            Refined { event, sample, callers: spaces.of(pid).callers(&registers, stack, &mut self.rules) };
        match purpose {
            Purpose::Timer => self.add_tick(refined, &registers, stack, out),
            _ => self.refined.push(refined),
        }
        Some(())
    }

    /// `fault` has the address of its page, and that page's size.
    fn add_fault(
        &mut self,
        event: usize,
        fault: &RawSample,
        registers: &Registers,
        stack: Stack,
        out: &mut Vec<u8>,
    ) -> Option<()> {
        // Turning the event on again for a command turns it on for the recorder too.
        let (pid, spaces) = (fault.pid, self.spaces.as_mut().filter(|_| fault.pid != self.own_pid)?);
        let (place, top) = ((fault.tid, fault.ip, stack.start), stack.read(stack.start, WORD_BYTES));
        let is_sparse = self.sources[event].purpose == Purpose::CallersOfFaults;
        // As the event for every fault shows it.
        let short = Stack { bytes: &stack.bytes[..stack.bytes.len().min(WORD_BYTES.into())], ..stack };
        let step = self.fills.step(place, fault, is_sparse);
        if let Some(Step { touch, is_leap }) = step.filter(|step| !self.runs.extend(place, top, &step.touch))
        {
            let time_ns = touch.time_ns.unwrap_or(0);
            if is_leap {
                spaces.look_up(pid, touch.address, time_ns, out);
            }
            for address in [registers.next, touch.address] {
                spaces.is_mapped(pid, address, time_ns, out);
            }
            let callers = spaces.of(pid).callers(registers, short, &mut self.rules);
            let touch = Refined { event: event - usize::from(is_sparse), sample: touch, callers };
            self.runs.add(place, top, touch, &mut self.refined);
        }
        if is_sparse {
            let [near, all] =
                [short, stack].map(|stack| spaces.of(pid).callers(registers, stack, &mut self.rules));
            self.runs.note_callers(place, near.first().copied(), all);
        }
        Some(())
    }

    fn add_tick(&mut self, tick: Refined, registers: &Registers, stack: Stack, out: &mut Vec<u8>) {
        let (Some(spaces), RawSample { pid, time_ns, .. }) = (&mut self.spaces, tick.sample) else { return };
        let found = spaces.of(pid).accesses(registers, stack, self.random.below(u32::MAX as usize) as u64);
        let mut is_real = |access: &Access| spaces.is_mapped(pid, access.address, time_ns.unwrap_or(0), out);
        self.counts.ticks += 1;
        let (found, walks) = match found {
            Ok((found, walks)) if is_real(&found.main) => (found, walks),
            Err(Missing::NoAccess) => return self.refined.push(tick),
            // An operation without an address marks the tick as one that was lost.
            _ => {
                return self
                    .refined
                    .push(Refined { sample: RawSample { data_src: LOAD, ..tick.sample }, ..tick });
            }
        };
        self.counts.ticks_with_address += 1;
        // The pages ahead of a fill do not exist yet.
        let may_look_ahead = !self.fills.is_filling(&tick.sample);
        let refined = |event, Access { instruction, address, writes }| {
            let walk = walks.iter().find(|walk| walk.instruction == instruction);
            let sample = RawSample {
                // A tick has no latency, so that field holds the stride.
                latency_cycles: walk.and_then(|walk| walk.stride).unwrap_or(0) as u32,
                ip: instruction,
                address: walk.and_then(|walk| walk.soon).filter(|_| may_look_ahead).unwrap_or(address),
                data_src: if writes { STORE } else { LOAD },
                ..tick.sample
            };
            Refined { event, sample, callers: tick.callers.clone() }
        };
        self.refined.push(refined(tick.event, found.main));
        self.refined.extend(
            found.others.into_iter().filter(is_real).map(|other| refined(self.events.len() - 1, other)),
        );
    }

    fn find_homes(&mut self) {
        let mut by_pid: BTreeMap<u32, Vec<&mut RawSample>> = BTreeMap::new();
        for Refined { event, sample, .. } in &mut self.refined {
            let is_fault = self.events[*event].attributes.is_fault();
            if !is_fault && sample.address != 0 && sample.physical_address == 0 {
                by_pid.entry(sample.pid).or_default().push(sample);
            }
        }
        for (pid, samples) in by_pid {
            let addresses = Vec::from_iter(samples.iter().map(|sample| sample.address));
            match self.only_node.map_or_else(
                || kernel::page_nodes(pid, &addresses),
                |only| Ok(vec![Some(only); addresses.len()]),
            ) {
                Ok(nodes) => samples
                    .into_iter()
                    .zip(nodes)
                    .for_each(|(sample, node)| sample.node = node.and_then(|id| id.try_into().ok())),
                // Any other error means that the process has just ended.
                Err(error)
                    if matches!(
                        error.kind(),
                        std::io::ErrorKind::PermissionDenied | std::io::ErrorKind::Unsupported
                    ) =>
                {
                    self.counts.homeless = Some(error.to_string());
                }
                Err(_) => {}
            }
        }
    }
}
