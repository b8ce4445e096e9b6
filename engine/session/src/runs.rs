//! The runs of recent scenarios, by id, so that an edit recomputes only the variants that it changes.

use numalab_base::{KeepGoing, Problem, Result, limits};
use numalab_lab::period::Settings;
use numalab_lab::variant::{Plan, Variant};
use numalab_lab::{ExperimentOf, Lab, Playback, Simulation};
use std::rc::Rc;

/// A scenario's variants and their ghosts, and as many again to undo into.
const KEPT_RUNS: usize = 4 * limits::VARIANTS;
/// Older runs hold on to their traces and snapshots, so fewer stay when they are large.
const KEPT_BYTES: usize = 32 << 20;
/// The old picture plays on until the new one is whole.
const WATCHED_RUNS: usize = 2 * limits::VARIANTS_ON_STAGE;

struct Entry<L: Lab> {
    plan: Rc<Plan<L::Settings>>,
    /// The hash of the file that it runs on.
    file: Option<String>,
    /// A run starts when first asked for.
    playback: Option<Playback<L::Run>>,
}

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
    /// Those of the latest close-ups, with their file. They may be on screen, however many scenarios came since.
    watched: (Option<String>, Vec<String>),
}

/// Those of the variants, with and without their latest changes.
pub fn plans<'a, S: Settings>(variants: impl IntoIterator<Item = &'a Variant<S>>) -> Vec<&'a Rc<Plan<S>>> {
    variants.into_iter().flat_map(Variant::plans).collect()
}

impl<L: Lab> Entry<L> {
    fn is_among(&self, ids: &[String]) -> bool {
        ids.contains(&self.plan.id)
    }

    /// A workload that several runs share counts for each.
    fn size_bytes(&self) -> usize {
        L::workload_bytes(&self.plan) + self.playback.as_ref().map_or(0, Playback::size_bytes)
    }
}

impl<L: Lab> Runs<L> {
    pub fn register(&mut self, experiment: &ExperimentOf<L>) {
        let current = plans(&experiment.variants);
        let file = L::file(&experiment.scenario.spec).map(|(_, hash)| hash.to_owned());
        for &plan in &current {
            let entry = match self.position(&plan.id) {
                Some(index) => self.entries.remove(index),
                None => Entry { plan: plan.clone(), file: file.clone(), playback: None },
            };
            self.entries.push(entry);
        }
        let latest = (file, current.iter().map(|plan| plan.id.clone()).collect());
        if latest != self.latest {
            self.before = std::mem::replace(&mut self.latest, latest);
        }
        self.on_stage = plans(experiment.on_stage()).iter().map(|plan| plan.id.clone()).collect();
        self.trim(KEPT_BYTES);
    }

    /// Lets go of the snapshots of runs off stage, then of the oldest runs that nobody may ask for.
    pub fn trim(&mut self, kept_bytes: usize) {
        let size_bytes = |entries: &[Entry<L>]| entries.iter().map(Entry::size_bytes).sum::<usize>();
        if size_bytes(&self.entries) > kept_bytes {
            let off_stage = self.entries.iter_mut().filter(|entry| !entry.is_among(&self.on_stage));
            off_stage.flat_map(|entry| &mut entry.playback).for_each(Playback::shed_snapshots);
        }
        // The scenario before stays too, unless that holds another file. A lesson's goal asks about two in turn.
        let is_spared = |entry: &Entry<L>| {
            entry.is_among(&self.latest.1)
                || entry.is_among(&self.watched.1)
                || entry.is_among(&self.before.1) && entry.file == self.latest.0
        };
        while self.entries.len() > KEPT_RUNS || size_bytes(&self.entries) > kept_bytes {
            let Some(oldest) = self.entries.iter().position(|entry| !is_spared(entry)) else { return };
            self.entries.remove(oldest);
        }
    }

    fn position(&self, id: &str) -> Option<usize> {
        self.entries.iter().position(|entry| entry.plan.id == id)
    }

    pub fn has(&self, id: &str) -> bool {
        self.position(id).is_some()
    }

    pub fn playback(&mut self, id: &str) -> Result<&mut Playback<L::Run>> {
        let index =
            self.position(id).ok_or_else(|| Problem::new("this run belongs to no loaded scenario"))?;
        let Entry { plan, playback, .. } = &mut self.entries[index];
        Ok(playback.get_or_insert_with(|| Playback::new(plan.clone())))
    }

    /// As [`Self::playback`], for a run that is on screen.
    pub fn watch(&mut self, id: &str) -> Result<&mut Playback<L::Run>> {
        if let Some(entry) = self.position(id).map(|index| &self.entries[index]) {
            let (file, ids) = &mut self.watched;
            ids.retain(|known| known != id && *file == entry.file);
            ids.drain(..ids.len().saturating_sub(WATCHED_RUNS - 1));
            ids.push(id.into());
            file.clone_from(&entry.file);
        }
        self.playback(id)
    }

    /// Computes the runs in turn. Returns the share done if the slice ran out.
    pub fn finish_all(
        &mut self,
        plans: &[&Rc<Plan<L::Settings>>],
        keep_going: KeepGoing,
    ) -> Result<Option<f64>> {
        for (index, plan) in plans.iter().enumerate() {
            let playback = self.playback(&plan.id)?;
            if playback.head().is_over() {
                continue;
            }
            if !playback.finish(keep_going) {
                return Ok(Some((index as f64 + playback.head().progress()) / plans.len() as f64));
            }
            self.trim(KEPT_BYTES);
        }
        Ok(None)
    }

    /// For a run that [`Self::finish_all`] has been through.
    pub fn finished(&self, id: &str) -> &L::Run {
        let playback = self.position(id).and_then(|index| self.entries[index].playback.as_ref());
        playback.expect("the run has been computed").head()
    }
}
