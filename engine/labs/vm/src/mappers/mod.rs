//! The mappers, and all that they can see. Each is a file with an [`Entry`], listed in [`REGISTRY`].

mod compact;
pub mod shared_memory;
mod vanilla;

use crate::guest::Request;
use crate::host::Host;
use crate::layout::Layout;
use crate::spec::{ClassMatrix, Scores};
use crate::steady::Steady;
use crate::views::{Decision, DecisionStep};
use dyn_clone::DynClone;
use numalab_base::{Random, Result};
use numalab_lab::{Parameters, PolicyInfo, find_policy};

pub const REGISTRY: &[&Entry] = &[
    &vanilla::ENTRY,
    &compact::ENTRY,
    &shared_memory::BY_IPC,
    &shared_memory::BY_MPI,
    &shared_memory::FOLLOWING,
];

pub struct Entry {
    pub info: PolicyInfo,
    pub start: fn() -> Box<dyn Mapper>,
}

pub fn named(id: &str) -> Result<&'static Entry> {
    find_policy("mapper", id, REGISTRY.iter().copied(), |entry| &entry.info)
}

/// What a VM's hardware counters have counted since it started.
#[derive(Debug, Clone, Copy, Default)]
pub struct Counters {
    pub instructions: f64,
    /// Only while a vCPU runs, so waiting for a core does not show.
    pub cycles: f64,
    pub misses: f64,
}

/// The machine and its VMs as a mapper has them. The lists are by VM, and it looks only at those that came.
pub struct Cloud<'a> {
    pub host: &'a Host,
    pub requests: &'a [Request],
    pub solos: &'a [Option<Steady>],
    pub counters: &'a [Counters],
    pub classes: &'a ClassMatrix,
    pub benefit: &'a mut Scores,
    pub parameters: &'a Parameters,
    pub layout: &'a mut Layout,
    pub random: &'a mut Random,
    pub decisions: &'a mut Vec<Decision>,
    /// Memory is still on its way to where the layout has it.
    pub copying: bool,
    pub now_s: f64,
    pub epoch_s: f64,
}

impl Cloud<'_> {
    /// The title is the VM's name, then `what`.
    pub fn note(&mut self, step: DecisionStep, vm: usize, what: &str, reason: String) {
        let title = format!("{} {what}", self.requests[vm].name);
        self.decisions.push(Decision { time_s: self.now_s, step, vm: Some(vm as u32), title, reason });
    }

    /// For a VM of which `vcpus` have just got other cores.
    pub fn move_in_words(&self, vm: usize, vcpus: usize) -> String {
        match vcpus {
            0 => format!("fetches its memory to {}", self.place_of(vm)),
            _ if vcpus == self.requests[vm].vcpus => format!("moves to {}", self.place_of(vm)),
            _ => format!("moves {vcpus} of its vCPUs, and is now on {}", self.place_of(vm)),
        }
    }

    /// Where a VM's vCPUs are, in words.
    pub fn place_of(&self, vm: usize) -> String {
        self.host.in_words(self.layout.seat(vm).into_iter().flat_map(|seat| seat.core_nodes()))
    }
}

pub trait Mapper: DynClone {
    fn overbooks(&self) -> bool {
        false
    }

    /// How fast memory goes to where it wants it, if it moves any.
    fn copy_gbps(&self, _parameters: &Parameters) -> Option<f64> {
        None
    }

    /// Of VMs that arrive together, those of lower rank are admitted first.
    fn rank(&self, _request: &Request) -> u8 {
        0
    }

    /// Seats a new VM, for which there is room.
    fn admit(&mut self, cloud: &mut Cloud, vm: usize);

    /// At the start of each epoch.
    fn tick(&mut self, _cloud: &mut Cloud) {}

    /// A VM has come, gone or been moved by hand, or a setting has changed.
    fn disturbed(&mut self) {}

    /// How far a VM fell short when the mapper last looked, as a share of what it expects.
    fn deviation(&self, _vm: usize) -> Option<f64> {
        None
    }
}

dyn_clone::clone_trait_object!(Mapper);
