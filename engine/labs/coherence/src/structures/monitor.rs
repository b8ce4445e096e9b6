//! Knows what is really in the structure, and classifies what the threads make of it. It is told of each
//! event, and no thread's course depends on it.

use super::fault::Fault;
use super::words::{BLANK, Link, Pointer, TEXT};
use crate::views::AnomalyKind;
use crate::work::Findings;

#[derive(Debug, Clone)]
pub struct Monitor {
    pub truth: Truth,
    /// Since somebody last took them.
    pub faults: Vec<Fault>,
    /// A stale read that is older than this is a failure.
    pub bound_ns: Option<f64>,
    /// By kind.
    counts: [u64; 6],
}

#[derive(Debug, Clone, Hash)]
pub struct Truth {
    /// By line.
    objects: Vec<Object>,
    /// By key: added, and not removed since.
    present: Vec<bool>,
    /// By thread: the key that it looks for, as long as that has been neither added nor removed.
    watched: Vec<Option<u32>>,
}

#[derive(Debug, Clone, Copy, Default, Hash)]
struct Object {
    /// How often the line has been given back to the allocator.
    generation: u32,
    is_text: bool,
    is_linked: bool,
    /// The latest that any socket stored.
    link: Link,
}

impl Monitor {
    pub fn new(heads: u32, lines: u32, greatest_key: u32, threads: usize) -> Self {
        let object = |line| Object { is_linked: line < heads, ..Object::default() };
        let truth = Truth {
            objects: (0..lines).map(object).collect(),
            present: vec![false; greatest_key as usize + 1],
            watched: vec![None; threads],
        };
        Self { truth, faults: Vec::new(), bound_ns: None, counts: [0; 6] }
    }

    pub fn findings(&self) -> Findings {
        let count = |kind: AnomalyKind| Some(self.counts[kind as usize] as f64);
        Findings {
            resolution_failures: count(AnomalyKind::ResolutionFailure),
            dangling_references: count(AnomalyKind::DanglingReference),
            type_inconsistencies: count(AnomalyKind::TypeInconsistency),
            lost_updates: count(AnomalyKind::LostUpdate),
            reads_beyond_bound: count(AnomalyKind::BeyondBound),
            ..Findings::default()
        }
    }

    pub fn size_bytes(&self) -> usize {
        size_of_val(&self.truth.objects[..]) + self.truth.present.len()
    }

    fn report(&mut self, fault: Fault) {
        self.counts[fault.kind() as usize] += 1;
        self.faults.push(fault);
    }

    /// Marks the pointer to a new object.
    pub fn allocated(&self, line: u32) -> Pointer {
        Pointer { line, generation: self.truth.objects[line as usize].generation }
    }

    pub fn initialised(&mut self, line: u32, key: u32, link: Link) {
        let object = &mut self.truth.objects[line as usize];
        (object.is_text, object.link) = (key == TEXT, link);
    }

    pub fn given_back(&mut self, line: u32) {
        let object = &mut self.truth.objects[line as usize];
        *object = Object { generation: object.generation + 1, ..Object::default() };
    }

    /// No bound holds for a socket that is `excused`.
    pub fn read_stale(&mut self, line: u32, age_ns: f64, excused: bool) {
        let is_overdue = !excused && self.bound_ns.is_some_and(|bound_ns| age_ns > bound_ns);
        self.report(if is_overdue { Fault::Overdue { line, age_ns } } else { Fault::Stale { line, age_ns } });
    }

    /// A thread followed `pointer`, and read this key, which was written for that generation.
    pub fn visited(&mut self, pointer: Pointer, key: u32, generation: u32) {
        let (line, object) = (pointer.line, self.truth.objects[pointer.line as usize]);
        if object.generation != pointer.generation {
            self.report(Fault::Dangling { line });
        }
        if object.is_text || key == TEXT {
            self.report(Fault::Text { line });
        } else if key == BLANK {
            self.report(Fault::Uninitialised { line });
        } else if generation != pointer.generation {
            self.report(Fault::OtherItem { line });
        }
    }

    pub fn lookup_began(&mut self, thread: usize, key: u32) {
        self.truth.watched[thread] = Some(key);
    }

    /// A lookup may find a key that has been removed, unless an insertion is dropped because of it.
    pub fn lookup_ended(&mut self, thread: usize, found: bool, inserts: bool) {
        let Some(key) = self.truth.watched[thread].take() else { return };
        match (self.truth.present[key as usize], found) {
            (true, false) => self.report(Fault::Missed { key }),
            (false, true) if inserts => self.report(Fault::Skipped { key }),
            _ => {}
        }
    }

    /// A writer is about to update `key`, and believes that each of these objects is in the chain with that link.
    pub fn relies_on(&mut self, key: u32, mut beliefs: impl Iterator<Item = (Pointer, Link)>) {
        let is_wrong = |(pointer, link): (Pointer, Link)| {
            let object = &self.truth.objects[pointer.line as usize];
            !object.is_linked || object.generation != pointer.generation || object.link != link
        };
        if beliefs.any(is_wrong) {
            self.report(Fault::Overwritten { key });
        }
    }

    pub fn linked(&mut self, line: u32, link: Link) {
        self.truth.objects[line as usize].link = link;
    }

    /// The item `old` of this key has left the chain, and `new` has joined it.
    pub fn updated(&mut self, key: u32, old: Link, new: Link) {
        let Truth { objects, present, watched } = &mut self.truth;
        for (pointer, is_linked) in [(old, false), (new, true)] {
            pointer.into_iter().for_each(|pointer| objects[pointer.line as usize].is_linked = is_linked);
        }
        if std::mem::replace(&mut present[key as usize], new.is_some()) != new.is_some() {
            watched.iter_mut().filter(|watch| **watch == Some(key)).for_each(|watch| *watch = None);
        }
    }
}
