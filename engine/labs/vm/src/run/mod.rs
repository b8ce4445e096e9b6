//! One variant as a state machine. In each epoch VMs come, go and are mapped, and then they run.

mod mapping;

use crate::account::Account;
use crate::frame::{Counts, Frame};
use crate::host::Host;
use crate::layout::{Layout, Seat};
use crate::mappers::Mapper;
use crate::migration::{self, Residence};
use crate::performance::{self, Conditions, Epoch, Group, Load};
use crate::plan::{Period, Plan};
use crate::spec::Scores;
use crate::steady::Steady;
use crate::views::Decision;
use itertools::Itertools;
use numalab_base::Random;
use numalab_lab::Simulation;
use numalab_model::traffic::network::Network;
use numalab_model::traffic::tally::Tally;
use std::rc::Rc;

#[derive(Clone)]
pub struct Run {
    pub plan: Rc<Plan>,
    epoch: u64,
    period: usize,
    pub mapper: Box<dyn Mapper>,
    pub benefit: Scores,
    pub layout: Layout,
    pub residence: Residence,
    copy_gbps: f64,
    network: Network,
    /// The mapper's.
    random: Random,
    /// These two by VM. A solo run is known from the VM's arrival on.
    pub vms: Vec<Vm>,
    pub solos: Vec<Option<Steady>>,
    /// Of the latest epoch.
    pub groups: Vec<Group>,
    pub counts: Counts,
    /// The most that each count has been.
    pub peaks: Counts,
    pub traffic: Tally,
    /// The first ones, and how many followed.
    pub decisions: Vec<Rc<Decision>>,
    pub decisions_left_out: usize,
}

#[derive(Clone)]
pub struct Vm {
    pub total: Account,
    pub latest: Account,
    pub refusal: Option<String>,
    pub remaps: u32,
    /// Its own, so that no mapper changes what it asks of the machine.
    jitter: Random,
}

impl Run {
    pub(crate) fn with_seed(seed: u64, plan: Rc<Plan>) -> Self {
        let (first, requests) = (&plan.periods[0], &plan.work.requests);
        let vms = requests.iter().map(|request| Vm {
            total: Account::default(),
            latest: Account::default(),
            refusal: None,
            remaps: 0,
            jitter: Random::new(seed, &format!("vm {}", request.name)),
        });
        Self {
            epoch: 0,
            period: 0,
            mapper: (first.mapper.start)(),
            benefit: first.benefit.scores(),
            layout: Layout::empty(&first.host, requests.len()),
            residence: Residence { mib: vec![Vec::new(); requests.len()] },
            copy_gbps: 0.0,
            network: Network::new(&first.host.machine),
            random: Random::new(seed, "mapper"),
            vms: vms.collect(),
            solos: vec![None; requests.len()],
            groups: Vec::new(),
            counts: Counts::default(),
            peaks: Counts::default(),
            traffic: Tally::new(&first.host.machine),
            decisions: Vec::new(),
            decisions_left_out: 0,
            plan,
        }
    }

    pub fn period(&self) -> &Period {
        &self.plan.periods[self.period]
    }

    /// Means over different VMs, on a machine that is fuller for one, do not compare.
    pub(crate) fn admits_the_same_as(&self, other: &Self) -> bool {
        let refused = |run: &Self| run.vms.iter().positions(|vm| vm.refusal.is_some()).collect_vec();
        refused(self) == refused(other)
    }

    /// The nodes on which classes meet that the class matrix keeps apart.
    pub fn clashes(&self) -> Vec<usize> {
        let class = |group: &Group| self.plan.work.requests[group.vm].class;
        let clash = |sharers: &&[Group]| {
            sharers
                .iter()
                .tuple_combinations()
                .any(|(a, b)| !self.period().classes.allows(class(a), class(b)))
        };
        self.groups.chunk_by(|a, b| a.node == b.node).filter(clash).map(|sharers| sharers[0].node).collect()
    }

    /// Runs the VMs where they now sit. `before` tells which vCPUs have come to another cache.
    fn solve(&mut self, host: &Host, before: &Layout, span_ns: f64) -> Epoch {
        let work = &self.plan.work;
        let copied_mib = self.residence.copy(host, &self.layout, &mut self.network, self.copy_gbps, span_ns);
        self.counts.copied_mib += copied_mib.iter().sum::<f64>();
        let cold = self.layout.seated().map(|(vm, seat)| {
            let was_on = |vcpu: usize| before.seat(vm).map(|old| host.node_of[old.cores[vcpu]]);
            seat.cores
                .iter()
                .enumerate()
                .map(|(vcpu, &core)| was_on(vcpu) != Some(host.node_of[core]))
                .collect()
        });
        let cold: Vec<Vec<bool>> = cold.collect();
        let loads = self.layout.seated().zip(&cold).map(|((vm, seat), cold)| {
            let (application, state) = (&work.guests[vm].application, &mut self.vms[vm]);
            let ipc = state.latest.performance().map_or(1.0 / application.base_cpi, |latest| latest.ipc);
            Load {
                vm,
                application,
                resident_mib: &self.residence.mib[vm],
                intensity: 1.0 + work.jitter * (2.0 * state.jitter.unit() - 1.0),
                cold,
                stalled: migration::stall(host, copied_mib[vm], seat.cores.len(), span_ns),
                guess: ipc * host.machine.spec.clock_ghz,
            }
        });
        let conditions = Conditions { host, layout: &self.layout, numa_aware: work.numa_aware, span_ns };
        let epoch = performance::solve(&conditions, &loads.collect::<Vec<_>>(), &mut self.network);
        self.network.elapse(&host.machine, &epoch.solution, span_ns);
        epoch
    }

    fn book(&mut self, host: &Host, Epoch { groups, clients, solution }: Epoch, span_ns: f64) -> Tally {
        self.vms.iter_mut().for_each(|vm| vm.latest = Account::default());
        for (group, client) in groups.iter().zip(&clients) {
            let (guest, Some(solo)) = (&self.plan.work.guests[group.vm], &self.solos[group.vm]) else {
                continue;
            };
            let account = Account::of_group(
                host,
                (group, client),
                &guest.application,
                solo,
                guest.request.vcpus,
                span_ns,
            );
            self.vms[group.vm].latest.add(&account, 1.0);
            self.vms[group.vm].total.add(&account, 1.0);
        }
        self.groups = groups;
        let (machine, span_s) = (&host.machine, span_ns / 1e9);
        let requests: Vec<f64> = solution.rates.iter().map(|rate| rate * span_ns).collect();
        let mut traffic = Tally { time_s: span_s, ..Tally::new(machine) };
        let passed =
            traffic.count(machine, &solution.routing, &requests, &mut vec![0.0; machine.nodes.len().pow(2)]);
        traffic.add_waits(&solution, &requests, &passed);
        traffic.add_load(machine, &solution, &requests, span_s);
        self.traffic.merge(&traffic);
        traffic
    }

    fn count(&mut self, host: &Host) {
        let is_sliced = |(vm, seat): &(usize, &Seat)| {
            self.solos[*vm].is_some_and(|solo| seat.servers(host).len() > solo.servers)
        };
        self.counts.running = self.layout.seated().count() as f64;
        self.counts.sliced = self.layout.seated().filter(is_sliced).count() as f64;
        self.counts.overbooked_cores = self.layout.overbooked_cores() as f64;
        self.counts.clashes = self.clashes().len() as f64;
        let (now, most) = (self.counts, self.peaks);
        self.peaks = Counts {
            running: now.running.max(most.running),
            overbooked_cores: now.overbooked_cores.max(most.overbooked_cores),
            clashes: now.clashes.max(most.clashes),
            sliced: now.sliced.max(most.sliced),
            ..now
        };
    }
}

impl Simulation for Run {
    type Plan = Plan;
    type Frame = Frame;

    fn new(plan: Rc<Plan>) -> Self {
        Self::with_seed(plan.work.seed, plan)
    }

    fn time_s(&self) -> f64 {
        self.epoch as f64 * self.plan.work.epoch_s
    }

    fn progress(&self) -> f64 {
        self.epoch as f64 / self.plan.work.epochs as f64
    }

    fn steps(&self) -> u64 {
        self.epoch
    }

    fn is_over(&self) -> bool {
        self.epoch >= self.plan.work.epochs
    }

    fn step(&mut self) -> Frame {
        let before = self.layout.clone();
        self.map();
        let (host, span_ns) = (self.period().host.clone(), self.plan.work.epoch_s * 1e9);
        let epoch = self.solve(&host, &before, span_ns);
        let traffic = self.book(&host, epoch, span_ns);
        self.count(&host);
        self.epoch += 1;
        let latest = || self.vms.iter().map(|vm| &vm.latest);
        Frame {
            traffic,
            total: Account::sum(latest()),
            mean: Account::mean(latest()),
            worst: latest().filter_map(|account| Some(account.performance()?.relative)).reduce(f64::min),
            counts: self.counts,
            used_mib: host.nodes().map(|node| self.residence.used_mib(node)).collect(),
            progress: self.progress(),
        }
    }

    fn size_bytes(&self) -> usize {
        let host = &self.plan.host;
        self.vms.len() * (300 + 16 * host.cores.len())
            + 12 * host.node_of.len()
            + 100 * (self.groups.len() + self.traffic.stations.len())
            + 8 * self.decisions.len()
    }
}
