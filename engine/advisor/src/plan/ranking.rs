//! Judges every candidate, on the host as it is and in its other firmware mode, and puts the best first.

use super::candidate::{Candidate, Case, Kind};
use super::firmware::Mode;
use super::form::Form;
use super::host::Host;
use super::layout::{Fit, Settled};
use super::speed::{self, Reading};
use super::workloads::{self, Workload};
use crate::advice::model_error;
use itertools::Itertools;
use numalab_base::{Order, Ordered, Result};
use numalab_model::machine::origin::Origin;
use numalab_model::machine::spec::MachineSpec;

/// A change to the whole host must gain this much to count.
const WORTH_THE_TROUBLE: f64 = 1.03;

pub struct Ranking {
    pub workload: Box<dyn Workload>,
    pub host: Host,
    pub mode: Option<Mode>,
    pub asked_threads: Option<u32>,
    /// The best first.
    pub entries: Vec<Entry>,
    /// Weights for CXL that would have led, but by too little.
    pub passed_over: Vec<Entry>,
    /// What a speed is divided by in each case: the untuned speed, if the workload has no unit of its own.
    baselines: [f64; 3],
}

pub struct Entry {
    pub candidate: Candidate,
    pub is_other_mode: bool,
    pub fit: Fit,
    pub settled: Option<Settled>,
    pub reading: Option<Reading>,
}

impl Entry {
    fn new(workload: &dyn Workload, host: &Host, candidate: Candidate, is_other_mode: bool) -> Self {
        let (fit, settled) = candidate.layout.fit(host);
        let reading = reading(workload, host, &candidate, Case::Likely);
        Self { candidate, is_other_mode, fit, settled, reading }
    }

    pub fn id(&self) -> &'static str {
        if self.is_other_mode { "firmware" } else { self.candidate.kind.id() }
    }

    fn raw_speed(&self) -> f64 {
        self.reading.as_ref().map_or(0.0, |reading| reading.speed)
    }

    fn is_clearly_ahead_of(&self, other: &Self) -> bool {
        self.fit < other.fit
            || self.fit == other.fit && self.raw_speed() >= WORTH_THE_TROUBLE * other.raw_speed()
    }
}

fn reading(workload: &dyn Workload, host: &Host, candidate: &Candidate, case: Case) -> Option<Reading> {
    let layout = candidate.layout_in(case);
    let (settled, pace) = (layout.fit(host).1?, workload.pace(host, layout, case)?);
    let mut machine = host.machine.clone();
    if case == Case::Harsh {
        // No program holds the peak, and a typical figure knows nothing of empty channels or slow modules.
        let share = match host.bandwidth_origin() {
            Origin::Assumed => 0.45,
            Origin::LookedUp => 0.6,
            _ => 0.75,
        };
        machine.nodes.iter_mut().for_each(|node| node.bandwidth_gbps *= share);
        machine.links.iter_mut().for_each(|link| link.bandwidth_gbps *= share);
    }
    Some(speed::read(&machine, layout, &settled, &pace))
}

/// Three significant digits, rounded down so that no figure passes what the machine can carry.
fn rounded(speed: f64) -> f64 {
    let digits = 2.0 - libm::log10(speed.max(1e-12)).floor();
    let scale = libm::pow(10.0, digits.abs());
    let floor = |value: f64| (value + 1e-9).floor();
    if digits >= 0.0 { floor(speed * scale) / scale } else { floor(speed / scale) * scale }
}

/// The best of each kind, in order.
fn judged(workload: &dyn Workload, host: &Host, is_other_mode: bool) -> Vec<Entry> {
    let candidates = workload.candidates(host).into_iter();
    let mut entries = Vec::from_iter(candidates.map(|own| Entry::new(workload, host, own, is_other_mode)));
    entries.order_by(|a, b| a.fit.cmp(&b.fit).then(b.raw_speed().total_cmp(&a.raw_speed())));
    entries.into_iter().unique_by(|entry| entry.candidate.kind).collect()
}

/// The best option of the other mode if it is a clear gain. Otherwise its best that needs no special program.
fn best_of_mode(workload: &dyn Workload, mode: &Mode, present: &[Entry]) -> Option<Entry> {
    let mut entries = judged(workload, &mode.host, true).into_iter().filter(|entry| entry.reading.is_some());
    let mut best = entries.find(|entry| match entry.candidate.kind {
        Kind::Untuned | Kind::WithCxl | Kind::SocketWithCxl => false,
        Kind::Copies | Kind::SplitExperts => entry.is_clearly_ahead_of(&present[0]),
        _ => true,
    })?;
    // The other mode's latencies are assumed, so a slight lead over an option of this mode is a tie.
    let is_level = |other: &&Entry| {
        other.fit == best.fit && other.raw_speed() <= best.raw_speed() && !best.is_clearly_ahead_of(other)
    };
    if let Some(level) = present.iter().find(is_level) {
        best.reading.as_mut()?.speed = level.raw_speed();
    }
    Some(best)
}

impl Ranking {
    pub fn new(machine: MachineSpec, form: &Form) -> Result<Self> {
        let workload = workloads::read(form)?;
        let host = Host::new(machine, workload.most_bytes(), form.empty_host)?;
        let (mut entries, mode) = (judged(workload.as_ref(), &host, false), Mode::other(&host));
        entries.extend(mode.as_ref().and_then(|mode| best_of_mode(workload.as_ref(), mode, &entries)));
        let untuned = entries.iter().find(|entry| entry.candidate.kind == Kind::Untuned);
        let baselines = [Case::Likely, Case::Mild, Case::Harsh].map(|case| {
            let own = untuned.filter(|_| workload.unit().is_none());
            own.and_then(|own| reading(workload.as_ref(), &host, &own.candidate, case))
                .map_or(1.0, |own| own.speed)
        });
        let speed = |entry: &Entry| rounded(entry.raw_speed() / baselines[0]);
        entries.order_by(|a, b| {
            let trouble = |entry: &Entry| (entry.is_other_mode, entry.candidate.kind);
            a.fit.cmp(&b.fit).then(speed(b).total_cmp(&speed(a))).then(trouble(a).cmp(&trouble(b)))
        });
        let uses_cxl = |entry: &Entry| entry.candidate.kind.uses_cxl();
        let mut passed_over = Vec::new();
        while entries
            .iter()
            .find(|entry| !uses_cxl(entry))
            .is_some_and(|plain| uses_cxl(&entries[0]) && !entries[0].is_clearly_ahead_of(plain))
        {
            passed_over.push(entries.remove(0));
        }
        Ok(Self { workload, host, mode, asked_threads: form.threads()?, entries, passed_over, baselines })
    }

    /// The best, and the next that is not just as fast in another firmware mode.
    pub fn two_best(&self) -> Vec<&Entry> {
        let is_echo = |entry: &Entry| entry.is_other_mode && entry.raw_speed() == self.entries[0].raw_speed();
        let timed = self.entries.iter().enumerate().filter(|(_, entry)| entry.reading.is_some());
        let best = timed.ordered_by_key(|&(at, entry)| at > 0 && is_echo(entry));
        best.take(2).map(|(_, entry)| entry).collect()
    }

    pub fn mode_of(&self, entry: &Entry) -> Option<&Mode> {
        self.mode.as_ref().filter(|_| entry.is_other_mode)
    }

    pub fn host_of(&self, entry: &Entry) -> &Host {
        self.mode_of(entry).map_or(&self.host, |mode| &mode.host)
    }

    pub fn name_of(&self, entry: &Entry) -> String {
        let name = &entry.candidate.name;
        self.mode_of(entry)
            .map_or(name.clone(), |mode| format!("{}: {}", mode.name, name[..1].to_lowercase() + &name[1..]))
    }

    pub fn speed_of(&self, entry: &Entry) -> Option<f64> {
        entry.reading.as_ref().map(|reading| rounded(reading.speed / self.baselines[0]))
    }

    /// The least and the most of the three cases. A ratio is widened by the model's error on real servers too.
    pub fn range_of(&self, entry: &Entry) -> Option<[f64; 2]> {
        let likely = entry.reading.as_ref()?.speed / self.baselines[0];
        let speed =
            |case| Some(reading(self.workload.as_ref(), self.host_of(entry), &entry.candidate, case)?.speed);
        let cases = [Case::Mild, Case::Harsh].into_iter().zip(&self.baselines[1..]);
        let ends = cases.filter_map(|(case, baseline)| Some(speed(case)? / baseline));
        let error = if self.workload.unit().is_none() { model_error::OF_DISTANCE } else { 0.0 };
        let all =
            Vec::from_iter(ends.chain([1.0 - error, 1.0 + error].map(|power| libm::pow(likely, power))));
        Some([f64::min, f64::max].map(|end| rounded(all.iter().copied().fold(likely, end))))
    }
}
