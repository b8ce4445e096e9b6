//! What the records add up to: which samples are kept, and what the user must be told about the rest.

use super::bytes::Bytes;
use super::event::{Class, Event, Events, Origin};
use super::features::Features;
use super::own::{self, Notes};
use super::sample::{self, RawSample};
use super::spe::{self, Chunk, Spe};
use super::stream::Record;
use super::text::{ADDRESS_HINT, PRINT_HINT};
use super::{process, source};
use crate::how_to_record::record_hint_for;
use crate::registry::Counts;
use nonmax::NonMaxU16;
use numalab_base::prose::{self, excerpt};
use numalab_base::warning::Warning;
use numalab_base::{Problem, Result, limits};
use numalab_model::machine::topology::Topology;
use numalab_model::trace::collector::{Collector, ThreadKey};
use numalab_model::trace::finisher::Finisher;
use numalab_model::trace::history::{Change, History};
use numalab_model::trace::stacks::Stacks;
use numalab_model::trace::timer::{ASSUMED_CACHE_BYTES, Timer};
use numalab_model::trace::{Capture, Op, Sample, Source, Trace, TraceKind, Vendor};

const LOST: u32 = 2;
const THROTTLE: u32 = 5;
const SAMPLE: u32 = 9;
const LOST_SAMPLES: u32 = 13;
/// In the `misc` of such a record: `--filter` dropped them on purpose.
const FILTERED_BY_BPF: u16 = 1 << 15;
const HEADER_ATTR: u32 = 64;
const HEADER_BUILD_ID: u32 = 67;
const HEADER_FEATURE: u32 = 80;
/// The spacing of samples that have no time.
const UNTIMED_STEP_NS: u64 = 1000;
const KERNEL_SPACE: u64 = 1 << 63;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Medium {
    Binary,
    Text,
}

pub struct Recording {
    medium: Medium,
    pub events: Events,
    pub features: Features,
    pub collector: Collector,
    pub counts: Counts,
    pub cut_off: bool,
    pub damaged_at: Option<u64>,
    pub has_aux_data: bool,
    /// Its samples' times only keep their order.
    pub is_untimed: bool,
    pub spe: Spe,
    pub stacks: Stacks,
    notes: Notes,
    history: History,
    latest_ns: u64,
    tally: Tally,
    /// Of the samples in `collector`.
    kept: Gaps,
}

#[derive(Default)]
struct Tally {
    accesses: u64,
    /// Of the timer, with or without an address.
    ticks: u64,
    /// Some came from `numalab record`, where one may stand for many pages.
    has_first_touches: bool,
    faults: u64,
    repeated_faults: u64,
    in_kernel: u64,
    unreadable: u64,
    lost_records: u64,
    lost_samples: u64,
    throttles: u64,
}

#[derive(Default)]
struct Gaps {
    cpu: u64,
    time: u64,
    period: u64,
}

impl Recording {
    pub fn new(keep_one_in: u32, medium: Medium) -> Self {
        Self {
            medium,
            events: Events::default(),
            features: Features::default(),
            collector: Collector::new(keep_one_in),
            counts: Counts::default(),
            cut_off: false,
            damaged_at: None,
            has_aux_data: false,
            is_untimed: false,
            spe: Spe::default(),
            stacks: Stacks::default(),
            notes: Notes::default(),
            history: History::new(),
            latest_ns: 0,
            tally: Tally::default(),
            kept: Gaps::default(),
        }
    }

    pub fn add(&mut self, record: &Record) -> Result<()> {
        let mut body = Bytes(record.body);
        let add_word = |total: &mut u64, at| *total = total.saturating_add(body.u64_at(at).unwrap_or(0));
        match record.kind {
            SAMPLE => return self.add_sample(record.body),
            process::MMAP | process::MMAP2 | process::COMM | process::FORK => self.add_change(record),
            kind if spe::SWITCHES.contains(&kind)
                && self.spe.is_announced
                && record.misc & spe::SWITCH_OUT == 0 =>
            {
                self.events
                    .trailer_of(record.body)
                    .into_iter()
                    .for_each(|trailer| self.spe.note_switch(trailer));
            }
            spe::AUXTRACE_INFO => self.spe.announce(body),
            spe::TIME_CONVERSION => self.spe.set_clock(body),
            own::NOTE => self.notes.add(record.body),
            HEADER_BUILD_ID => {
                self.features.damaged |= self.features.add_build_id(record.misc, body).is_none()
            }
            LOST => add_word(&mut self.tally.lost_records, 8),
            LOST_SAMPLES if record.misc & FILTERED_BY_BPF == 0 => add_word(&mut self.tally.lost_samples, 0),
            THROTTLE => self.tally.throttles += 1,
            HEADER_ATTR => {
                let attr = body.u64_at(0).and_then(|first| body.take(first >> 32));
                if let Some(event) = attr.and_then(Event::parse) {
                    self.events.add(event, body);
                }
            }
            HEADER_FEATURE => {
                if let Some(feature) = body.u64() {
                    self.features.add(feature, body, &mut self.events);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn add_change(&mut self, record: &Record) {
        let time_ns = self.events.trailer_of(record.body).and_then(|trailer| trailer.time_ns);
        let change = process::change(record);
        if let Some(Change::Name { pid, tid, .. } | Change::Fork { pid, tid, .. }) = change {
            self.spe.note_thread(pid, tid);
        }
        self.history
            .extend(change.map(|change| (time_ns.unwrap_or(self.latest_ns.saturating_add(1)), change)));
    }

    fn add_sample(&mut self, body: &[u8]) -> Result<()> {
        self.counts.samples += 1;
        let decoded =
            self.events.of_sample(body).and_then(|event| Some((event, sample::decode(event, body)?)));
        let Some((event, (mut raw, lists))) = decoded else {
            self.tally.unreadable += 1;
            return Ok(());
        };
        // In the files of others, the raw data is something else.
        if self.notes.host.is_some() {
            raw.node = lists.own_node();
        }
        let stack = self
            .stacks
            .number(raw.pid, lists.stack_from(raw.ip).take(if raw.address == 0 { 0 } else { usize::MAX }));
        self.keep(self.events.origin(event, raw.data_src), &raw, stack)
    }

    /// Some bytes of Arm SPE's packets.
    pub fn add_packets(&mut self, chunk: &Chunk, bytes: &[u8]) -> Result<()> {
        let origin = Origin { class: Class::Hardware, is_named_for_memory: true, repeats_another: false };
        let event = self.events.list.iter().find(|event| event.class == Class::Hardware);
        // The hardware ignores the interval's low byte.
        let period = event
            .and_then(|event| event.fixed_period)
            .map(|period| period & !0xff)
            .filter(|&period| period > 0);
        for raw in self.spe.decode(chunk, bytes, &self.features.cpu_id) {
            self.counts.samples += 1;
            let Some(raw) = raw else { continue };
            let stack = self.stacks.number(raw.pid, [raw.ip].into_iter());
            self.keep(origin, &RawSample { period, ..raw }, stack)?;
        }
        Ok(())
    }

    pub fn add_lost(&mut self, samples: u64) {
        self.tally.lost_records = self.tally.lost_records.saturating_add(samples);
    }

    pub fn name_thread(&mut self, time_ns: u64, &RawSample { pid, tid, .. }: &RawSample, name: &str) {
        if !name.is_empty() {
            self.history.push((time_ns, Change::Name { pid, tid, name: name.into(), exec: false }));
        }
    }

    /// Tallies a sample, and says whether it is of use.
    #[inline]
    fn admits(&mut self, event: Origin, raw: &RawSample) -> bool {
        self.tally.ticks += u64::from(event.class == Class::Timer);
        if raw.address == 0 || event.class == Class::Auxiliary {
            return event.class == Class::Timer;
        }
        self.counts.with_address += 1;
        match event.class {
            Class::OtherSoftware => return false,
            // A precise cycles event leaves stale addresses in its samples.
            Class::Hardware if source::op(raw.data_src) == Op::Unknown && !event.is_named_for_memory => {
                return false;
            }
            // IBS cannot be told to leave the kernel out, and no memory policy moves the kernel's pages.
            Class::Hardware if raw.address >= KERNEL_SPACE && self.features.vendor == Some(Vendor::Amd) => {
                self.tally.in_kernel += 1;
                return false;
            }
            Class::Hardware | Class::Timer | Class::SameLoop => {
                if self.tally.accesses == 0 && self.tally.ticks == 0 && !self.tally.has_first_touches {
                    self.collector.mark_as_first_touches();
                    self.kept = Gaps::default();
                }
                self.tally.accesses += 1;
            }
            _ if event.repeats_another => {
                self.tally.repeated_faults += 1;
                return false;
            }
            class => {
                self.tally.has_first_touches |= class == Class::FirstTouch;
                self.tally.faults += 1;
            }
        }
        true
    }

    /// Of a sample that has been counted. `stack` is its number among [`Self::stacks`].
    #[inline]
    pub fn keep(&mut self, event: Origin, raw: &RawSample, stack: u32) -> Result<()> {
        self.latest_ns = raw.time_ns.unwrap_or(self.latest_ns.saturating_add(UNTIMED_STEP_NS));
        if !self.admits(event, raw) {
            return Ok(());
        }
        let period = raw.period.unwrap_or(1).max(1);
        let (op, told) = raw.told.unwrap_or_else(|| {
            (source::op(raw.data_src), source::source(raw.data_src, raw.latency_cycles, self.features.vendor))
        });
        let (source, weight) = match event.class {
            Class::Timer => (Source::BeyondCache, period),
            Class::SameLoop => (Source::Cache, period),
            Class::FirstTouch => (Source::FirstTouch, period.min(own::MOST_PAGES_PER_TOUCH)),
            Class::Hardware => (told, period),
            _ if self.tally.accesses > 0 => (Source::FirstTouch, 1),
            _ => (told, period),
        };
        let cpu = raw.cpu.filter(|&cpu| (cpu as usize) < limits::CPUS).map(|cpu| cpu as u16);
        if source != Source::FirstTouch {
            self.kept.cpu += u64::from(cpu.is_none());
            self.kept.time += u64::from(raw.time_ns.is_none());
            self.kept.period += u64::from(raw.period.is_none());
        }
        let physical = || self.features.home(raw.physical_address).filter(|_| event.class != Class::AnyFault);
        let sample = Sample {
            weight: weight as f32,
            cpu,
            home: raw.node.or_else(physical).and_then(NonMaxU16::new),
            latency_cycles: raw.latency_cycles.try_into().unwrap_or(u16::MAX),
            page_shift: if event.class == Class::AnyFault { 0 } else { raw.page_bytes.max(1).ilog2() as u8 },
            op,
            source,
            ..Sample::new(self.latest_ns, raw.address)
        };
        self.collector.push(raw.pid, ThreadKey::Id(raw.tid), sample)?;
        self.collector.set_chain(stack);
        Ok(())
    }

    /// The trace, or why there is none.
    pub fn finish(&mut self) -> Result<Finisher> {
        if self.tally.accesses == 0 && (self.tally.has_first_touches || self.tally.ticks > 0) {
            self.collector.keep_only_faults()?;
        }
        if self.collector.is_empty() {
            let record = record_hint_for(self.features.vendor, self.features.kernel);
            let hint = match self.medium {
                // SPE records the address of every load and store, so the file at hand has them.
                Medium::Text
                    if self.features.vendor == Some(Vendor::Arm) && self.counts.with_address == 0 =>
                {
                    ADDRESS_HINT.into()
                }
                Medium::Text => format!("{PRINT_HINT}\n{record}"),
                Medium::Binary => record,
            };
            return Err(Problem::new(self.why_unusable()).hint(hint));
        }
        let kind = if self.tally.accesses > 0 { TraceKind::Accesses } else { TraceKind::Faults };
        let host = self.notes.host.as_ref();
        let has_nodes = self.features.topology.as_ref().is_none_or(|topology| topology.nodes.len() > 1);
        let may_balance = has_nodes && host.is_none_or(|host| host.balances);
        let outline = Trace {
            from_sampler: true,
            timed: !self.is_untimed,
            topology: self.topology(),
            weighted: self.kept.period < self.used(),
            kernel: self.features.kernel,
            command_line: self.features.command_line.clone(),
            capture: Capture {
                events: self.features.event_names.clone(),
                // Text shows losses only if it was asked to.
                lost_samples: Some(self.lost()).filter(|&lost| lost > 0 || self.medium == Medium::Binary),
                threshold_cycles: self.events.list.iter().find_map(|event| event.threshold_cycles),
                vendor: self.features.vendor,
                timer: (self.tally.ticks > 0 && kind == TraceKind::Accesses).then(|| Timer {
                    queued: self.notes.queued,
                    cache_bytes: host.and_then(|host| host.cache_bytes).unwrap_or(ASSUMED_CACHE_BYTES),
                    ..Timer::default()
                }),
                ..Capture::default()
            }
            .completed(),
            ..Trace::outline(kind)
        };
        let finisher = self.collector.finish(outline, std::mem::take(&mut self.history));
        Ok(finisher.with_stacks(
            std::mem::take(&mut self.stacks),
            self.features.build_ids.clone(),
            may_balance,
        ))
    }

    /// Adds what the recorder resolved.
    pub fn with_names(&self, mut trace: Trace) -> Trace {
        self.notes.names().into_iter().for_each(|names| names.give_to(&mut trace.code));
        let has_generated_code = trace.code.binaries.iter().any(|binary| binary.generated_by().is_some());
        trace.code.host = self.features.host_name.clone().filter(|_| has_generated_code);
        trace
    }

    pub fn topology(&self) -> Option<Topology> {
        let Features { topology, cpu_name, sockets, .. } = &self.features;
        Some(topology.clone()?.with_cpu(cpu_name.as_deref(), *sockets))
    }

    fn used(&self) -> u64 {
        if self.tally.accesses > 0 { self.tally.accesses } else { self.tally.faults }
    }

    /// Newer perf sums up in LOST_SAMPLES what the LOST records have reported already.
    fn lost(&self) -> u64 {
        self.tally.lost_records.max(self.tally.lost_samples)
    }

    fn why_unusable(&self) -> String {
        let names: Vec<String> = self.features.event_names.iter().take(3).map(|name| excerpt(name)).collect();
        let of = if names.is_empty() { String::new() } else { format!(" of {}", names.join(", ")) };
        let this = if self.medium == Medium::Text {
            "This output of perf".into()
        } else {
            format!("This perf.data{of}")
        };
        let Counts { samples, with_address } = self.counts;
        if self.has_aux_data && !self.spe.is_announced {
            format!("{this} holds a hardware trace, such as Intel PT, which has no data addresses.")
        } else if self.tally.ticks > 0 {
            format!("{this} has no sample whose data address could be worked out.")
        } else if samples == 0 {
            format!("{this} holds no samples.")
        } else if with_address == 0 {
            format!("{this} has no data addresses, so it does not show which memory was used.")
        } else if self.medium == Medium::Text {
            format!("{this} does not mark its samples as loads, stores or page faults.")
        } else {
            format!(
                "{this} does not sample loads, stores or page faults, so its data addresses mean nothing."
            )
        }
    }

    pub fn warnings(&self) -> Vec<Warning> {
        let Tally { accesses, faults, repeated_faults, in_kernel, unreadable, throttles, .. } = self.tally;
        let (Gaps { cpu, time, period }, used) = (&self.kept, self.used());
        let lost = self.lost();
        let strays = self.counts.with_address - accesses - faults - repeated_faults - in_kernel;
        let and_print = |field| {
            if self.medium == Medium::Text {
                format!(", and print with `perf script -F +{field}`")
            } else {
                String::new()
            }
        };
        let damage = [
            match self.damaged_at {
                Some(at) => {
                    Some(format!("The file is damaged near byte {at}. The samples before that were read."))
                }
                None => self.cut_off.then(|| {
                    format!(
                        "The file is cut off. The first {} were read.",
                        prose::counted(self.counts.samples as f64, "sample")
                    )
                }),
            },
            self.features.damaged.then(|| "Part of the host's description is cut off or damaged.".into()),
            (self.spe.bad_bytes > 0)
                .then(|| format!("Bytes of Arm SPE left out as damaged: {}.", self.spe.bad_bytes)),
            (unreadable > 0).then(|| format!("Samples left out as damaged: {unreadable}.")),
        ];
        let mut warnings = Vec::from_iter(damage.into_iter().flatten().map(Warning::damage));
        let mut warn = |applies: bool, text: String| warnings.extend(applies.then(|| Warning::note(text)));
        let remedy = if self.notes.host.is_some() {
            ""
        } else {
            " Record with a larger buffer (perf's -m) or a longer period (-c)."
        };
        warn(lost > 0, format!("Samples lost while recording: {lost}.{remedy}"));
        warn(
            throttles > 0,
            format!("Times the kernel throttled sampling: {throttles}. So all rates are too low."),
        );
        if used == 0 {
            return warnings;
        }
        warn(
            accesses == 0 && self.tally.has_first_touches,
            "No access was sampled, so this shows only the page faults. Record a longer run.".into(),
        );
        warn(
            self.spe.threadless > 0,
            format!("Samples left out because their thread is unknown: {}.", self.spe.threadless),
        );
        warn(
            repeated_faults > 0,
            format!("Faults left out because two events report them: {repeated_faults}."),
        );
        warn(in_kernel > 0, format!("Samples of the kernel's own memory left out: {in_kernel}."));
        warn(strays > 0, format!("Samples left out as neither loads, stores nor faults: {strays}."));
        warn(
            *cpu > 0,
            format!(
                "{cpu} of {used} samples do not name their CPU. Record with --sample-cpu{}.",
                and_print("cpu")
            ),
        );
        warn(
            *time > 0,
            format!(
                "{time} of {used} samples have no time, and are assumed to be 1 µs apart. Record with -T."
            ),
        );
        warn(
            *period > 0,
            format!(
                "{period} of {used} samples have no period, and count once. Record with -P{}.",
                and_print("period")
            ),
        );
        warn(self.is_untimed, "The samples have no times. `perf script` prints them.".into());
        warn(self.features.topology.is_none(), "The file does not describe the machine's nodes.".into());
        warnings.extend(self.collector.warning());
        warnings
    }
}
