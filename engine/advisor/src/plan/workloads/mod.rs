//! The workloads that can be planned. Each turns the user's units into options, work for the model, and launch lines.

mod database;
mod instances;
mod llama;
mod llm;
mod openmp;

use super::candidate::{Candidate, Case};
use super::form::{Form, WorkloadKind};
use super::host::Host;
use super::launch::Launch;
use super::layout::Layout;
use super::speed::Pace;
use numalab_base::Result;

pub trait Workload {
    /// As it was understood, in a few words.
    fn described(&self, host: &Host) -> String;
    /// None if its speed is known only against that of the untuned program.
    fn unit(&self) -> Option<&'static str> {
        None
    }
    /// What the lab calls its memory.
    fn region(&self) -> &'static str;
    /// So many units of its work, as the end of "Which option is first to".
    fn task(&self, _units: f64) -> String {
        "finish the same work".into()
    }
    /// The most that one node could be asked to hold.
    fn most_bytes(&self) -> f64;
    /// One of them is the untuned program. Of several of a kind, the best is kept.
    fn candidates(&self, host: &Host) -> Vec<Candidate>;
    /// None if the host's memory does not set its speed.
    fn pace(&self, host: &Host, layout: &Layout, case: Case) -> Option<Pace>;
    fn launch(&self, host: &Host, candidate: &Candidate) -> Launch;
    /// What its speeds assume.
    fn notes(&self, host: &Host) -> Vec<String>;
}

pub fn read(form: &Form) -> Result<Box<dyn Workload>> {
    Ok(match form.workload {
        WorkloadKind::Llm => Box::new(llm::Llm::read(form)?),
        WorkloadKind::Database => Box::new(database::Database::read(form)?),
        WorkloadKind::Instances => Box::new(instances::Instances::read(form)?),
        WorkloadKind::Openmp => Box::new(openmp::Sweeps::read(form)?),
    })
}
