//! The model's predictions for `try`.

use super::open_trace;
use crate::failure::{About, Outcome};
use crate::files::{self, ReadOptions};
use crate::machines::{self, CpuOption};
use numalab_advisor::advice::Verdict;
use numalab_advisor::advice::trace::Consultation;
use numalab_base::Progress;
use numalab_lab::InputStore;

/// The verdict on a trace, with a prediction for each of these policies.
pub fn predict(path: &str, machine: &[String], cpu: &CpuOption, policies: &[String]) -> Outcome<Verdict> {
    let mut inputs = InputStore::default();
    let mut document = open_trace(path, &ReadOptions::default(), &mut inputs)?;
    machines::adopt(&mut document, machine, cpu, &inputs)?;
    let mut consultation = Consultation::new(document, &inputs, Some(policies)).about(path)?;
    files::read(path, || {
        Ok(consultation.advance(&mut || false).map_or(Progress::Done(()), Progress::Working))
    })?;
    Ok(consultation.verdict())
}
