//! So many processes or virtual machines of one size, which share nothing.

use super::{Workload, database};
use crate::advice::MARGIN_SHARE;
use crate::plan::candidate::{Candidate, Case, Division, Program};
use crate::plan::form::{self, Form, field};
use crate::plan::host::{Domain, Host, Per};
use crate::plan::launch::{Launch, recipes, try_line};
use crate::plan::layout::{Crew, Layout};
use crate::plan::speed::Pace;
use numalab_base::{Result, prose};
use numalab_tuning::Launcher;

const MOST_INSTANCES: u32 = 10_000;

pub struct Instances {
    /// Of each.
    bytes: f64,
    cpus: Option<u32>,
    count: Option<u32>,
    are_vms: bool,
    program: String,
}

impl Instances {
    pub fn read(form: &Form) -> Result<Self> {
        let count = field("count", &form.count, |text| form::count(text, MOST_INSTANCES))?;
        let (bytes, cpus, program) = (form.bytes()?, form.threads()?, form.program()?);
        Ok(Self { bytes, cpus, count, are_vms: form.vms, program })
    }

    /// By default one for each socket, which no firmware mode changes.
    fn count(&self, host: &Host) -> u32 {
        self.count.unwrap_or(host.sockets().len() as u32)
    }

    /// Of each. By default they divide the host.
    fn cpus(&self, host: &Host) -> u32 {
        self.cpus.unwrap_or((host.machine.cpu_count() as u32 / self.count(host)).max(1))
    }

    fn counted(&self, count: u32) -> String {
        prose::counted(count.into(), if self.are_vms { "VM" } else { "instance" })
    }

    /// Each instance goes to the domain whose CPUs would be least crowded, among those that still have room.
    fn deal(&self, host: &Host, domains: &[Domain]) -> Vec<u32> {
        let mut counts = vec![0; domains.len()];
        let limits = Vec::from_iter(domains.iter().map(|domain| {
            let room = host.free_in(&domain.memory) * (1.0 - MARGIN_SHARE);
            (room, host.size_of(&domain.memory), host.cpus_in(&domain.nodes, Per::Cpu))
        }));
        for _ in 0..self.count(host) {
            let cost = |&at: &usize| {
                let ((room, size, cpus), next) = (limits[at], counts[at] + 1);
                let needed = f64::from(next) * self.bytes;
                (needed > size, needed > room, (u64::from(next) << 20) / u64::from(cpus))
            };
            (0..domains.len()).min_by_key(cost).into_iter().for_each(|at| counts[at] += 1);
        }
        counts
    }

    fn pinned(&self, host: &Host, division: Division) -> Candidate {
        let (counts, noun) = (self.deal(host, &division.domains), division.noun);
        let most = self.counted(counts.iter().copied().max().unwrap_or(0));
        let summary = format!(
            "Each instance keeps its threads and memory on one {noun}. The fullest {noun} has {most}."
        );
        let used = division.domains.iter().zip(counts).filter(|(_, count)| *count > 0);
        let groups = used.map(|(domain, count)| {
            let seats = host.seats(&domain.nodes, Some(count * self.cpus(host)), Per::Cpu);
            (domain, Crew::over(seats, f64::from(count) * self.bytes, &domain.memory), count)
        });
        division.candidate(&format!("Each pinned to a {noun}"), summary, groups)
    }

    /// One block of lines for each group of VMs. They change a VM's definition, and start nothing.
    fn define_vms(&self, host: &Host, candidate: &Candidate) -> Launch {
        let mut launch = Launch::default();
        for (change, count) in &candidate.starts {
            let Some(recipe) =
                recipes(host, change).into_iter().find(|own| own.launcher == Launcher::Libvirt)
            else {
                let note = "To pin a VM, numalab needs the host's CPU numbers. Run this command, and plan again with its output.";
                return Launch {
                    commands: vec!["numactl --hardware".into()],
                    notes: vec![note.into()],
                    ..launch
                };
            };
            let place = change.threads.as_ref().map_or("all nodes".into(), |nodes| host.named(nodes));
            launch.commands.push(format!("# For {} on {place}, one at a time:", self.counted(*count)));
            launch.commands.extend(recipe.commands());
            (launch.undo, launch.notes) = (recipe.undo, vec![recipe.note]);
        }
        launch.note(match candidate.starts.is_empty() {
            true => "Start the VMs as they are.",
            false => {
                "`numalab try` cannot start a VM. Time your own load inside one, before and after the change."
            }
        });
        launch
    }
}

impl Workload for Instances {
    fn described(&self, host: &Host) -> String {
        let cpus = prose::counted(self.cpus(host).into(), "CPU");
        format!("{} of {} and {cpus}", self.counted(self.count(host)), prose::bytes(self.bytes))
    }

    fn region(&self) -> &'static str {
        "memory"
    }

    fn most_bytes(&self) -> f64 {
        self.bytes * f64::from(self.count.unwrap_or(8))
    }

    fn candidates(&self, host: &Host) -> Vec<Candidate> {
        let count = self.count(host);
        let (bytes, threads) = (self.bytes * f64::from(count), Some(count * self.cpus(host)));
        let all = Program { host, bytes, threads, per: Per::Cpu, data: "their memory" };
        let mut candidates = all.by_policy(host.sockets());
        // libvirt has no weighted interleaving.
        candidates.retain(|candidate| !(self.are_vms && candidate.kind.uses_cxl()));
        candidates
            .iter_mut()
            .flat_map(|candidate| &mut candidate.starts)
            .for_each(|(_, started)| *started = count);
        let untuned = all.untuned(
            "The scheduler moves threads between nodes, and only part of their memory follows them.",
        );
        let anywhere = untuned.lucky.as_ref().unwrap_or(&untuned.layout);
        let [likely, lucky, unlucky] = [0.5, 1.0, 0.0].map(|share| anywhere.with_local_share(share));
        candidates.push(Candidate { layout: likely, lucky: Some(lucky), unlucky: Some(unlucky), ..untuned });
        candidates.extend(Division::all(host).map(|division| self.pinned(host, division)));
        candidates
    }

    fn pace(&self, _: &Host, _: &Layout, case: Case) -> Option<Pace> {
        let serving = database::serving(case);
        // Nothing is known of them, so the range reaches a program that does little but miss.
        Some(Pace { misses: serving.misses * case.pick(2.5, 1.0, 3.0), ..serving })
    }

    fn launch(&self, host: &Host, candidate: &Candidate) -> Launch {
        if self.are_vms {
            return self.define_vms(host, candidate);
        }
        let mut launch = Launch::of(host, candidate, self.count(host), |_| self.program.clone());
        launch.note("A file that the instances share has one copy in the page cache, which stays on its node. The `numalab try` command times one instance, so run it while the others are working.");
        launch.try_line = Some(try_line(host, candidate, "", &self.program));
        launch
    }

    fn notes(&self, host: &Host) -> Vec<String> {
        let mut notes = vec!["Speeds are for all instances together, with all their CPUs busy. The range covers programs from one that hardly waits for memory to one that mostly does.".to_owned()];
        let widest =
            host.sockets().iter().map(|socket| host.cpus_in(&socket.nodes, Per::Cpu)).max().unwrap_or(0);
        if self.are_vms && host.sockets().len() > 1 && self.cpus(host) > widest {
            notes.push("A VM with more CPUs than a socket has needs virtual NUMA nodes. The VM mapping lab writes the libvirt settings for those.".into());
        }
        notes
    }
}
