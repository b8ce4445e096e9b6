//! Every policy against a naive twin: plain searches over time stamps, written from the manual's rules.

use numalab_base::Random;
use numalab_paging::replacement::{Cache, Choice, Future, Outcome, REGISTRY, Seeing, Victim};
use serde_json::{Value, json};
use std::rc::Rc;

pub const SEEINGS: [Seeing; 2] = [Seeing::EveryAccess, Seeing::FaultsOnly];

/// A reference string with a popular few, runs, repeats and writes, and a cache size to go with it.
pub struct Case {
    pub references: Vec<u32>,
    pub pages: usize,
    pub frames: usize,
    pub seed: u64,
}

impl Case {
    pub fn new(seed: u64) -> Self {
        let mut random = Random::new(seed, "case");
        let pages = 1 + random.below(if seed.is_multiple_of(2) { 12 } else { 90 });
        let (frames, length, write_chance) = (1 + random.below(pages + 1), random.below(700), random.unit());
        let mut page = 0;
        let reference = |_| {
            page = match random.below(6) {
                0 => page,
                1 => (page + 1) % pages,
                2 | 3 => random.below(pages.div_ceil(4)),
                _ => random.below(pages),
            };
            (page as u32) << 1 | u32::from(random.chance(write_chance))
        };
        Self { references: (0..length).map(reference).collect(), pages, frames, seed }
    }

    pub fn future(&self) -> Option<Rc<Future>> {
        Some(Rc::new(Future::new(&self.references, self.pages)))
    }

    pub fn cache(&self, choice: &Choice, seeing: Seeing) -> Cache {
        Cache::new(choice, self.frames, self.pages, seeing, Random::new(self.seed, "twin"), self.future())
    }

    pub fn accesses(&self) -> impl Iterator<Item = (u32, bool)> {
        self.references.iter().map(|reference| (reference / 2, reference % 2 == 1))
    }
}

#[derive(Clone, Default)]
struct Frame {
    page: u32,
    dirty: bool,
    /// When it last went to the back of whatever line the policy keeps.
    stamp: u64,
    count: u64,
    in_main: bool,
}

struct Twin<'a> {
    choice: &'a Choice,
    case: &'a Case,
    seeing: Seeing,
    frames: Vec<Frame>,
    time: u64,
    hand: usize,
    ghosts: Vec<u32>,
    has_evicted: bool,
    /// The slots, in the order in which the random policy numbers them.
    tickets: Vec<usize>,
    random: Random,
}

impl Twin<'_> {
    fn access(&mut self, position: usize, page: u32, write: bool) -> Outcome {
        let found = self.frames.iter().position(|frame| frame.page == page);
        let (slot, victim) = found.map_or_else(|| self.load(position, page), |slot| (slot, None));
        let first_write = write && !self.frames[slot].dirty;
        self.frames[slot].dirty |= write;
        if if self.seeing == Seeing::EveryAccess { found.is_some() } else { first_write } {
            self.hear(slot, write);
        }
        let slot = slot as u32;
        if found.is_some() { Outcome::Hit { slot, first_write } } else { Outcome::Fault { slot, victim } }
    }

    fn load(&mut self, position: usize, page: u32) -> (usize, Option<Victim>) {
        let was_ghost = self.ghosts.contains(&page);
        self.ghosts.retain(|&ghost| ghost != page);
        let (slot, victim) = if self.frames.len() == self.case.frames {
            let slot = self.choose(position);
            self.has_evicted = true;
            (slot, Some(Victim { page: self.frames[slot].page, dirty: self.frames[slot].dirty }))
        } else {
            self.frames.push(Frame::default());
            (self.frames.len() - 1, None)
        };
        let in_main = was_ghost || (!self.has_evicted && slot >= self.share("small_pct").max(1));
        let count = u64::from(self.parameter("set_on_load") == true);
        self.frames[slot] = Frame { page, dirty: false, stamp: 0, count, in_main };
        self.restamp(slot);
        self.tickets.push(slot);
        (slot, victim)
    }

    fn hear(&mut self, slot: usize, write: bool) {
        self.frames[slot].count += 1;
        match self.choice.entry.info.id {
            "lru" | "lfu" => self.restamp(slot),
            "scanning-fifo" if write => self.restamp(slot),
            _ => {}
        }
    }

    fn choose(&mut self, position: usize) -> usize {
        let slots = 0..self.frames.len();
        match self.choice.entry.info.id {
            "fifo" | "lru" | "scanning-fifo" => slots.min_by_key(|&slot| self.frames[slot].stamp).unwrap(),
            "lfu" => slots.min_by_key(|&slot| (self.frames[slot].count, self.frames[slot].stamp)).unwrap(),
            "random" => self.tickets.swap_remove(self.random.below(self.frames.len())),
            "clock" => loop {
                let slot = self.hand;
                self.hand = (slot + 1) % self.frames.len();
                if std::mem::take(&mut self.frames[slot].count) == 0 {
                    break slot;
                }
            },
            "opt" => {
                let ahead = &self.case.references[position..];
                let wait = |&slot: &usize| {
                    ahead.iter().take_while(|&&later| later / 2 != self.frames[slot].page).count()
                };
                slots.rev().max_by_key(wait).unwrap()
            }
            "s3-fifo" => self.choose_s3_fifo(),
            other => panic!("{other} has no twin"),
        }
    }

    fn choose_s3_fifo(&mut self) -> usize {
        let in_main = self.frames.iter().filter(|frame| frame.in_main).count();
        let main_has_room = in_main + self.share("small_pct").max(1) <= self.case.frames;
        while main_has_room && let Some(slot) = self.oldest(false) {
            if (self.frames[slot].count as f64) < self.parameter("promote_after").as_f64().unwrap() {
                self.ghosts.insert(0, self.frames[slot].page);
                self.ghosts.truncate(self.share("ghost_pct"));
                return slot;
            }
            (self.frames[slot].in_main, self.frames[slot].count) = (true, 0);
            self.restamp(slot);
        }
        loop {
            let slot = self.oldest(true).unwrap();
            if self.frames[slot].count == 0 {
                return slot;
            }
            self.frames[slot].count = self.frames[slot].count.min(3) - 1;
            self.restamp(slot);
        }
    }

    fn oldest(&self, in_main: bool) -> Option<usize> {
        let slots = (0..self.frames.len()).filter(|&slot| self.frames[slot].in_main == in_main);
        slots.min_by_key(|&slot| self.frames[slot].stamp)
    }

    fn restamp(&mut self, slot: usize) {
        self.time += 1;
        self.frames[slot].stamp = self.time;
    }

    fn parameter(&self, name: &str) -> Value {
        self.choice.parameters.0.get(name).cloned().unwrap_or_default()
    }

    fn share(&self, name: &str) -> usize {
        self.case.frames * self.parameter(name).as_f64().unwrap_or(0.0) as usize / 100
    }
}

/// Every policy as it comes, and some with other parameters.
pub fn choices() -> Vec<Choice> {
    let tuned = [
        ("clock", json!({ "set_on_load": false })),
        ("s3-fifo", json!({ "small_pct": 40, "ghost_pct": 200, "promote_after": 1 })),
        ("s3-fifo", json!({ "small_pct": 90, "ghost_pct": 0, "promote_after": 3 })),
    ];
    let all = REGISTRY.iter().map(|entry| (entry.info.id, json!({}))).chain(tuned);
    all.map(|(id, values)| Choice::new(id).unwrap().with(values.as_object().unwrap()).unwrap()).collect()
}

#[test]
fn every_policy_equals_its_twin_access_for_access() {
    for case in (0..150).map(Case::new) {
        for choice in &choices() {
            for seeing in SEEINGS {
                let mut cache = case.cache(choice, seeing);
                let mut twin = Twin {
                    choice,
                    case: &case,
                    seeing,
                    frames: Vec::new(),
                    time: 0,
                    hand: 0,
                    ghosts: Vec::new(),
                    has_evicted: false,
                    tickets: Vec::new(),
                    random: Random::new(case.seed, "twin"),
                };
                for (position, (page, write)) in case.accesses().enumerate() {
                    let (ours, theirs) = (cache.access(page, write), twin.access(position, page, write));
                    assert_eq!(
                        ours, theirs,
                        "{choice:?}, {seeing:?}, seed {}, position {position}",
                        case.seed
                    );
                }
            }
        }
    }
}
