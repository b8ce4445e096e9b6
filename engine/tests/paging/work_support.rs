//! Runs a workload's programs in a random interleaving, and checks what they promise.

use numalab_base::{Progress, Random};
use numalab_paging::work::{
    Job, Memory, PAGE_BYTES, Program, Rehearsal, Source, Status, Stopped, Work, WorkloadSpec,
};
use serde_json::Value;
use std::collections::BTreeSet;

pub fn spec(table: Value) -> WorkloadSpec {
    serde_json::from_value(table).unwrap()
}

pub fn rehearse(source: Source, threads: usize, seed: u64) -> Work {
    let mut rehearsal = Rehearsal::new(Job::new(source, threads, seed).unwrap());
    let mut done = 0.0;
    loop {
        match rehearsal.advance() {
            Progress::Working(share) => {
                assert!((done..=1.0).contains(&share));
                done = share;
            }
            Progress::Done(work) => return work,
        }
    }
}

pub fn generate(table: Value, threads: usize) -> Work {
    rehearse(Source::Generated(spec(table)), threads, 1)
}

/// Plain memory that refuses a page which two threads use between barriers, if either writes it.
pub struct Watched {
    pub words: Vec<u32>,
    /// Every value, in the order written.
    pub written: Vec<u32>,
    /// How many more references it serves.
    pub patience: usize,
    thread: usize,
    references: Vec<Vec<u32>>,
    /// By page, since the last barrier: who used it, and whether anyone wrote it.
    uses: Vec<(BTreeSet<usize>, bool)>,
}

impl Watched {
    pub fn new(work: &Work) -> Self {
        Self {
            words: vec![0; work.pages * PAGE_BYTES / 4],
            written: Vec::new(),
            patience: usize::MAX,
            thread: 0,
            references: vec![Vec::new(); work.programs.len()],
            uses: vec![Default::default(); work.pages],
        }
    }

    fn word(&mut self, address: u64, write: bool) -> Result<&mut u32, Stopped> {
        self.patience = self.patience.checked_sub(1).ok_or(Stopped)?;
        assert_eq!(address % 4, 0);
        let page = address as usize / PAGE_BYTES;
        let (users, written) = &mut self.uses[page];
        users.insert(self.thread);
        *written |= write;
        assert!(users.len() == 1 || !*written, "threads {users:?} conflict on page {page}");
        self.references[self.thread].push((page as u32) << 1 | u32::from(write));
        Ok(&mut self.words[address as usize / 4])
    }

    /// Runs to the end, and checks that the references are those of the rehearsal.
    pub fn run(&mut self, work: &Work, seed: u64) -> Result<Vec<Program>, Stopped> {
        let (mut programs, mut random) = (work.programs.clone(), Random::new(seed, "interleaving"));
        loop {
            let mut running: Vec<usize> = (0..programs.len()).collect();
            let mut stops = Vec::new();
            while !running.is_empty() {
                let (turn, patience) = (random.below(running.len()), self.patience);
                self.thread = running[turn];
                let progress = programs[self.thread].step(self)?;
                assert!(patience - self.patience <= 4, "a step makes few references");
                if progress != Status::Working {
                    stops.push(progress);
                    running.swap_remove(turn);
                }
            }
            if stops.contains(&Status::Done) {
                assert!(!stops.contains(&Status::Barrier), "all threads pass the same barriers");
                break;
            }
            assert!(programs.len() > 1, "a lone thread has no barriers");
            self.uses.fill(Default::default());
        }
        for (thread, references) in self.references.iter().enumerate() {
            assert!(references[..] == work.references(thread)[..], "thread {thread} left its rehearsal");
            let pages: BTreeSet<u32> = references.iter().map(|reference| reference >> 1).collect();
            assert_eq!(pages.len(), work.footprints[thread]);
        }
        Ok(programs)
    }

    pub fn region(&self, work: &Work, name: &str) -> &[u32] {
        let pages = &work.regions.iter().find(|region| region.name == name).unwrap().pages;
        &self.words[pages.start as usize * PAGE_BYTES / 4..pages.end as usize * PAGE_BYTES / 4]
    }
}

impl Memory for Watched {
    fn read(&mut self, address: u64) -> Result<u32, Stopped> {
        self.word(address, false).copied()
    }

    fn write(&mut self, address: u64, value: u32) -> Result<(), Stopped> {
        *self.word(address, true)? = value;
        self.written.push(value);
        Ok(())
    }
}
