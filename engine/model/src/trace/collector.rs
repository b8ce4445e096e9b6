//! Gathers a reader's samples in file order, thinning them on request and holding them to the limit.

use super::finisher::Finisher;
use super::history::History;
use super::{Fetch, Sample, Source, Thread, Trace};
use crate::machine::BASE_SHIFT;
use numalab_base::warning::Warning;
use numalab_base::{Problem, Result, limits};
use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ThreadKey {
    Id(u32),
    Name(String),
}

pub struct Collector {
    samples: Vec<Sample>,
    /// For each sample, if the reader gives them.
    chains: Vec<u32>,
    fetches: Vec<Fetch>,
    /// By process and thread: the number that its samples carry until the trace is finished.
    threads: FxHashMap<(u32, ThreadKey), u32>,
    keep_one_in: u32,
    /// The position in the current group of `keep_one_in` samples, and the position to keep.
    position: u32,
    chosen: u32,
    random: SplitMix64,
    limit: u64,
    has_sources: bool,
}

impl Collector {
    pub fn new(keep_one_in: u32) -> Self {
        Self {
            samples: Vec::new(),
            chains: Vec::new(),
            fetches: Vec::new(),
            threads: FxHashMap::default(),
            keep_one_in,
            position: 0,
            chosen: 0,
            random: SplitMix64::seed_from_u64(0),
            limit: limits::SAMPLES,
            has_sources: false,
        }
    }

    pub fn len(&self) -> usize {
        self.samples.len()
    }

    pub fn is_empty(&self) -> bool {
        self.samples.is_empty()
    }

    /// The samples so far were page faults, and accesses follow.
    pub fn mark_as_first_touches(&mut self) {
        self.samples.iter_mut().for_each(|fault| (fault.source, fault.weight) = (Source::FirstTouch, 1.0));
    }

    pub fn push(&mut self, pid: u32, thread: ThreadKey, sample: Sample) -> Result<()> {
        self.has_sources |= sample.source.is_told();
        // Any page may be sampled later, so none can do without its first touch.
        let is_thinned = sample.source != Source::FirstTouch;
        if is_thinned && !self.keeps_next() {
            return Ok(());
        }
        make_room(&mut self.samples, self.keep_one_in)?;
        let next = self.threads.len() as u32;
        let thread = *self.threads.entry((pid, thread)).or_insert(next);
        self.samples.push(Sample {
            thread,
            // Until mappings are resolved this holds the place in the file, which breaks ties in time.
            mapping: self.samples.len() as u32,
            weight: sample.weight * if is_thinned { self.keep_one_in as f32 } else { 1.0 },
            ..sample
        });
        Ok(())
    }

    /// Of the latest sample, unless thinning left that out. A reader calls it for all samples or for none.
    pub fn set_chain(&mut self, chain: u32) {
        self.chains.resize(self.samples.len(), chain);
    }

    /// No access has come, so the first touches are all that there is. Each of their pages becomes a fault.
    pub fn keep_only_faults(&mut self) -> Result<()> {
        let (samples, chains) = (std::mem::take(&mut self.samples), std::mem::take(&mut self.chains));
        let touches =
            samples.into_iter().zip(chains).filter(|(sample, _)| sample.source == Source::FirstTouch);
        self.check_count(touches.clone().map(|(touch, _)| touch.weight as u64).sum())?;
        for (touch, chain) in touches {
            for page in 0..touch.weight as u64 {
                let address = touch.address.saturating_add(page << touch.page_shift.clamp(BASE_SHIFT, 40));
                let mapping = self.samples.len() as u32;
                self.samples.push(Sample { address, mapping, weight: 1.0, source: Source::Unknown, ..touch });
                self.set_chain(chain);
            }
        }
        self.has_sources = false;
        Ok(())
    }

    pub fn push_fetch(&mut self, address: u64) -> Result<()> {
        if self.keeps_next() {
            make_room(&mut self.fetches, self.keep_one_in)?;
            self.fetches.push(Fetch { address, after: self.samples.len() as u32 });
        }
        Ok(())
    }

    /// One from each group, at a random place: a fixed stride could fall in step with the threads.
    pub fn keeps_next(&mut self) -> bool {
        let keep = self.position == self.chosen;
        self.position += 1;
        if self.position == self.keep_one_in {
            (self.position, self.chosen) = (0, self.random.next_u32() % self.keep_one_in);
        }
        keep
    }

    /// Refuses a file as soon as the share read so far shows it to be well beyond the limit.
    pub fn check_limit(&self, share_read: f64) -> Result<()> {
        let kept = (self.samples.len() + self.fetches.len()) as u64;
        let Some(expected) = limits::foreseen_excess(kept, self.limit, share_read) else { return Ok(()) };
        Err(self.excess(expected * f64::from(self.keep_one_in)))
    }

    /// For a file that says how many samples it has.
    pub fn check_count(&self, in_file: u64) -> Result<()> {
        if in_file / u64::from(self.keep_one_in) > self.limit {
            Err(self.excess(in_file as f64))
        } else {
            Ok(())
        }
    }

    fn excess(&self, in_file: f64) -> Problem {
        let limit = self.limit as f64;
        let message = format!(
            "this file holds about {:.0} million samples, and the limit is {:.0} million",
            in_file / 1e6,
            limit / 1e6
        );
        Problem::new(message).hint(thin_hint((in_file * 1.1 / limit).ceil() as u64))
    }

    pub fn warning(&self) -> Option<Warning> {
        let n = self.keep_one_in;
        (n > 1).then(|| {
            Warning::note(format!("Thinned: one sample in {n} is kept, and weighs {n} times as much."))
        })
    }

    /// Hands the samples on. `outline` is the trace without samples, threads or mappings.
    pub fn finish(&mut self, outline: Trace, history: History) -> Finisher {
        let keys = BTreeMap::from_iter(self.threads.drain());
        let ids =
            keys.keys().filter_map(|(_, key)| if let ThreadKey::Id(id) = key { Some(*id) } else { None });
        let mut last_id = ids.max().unwrap_or(0);
        let mut renumbered = vec![0; keys.len()];
        let mut threads = Vec::new();
        for ((pid, key), number) in keys {
            renumbered[number as usize] = threads.len() as u32;
            threads.push(match key {
                ThreadKey::Id(tid) => Thread { pid, tid, name: None, seat: None },
                ThreadKey::Name(name) => {
                    last_id = last_id.wrapping_add(1);
                    Thread { pid, tid: last_id, name: Some(name), seat: None }
                }
            });
        }
        let (samples, fetches) = (std::mem::take(&mut self.samples), std::mem::take(&mut self.fetches));
        Finisher::new(Trace { samples, fetches, threads, ..outline }, renumbered, history, self.has_sources)
            .with_chains(std::mem::take(&mut self.chains))
    }
}

fn make_room<T>(items: &mut Vec<T>, keep_one_in: u32) -> Result<()> {
    if items.len() < items.capacity() {
        return Ok(());
    }
    // Doubling would waste up to half of a browser's address space.
    items.try_reserve_exact(items.len() / 4 + 1024).map_err(|_| {
        let message = format!("there is no memory for more than {} samples", items.len());
        Problem::new(message).hint(thin_hint(u64::from(keep_one_in) * 4))
    })
}

fn thin_hint(keep_one_in: u64) -> String {
    format!("Thin it evenly with `--thin {keep_one_in}`, which keeps one sample in {keep_one_in}.")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holding(samples: u64, keep_one_in: u32) -> Collector {
        let mut collector = Collector { limit: 1000, ..Collector::new(keep_one_in) };
        for n in 0..samples {
            collector.push(0, ThreadKey::Id(n as u32 % 4), Sample::new(n, 4096)).unwrap();
        }
        collector
    }

    #[test]
    fn the_limit_itself_is_allowed() {
        assert!(holding(1000, 1).check_limit(1.0).is_ok());
        assert!(holding(1001, 1).check_limit(1.0).is_err());
    }

    #[test]
    fn refuses_early_and_suggests_a_thinning_that_fits() {
        let problem = holding(50, 1).check_limit(0.01).unwrap_err();
        assert!(problem.hint.unwrap().contains("`--thin 6`"));
        assert!(holding(5000, 6).check_limit(1.0).is_ok());
    }

    #[test]
    fn thinning_keeps_the_total_weight_and_every_thread_of_a_round_robin() {
        let collector = holding(4000, 4);
        assert_eq!(collector.samples.iter().map(|sample| sample.weight).sum::<f32>(), 4000.0);
        for thread in 0..4 {
            let kept = collector.samples.iter().filter(|sample| sample.thread == thread).count();
            assert!((200..300).contains(&kept), "thread {thread} kept {kept}");
        }
    }
}
