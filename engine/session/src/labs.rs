//! The list of labs. No other part of the engine names them all.

use numalab_base::{Problem, Result, position_of};
use numalab_lab::{Document, Lab, LabKeys, MetricInfo, scenario};
use serde_json::Value;

/// Work that is written once, for any lab.
pub trait LabVisitor {
    fn visit<L: Lab>(&mut self);
}

/// Work that is written once, and done for the one lab that a [`Listing`] stands for.
pub trait LabTask {
    type Output;
    fn run<L: Lab>(self) -> Self::Output;
}

/// The lab that the app opens on.
pub type FirstLab = numalab_placement::Placement;

/// In the order of the catalog.
pub fn for_each_lab(visitor: &mut impl LabVisitor) {
    visitor.visit::<FirstLab>();
    visitor.visit::<numalab_paging::Paging>();
    visitor.visit::<numalab_coherence::Coherence>();
    visitor.visit::<numalab_vm::VmMapping>();
    visitor.visit::<numalab_persistence::Persistence>();
    visitor.visit::<numalab_controller::MemoryController>();
}

/// What is known of a lab without its code, so that the first screen's engine can tell it too.
#[derive(Clone, Copy)]
pub struct Listing {
    /// In the order of [`for_each_lab`].
    pub index: usize,
    pub id: &'static str,
    pub scenarios: &'static [(&'static str, &'static str)],
    pub metrics: &'static [MetricInfo],
}

struct Schema;

impl LabTask for Schema {
    type Output = &'static Value;

    fn run<L: Lab>(self) -> Self::Output {
        L::Keys::schema()
    }
}

impl<T: LabTask> LabVisitor for Vec<fn(T) -> T::Output> {
    fn visit<L: Lab>(&mut self) {
        self.push(T::run::<L>);
    }
}

impl Listing {
    pub fn run<T: LabTask>(&self, task: T) -> T::Output {
        let mut by_lab: Vec<fn(T) -> T::Output> = Vec::new();
        for_each_lab(&mut by_lab);
        by_lab[self.index](task)
    }

    /// It is no field, since the first screen's engine would then hold the code that writes every lab's schema.
    pub fn schema(&self) -> &'static Value {
        self.run(Schema)
    }

    /// Whether its scenarios have this top-level key, such as `machine`, `trace` or `graph`.
    pub fn has_key(&self, key: &str) -> bool {
        self.schema()["properties"].get(key).is_some()
    }
}

impl LabVisitor for Vec<Listing> {
    fn visit<L: Lab>(&mut self) {
        self.push(Listing { index: self.len(), id: L::ID, scenarios: L::SCENARIOS, metrics: L::METRICS });
    }
}

pub fn listed() -> Vec<Listing> {
    let mut labs = Vec::new();
    for_each_lab(&mut labs);
    labs
}

pub fn named(id: &str) -> Result<Listing> {
    let labs = listed();
    Ok(labs[position_of("lab", id, labs.iter().map(|lab| lab.id))?])
}

/// The lab that must check a document.
pub fn of(document: &Document) -> Result<Listing> {
    let id = scenario::lab_of(document)?.ok_or_else(|| Problem::at_key("lab", "this key is missing"))?;
    named(&id).map_err(|problem| problem.under("lab"))
}

/// The ids and texts of the built-in scenarios of every lab. No two have the same id.
pub fn scenarios() -> Vec<(&'static str, &'static str)> {
    listed().iter().flat_map(|lab| lab.scenarios).copied().collect()
}
