//! What the records add up to: which samples are kept, and what the user must be told about the rest.

use super::bytes::Bytes;
use super::event::{Class, Event, Events, Origin};
use super::features::Features;
use super::sample::{self, RawSample};
use super::stream::Record;
use super::text::PRINT_HINT;
use super::{process, source};
use crate::how_to_record::{PRINT_SPE, record_hint_for};
use crate::registry::Counts;
use nonmax::NonMaxU16;
use numalab_base::prose::excerpt;
use numalab_base::warning::Warning;
use numalab_base::{Problem, Result, limits};
use numalab_model::machine::topology::Topology;
use numalab_model::trace::collector::{Collector, ThreadKey};
use numalab_model::trace::finisher::Finisher;
use numalab_model::trace::history::{Change, History};
use numalab_model::trace::{Capture, Op, Sample, Trace, TraceKind, Vendor};

const LOST: u32 = 2;
const THROTTLE: u32 = 5;
const SAMPLE: u32 = 9;
const LOST_SAMPLES: u32 = 13;
/// In the `misc` of such a record: `--filter` dropped them on purpose.
const FILTERED_BY_BPF: u16 = 1 << 15;
const HEADER_ATTR: u32 = 64;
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
    history: History,
    latest_ns: u64,
    tally: Tally,
    /// Of the samples in `collector`.
    kept: Gaps,
}

#[derive(Default)]
struct Tally {
    accesses: u64,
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
            process::MMAP | process::MMAP2 | process::COMM | process::FORK => {
                let time_ns = self.events.time_of(record.body).unwrap_or(self.latest_ns.saturating_add(1));
                self.history.extend(process::change(record).map(|change| (time_ns, change)));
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

    fn add_sample(&mut self, body: &[u8]) -> Result<()> {
        self.counts.samples += 1;
        let decoded =
            self.events.of_sample(body).and_then(|event| Some((event, sample::decode(event, body)?)));
        let Some((event, raw)) = decoded else {
            self.tally.unreadable += 1;
            return Ok(());
        };
        self.keep(self.events.origin(event, raw.data_src), &raw)
    }

    pub fn add_lost(&mut self, samples: u64) {
        self.tally.lost_records = self.tally.lost_records.saturating_add(samples);
    }

    pub fn name_thread(&mut self, time_ns: u64, &RawSample { pid, tid, .. }: &RawSample, name: &str) {
        if !name.is_empty() {
            self.history.push((time_ns, Change::Name { pid, tid, name: name.into(), exec: false }));
        }
    }

    /// Of a sample that has been counted.
    #[inline]
    pub fn keep(&mut self, event: Origin, raw: &RawSample) -> Result<()> {
        self.latest_ns = raw.time_ns.unwrap_or(self.latest_ns.saturating_add(UNTIMED_STEP_NS));
        if raw.address == 0 || event.class == Class::Auxiliary {
            return Ok(());
        }
        self.counts.with_address += 1;
        let op = source::op(raw.data_src);
        match event.class {
            Class::OtherSoftware => return Ok(()),
            // A precise cycles event leaves stale addresses in its samples.
            Class::Hardware if op == Op::Unknown && !event.is_named_for_memory => return Ok(()),
            // IBS cannot be told to leave the kernel out, and no memory policy moves the kernel's pages.
            Class::Hardware if raw.address >= KERNEL_SPACE && self.features.vendor == Some(Vendor::Amd) => {
                self.tally.in_kernel += 1;
                return Ok(());
            }
            Class::Hardware => {
                if self.tally.accesses == 0 {
                    self.collector.clear();
                    self.kept = Gaps::default();
                }
                self.tally.accesses += 1;
            }
            _ if event.repeats_another => {
                self.tally.repeated_faults += 1;
                return Ok(());
            }
            _ => self.tally.faults += 1,
        }
        if event.class != Class::Hardware && self.tally.accesses > 0 {
            return Ok(());
        }
        let cpu = raw.cpu.filter(|&cpu| (cpu as usize) < limits::CPUS).map(|cpu| cpu as u16);
        self.kept.cpu += u64::from(cpu.is_none());
        self.kept.time += u64::from(raw.time_ns.is_none());
        self.kept.period += u64::from(raw.period.is_none());
        let sample = Sample {
            weight: raw.period.unwrap_or(1).max(1) as f32,
            cpu,
            home: self
                .features
                .home(raw.physical_address)
                .filter(|_| event.class != Class::AnyFault)
                .and_then(NonMaxU16::new),
            latency_cycles: raw.latency_cycles.try_into().unwrap_or(u16::MAX),
            page_shift: if event.class == Class::AnyFault { 0 } else { raw.page_bytes.max(1).ilog2() as u8 },
            op,
            source: source::source(raw.data_src, raw.latency_cycles, self.features.vendor),
            ..Sample::new(self.latest_ns, raw.address)
        };
        self.collector.push(raw.pid, ThreadKey::Id(raw.tid), sample)
    }

    /// The trace, or why there is none.
    pub fn finish(&mut self) -> Result<Finisher> {
        if self.collector.is_empty() {
            let record = record_hint_for(self.features.vendor, self.features.kernel);
            let hint = if self.medium == Medium::Text { format!("{PRINT_HINT}\n{record}") } else { record };
            return Err(Problem::new(self.why_unusable()).hint(hint));
        }
        let kind = if self.tally.accesses > 0 { TraceKind::Accesses } else { TraceKind::Faults };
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
                ..Capture::default()
            }
            .completed(),
            ..Trace::outline(kind)
        };
        Ok(self.collector.finish(outline, std::mem::take(&mut self.history)))
    }

    pub fn topology(&self) -> Option<Topology> {
        self.features.topology.clone()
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
        if self.has_aux_data {
            format!(
                "{this} holds a hardware trace (Intel PT or Arm SPE), which only perf can decode. For SPE, run `{PRINT_SPE}` and open that file."
            )
        } else if samples == 0 {
            format!("{this} holds no samples.")
        } else if with_address == 0 {
            format!("{this} has no data addresses, so it does not show which memory was used.")
        } else if self.medium == Medium::Text {
            format!("{this} does not mark its samples as loads, stores or page faults.")
        } else {
            format!("{this} does not sample loads, stores or page faults: its data addresses are strays.")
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
                    Some(format!("The file is damaged near byte {at}; what came before it was read."))
                }
                None => self.cut_off.then(|| "The file is cut off; its whole records were read.".into()),
            },
            self.features.damaged.then(|| "Part of the host's description is cut off or damaged.".into()),
            (unreadable > 0).then(|| format!("Samples left out as damaged: {unreadable}.")),
        ];
        let mut warnings = Vec::from_iter(damage.into_iter().flatten().map(Warning::damage));
        let mut warn = |applies: bool, text: String| warnings.extend(applies.then(|| Warning::note(text)));
        warn(lost > 0, format!("Samples lost while recording: {lost}. Use a larger -m or -c."));
        warn(throttles > 0, format!("Times the kernel throttled sampling: {throttles}. Rates read too low."));
        if used == 0 {
            return warnings;
        }
        warn(
            accesses > 0 && faults > 0,
            format!("The memory accesses are used. Page faults left out: {faults}."),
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
            format!("{time} of {used} samples have no time, and are put 1 µs apart. Record with -T."),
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
