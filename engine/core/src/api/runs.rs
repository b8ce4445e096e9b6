//! The runs of recent scenarios, by id, so that an edit recomputes only the variants that it changes.

use crate::labs::Lab;
use crate::labs::variant::{Plan, Variant};
use crate::limits;
use crate::playback::{KeepGoing, Playback, Simulation};
use crate::problem::{Problem, Result};
use std::rc::Rc;

/// A scenario's variants and their ghosts, and as many again to undo into.
const KEPT_RUNS: usize = 4 * limits::VARIANTS;
/// Older runs hold on to their traces and snapshots, so fewer stay when they are large.
const KEPT_BYTES: usize = 192 << 20;

/// A run starts when first asked for.
type Entry<L> = (Rc<<L as Lab>::Plan>, Option<Playback<<L as Lab>::Run>>);

#[derive(Default)]
pub struct Runs<L: Lab> {
    /// Latest last.
    entries: Vec<Entry<L>>,
    /// Of the latest scenario: the hash of its file, and its runs.
    latest: (Option<String>, Vec<String>),
    /// The same of the last one that differed from it.
    before: (Option<String>, Vec<String>),
    /// The latest scenario's runs that a user can seek in.
    on_stage: Vec<String>,
}

/// Those of the variants, and of their old futures.
pub fn plans<'a, P>(variants: impl IntoIterator<Item = &'a Variant<P>>) -> Vec<&'a Rc<P>> {
    variants.into_iter().flat_map(Variant::plans).collect()
}

impl<L: Lab> Runs<L> {
    pub fn register(&mut self, experiment: &L::Experiment) {
        let current = plans(L::variants(experiment));
        for &plan in &current {
            let known = self.entries.iter().position(|(known, _)| known.id() == plan.id());
            let entry = known.map_or_else(|| (plan.clone(), None), |index| self.entries.remove(index));
            self.entries.push(entry);
        }
        let file = L::file(&L::scenario(experiment).spec).map(|(_, hash)| hash.to_owned());
        let latest = (file, current.iter().map(|plan| plan.id().to_owned()).collect());
        if latest != self.latest {
            self.before = std::mem::replace(&mut self.latest, latest);
        }
        let shown = L::scenario(experiment).shown.iter().map(|&variant| &L::variants(experiment)[variant]);
        self.on_stage = plans(shown).iter().map(|plan| plan.id().to_owned()).collect();
        self.trim(KEPT_BYTES);
    }

    /// Lets go of the snapshots of runs off stage, then of the oldest runs, but not of the latest scenario's.
    pub fn trim(&mut self, kept_bytes: usize) {
        if self.size_bytes() > kept_bytes {
            let off_stage =
                self.entries.iter_mut().filter(|(plan, _)| self.on_stage.iter().all(|id| id != plan.id()));
            off_stage.flat_map(|(_, playback)| playback).for_each(Playback::shed_snapshots);
        }
        // The scenario before stays too, unless that holds another file. A lesson's goal asks about two in turn.
        let ((file, ids), (file_before, before)) = (&self.latest, &self.before);
        let spared = ids.len() + before.iter().filter(|id| file_before == file && !ids.contains(id)).count();
        while self.entries.len() > KEPT_RUNS || self.entries.len() > spared && self.size_bytes() > kept_bytes
        {
            self.entries.remove(0);
        }
    }

    /// A workload that several runs share counts for each.
    fn size_bytes(&self) -> usize {
        let bytes = |(plan, playback): &Entry<L>| {
            L::workload_bytes(plan) + playback.as_ref().map_or(0, Playback::size_bytes)
        };
        self.entries.iter().map(bytes).sum()
    }

    pub fn has(&self, id: &str) -> bool {
        self.entries.iter().any(|(plan, _)| plan.id() == id)
    }

    pub fn playback(&mut self, id: &str) -> Result<&mut Playback<L::Run>> {
        let entry = self.entries.iter_mut().find(|(plan, _)| plan.id() == id);
        let (plan, playback) = entry.ok_or_else(|| Problem::new("this run belongs to no loaded scenario"))?;
        Ok(playback.get_or_insert_with(|| Playback::new(L::start(plan.clone()))))
    }

    /// Computes the runs in turn. Returns the share done if the slice ran out.
    pub fn finish_all(&mut self, plans: &[&Rc<L::Plan>], keep_going: KeepGoing) -> Result<Option<f64>> {
        for (index, plan) in plans.iter().enumerate() {
            let playback = self.playback(plan.id())?;
            if playback.head().is_over() {
                continue;
            }
            if !playback.finish(keep_going) {
                return Ok(Some((index as f64 + L::progress(playback.head())) / plans.len() as f64));
            }
            self.trim(KEPT_BYTES);
        }
        Ok(None)
    }

    /// For a run that [`Self::finish_all`] has been through.
    pub fn finished(&self, id: &str) -> &L::Run {
        let playback =
            self.entries.iter().find(|(plan, _)| plan.id() == id).and_then(|(_, playback)| playback.as_ref());
        playback.expect("the run has been computed").head()
    }
}
