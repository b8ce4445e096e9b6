//! Turns a job into work, in slices: makes the input, and runs the programs once on plain memory to
//! count their references and learn their answer.

use super::job::{Job, Task};
use super::layout::Layout;
use super::pagerank::{self, Grouping};
use super::patterns::Pattern;
use super::program::{Code, Memory, Program, Status, Stopped};
use super::recorded::{Dealt, Recorded};
use super::script::Script;
use super::typed::Typed;
use super::{Names, PAGE_BYTES, PAGE_WORDS, SLICE, WORD_BYTES, Work, sort};
use numalab_base::Progress;
use numalab_model::graph::Generator;
use std::cell::OnceCell;
use std::mem::take;
use std::rc::Rc;

pub struct Rehearsal {
    state: State,
    log: Log,
    expected_references: u64,
}

enum State {
    Generating(Generator, pagerank::Settings),
    Grouping(Grouping, pagerank::Settings),
    Running(DryRun, Layout),
    Drawing(Pattern),
    Copying(Typed),
    Numbering(Recorded),
    Dealing(Dealt),
}

impl State {
    fn running((programs, layout): (Vec<Program>, Layout)) -> Self {
        Self::Running(DryRun::new(programs, layout.pages()), layout)
    }
}

impl Rehearsal {
    pub fn new(job: Job) -> Self {
        let Job { task, threads, seed, references } = job;
        let is_program = matches!(task, Task::PageRank { .. } | Task::Sort { .. });
        let log = Log::new(threads, (!is_program).then(|| vec![Vec::new(); threads]));
        let state = match task {
            Task::PageRank { spec, graph, iterations } => {
                let settings = pagerank::Settings { iterations, damping: spec.damping, threads };
                match graph {
                    Some(graph) => State::Grouping(Grouping::new(graph), settings),
                    None => State::Generating(
                        Generator::new(spec.vertices, spec.edges, spec.skew, seed),
                        settings,
                    ),
                }
            }
            Task::Sort { items } => State::running(sort::programs(items, threads, seed)),
            Task::Pattern(spec) => State::Drawing(Pattern::new(&spec, seed)),
            Task::Typed(typed) => State::Copying(typed),
            Task::Trace(trace) => State::Numbering(Recorded::new(trace, threads)),
        };
        Self { state, log, expected_references: references }
    }

    /// Yields the work once, after which it is spent.
    pub fn advance(&mut self) -> Progress<Work> {
        match self.slice() {
            Some(work) => Progress::Done(work),
            None => Progress::Working((self.log.length as f64 / self.expected_references as f64).min(1.0)),
        }
    }

    fn slice(&mut self) -> Option<Work> {
        let log = &mut self.log;
        let threads = log.lengths.len();
        match &mut self.state {
            State::Generating(generator, settings) => {
                self.state = State::Grouping(Grouping::new(Rc::new(generator.advance()?)), *settings);
                None
            }
            State::Grouping(grouping, settings) => {
                self.state = State::running(pagerank::programs(grouping.advance()?, *settings));
                None
            }
            State::Running(run, layout) => run.advance(log).then(|| Work {
                programs: take(&mut run.fresh),
                answer: run.running[0].answer(),
                ..log.scripted(take(layout), "", Names::Numbers)
            }),
            State::Drawing(pattern) => {
                let whole = !pattern.prepare()
                    && log.fill_evenly(pattern.references, |thread, position| {
                        pattern.reference(thread, position)
                    });
                whole.then(|| log.scripted(pattern.layout(threads), pattern.activity(), Names::Numbers))
            }
            State::Copying(Typed { names, references }) => {
                let private =
                    |thread, position: usize| references[position] + (((thread * names.len()) as u32) << 1);
                log.fill_evenly(references.len(), private).then(|| {
                    let mut layout = Layout::default();
                    (0..threads).for_each(|thread| layout.add_private("pages", names.len(), thread, threads));
                    log.scripted(layout, "Following the string", Names::Typed(take(names)))
                })
            }
            State::Numbering(recorded) => {
                self.state = State::Dealing(recorded.advance()?);
                None
            }
            State::Dealing(dealt) => {
                let list = &dealt.references.list;
                for (position, &reference) in list.iter().enumerate().skip(log.length).take(SLICE) {
                    log.push(dealt.thread_at(position), reference);
                }
                (log.length == list.len()).then(|| {
                    let mut layout = Layout::default();
                    layout.add_pages("trace", dealt.references.pages.len());
                    log.scripted(layout, "Replaying the trace", Names::Recorded(dealt.addresses()))
                })
            }
        }
    }
}

/// Runs the programs of PageRank or sort once more.
pub(super) struct Listing {
    run: DryRun,
    log: Log,
}

impl Listing {
    pub fn new(work: &Work) -> Self {
        let lists = work.lengths.iter().map(|&length| Vec::with_capacity(length)).collect();
        Self {
            run: DryRun::new(work.programs.clone(), work.pages),
            log: Log::new(work.lengths.len(), Some(lists)),
        }
    }

    /// Yields each thread's references once, after which it is spent.
    pub fn advance(&mut self) -> Option<Vec<Rc<[u32]>>> {
        let lists = self.run.advance(&mut self.log).then(|| self.log.references.take())??;
        Some(lists.into_iter().map(Rc::from).collect())
    }
}

/// The references so far.
struct Log {
    /// By thread, unless they are only counted.
    references: Option<Vec<Vec<u32>>>,
    lengths: Vec<usize>,
    /// By thread: a bit for each page that it has referred to.
    touched: Vec<Vec<u64>>,
    length: usize,
}

impl Log {
    fn new(threads: usize, references: Option<Vec<Vec<u32>>>) -> Self {
        Self { references, lengths: vec![0; threads], touched: vec![Vec::new(); threads], length: 0 }
    }

    #[inline]
    fn push(&mut self, thread: usize, reference: u32) {
        if let Some(references) = &mut self.references {
            references[thread].push(reference);
        }
        self.lengths[thread] += 1;
        self.length += 1;
        let (touched, page) = (&mut self.touched[thread], (reference >> 1) as usize);
        if page / 64 >= touched.len() {
            touched.resize(page / 64 + 1, 0);
        }
        touched[page / 64] |= 1 << (page % 64);
    }

    /// Adds a slice, thread after thread; true once all have `each` references.
    fn fill_evenly(&mut self, each: usize, mut reference: impl FnMut(usize, usize) -> u32) -> bool {
        let total = each * self.lengths.len();
        for index in self.length..total.min(self.length + SLICE) {
            self.push(index / each, reference(index / each, index % each));
        }
        self.length == total
    }

    /// Work whose programs follow the log.
    fn scripted(&mut self, layout: Layout, activity: &'static str, names: Names) -> Work {
        let listed = self.references.take().map(|all| Vec::from_iter(all.into_iter().map(Rc::from)));
        let script =
            |references: &Rc<[u32]>| Program(Code::Script(Script::new(references.clone(), activity)));
        let footprint = |touched: &Vec<u64>| touched.iter().map(|bits| bits.count_ones() as usize).sum();
        Work {
            programs: listed.iter().flatten().map(script).collect(),
            listed: listed.map(OnceCell::from).unwrap_or_default(),
            listing: Rc::default(),
            lengths: take(&mut self.lengths),
            pages: layout.pages(),
            footprints: self.touched.iter().map(footprint).collect(),
            regions: layout.regions,
            answer: None,
            names,
        }
    }
}

/// Runs each thread in turn as far as its next barrier.
struct DryRun {
    fresh: Vec<Program>,
    running: Vec<Program>,
    words: Vec<u32>,
    thread: usize,
}

impl DryRun {
    fn new(programs: Vec<Program>, pages: usize) -> Self {
        Self { fresh: programs.clone(), running: programs, words: vec![0; pages * PAGE_WORDS], thread: 0 }
    }

    /// Says whether all have ended.
    fn advance(&mut self, log: &mut Log) -> bool {
        for _ in 0..SLICE {
            let mut memory = Logged { words: &mut self.words, log, thread: self.thread };
            match self.running[self.thread].step(&mut memory).expect("plain memory never stops") {
                Status::Working => {}
                Status::Done if self.thread + 1 == self.running.len() => return true,
                Status::Barrier | Status::Done => self.thread = (self.thread + 1) % self.running.len(),
            }
        }
        false
    }
}

struct Logged<'a> {
    words: &'a mut [u32],
    log: &'a mut Log,
    thread: usize,
}

impl Logged<'_> {
    #[inline]
    fn word(&mut self, address: u64, write: bool) -> &mut u32 {
        self.log.push(self.thread, ((address as usize / PAGE_BYTES) as u32) << 1 | u32::from(write));
        &mut self.words[address as usize / WORD_BYTES]
    }
}

impl Memory for Logged<'_> {
    #[inline]
    fn read(&mut self, address: u64) -> Result<u32, Stopped> {
        Ok(*self.word(address, false))
    }

    #[inline]
    fn write(&mut self, address: u64, value: u32) -> Result<(), Stopped> {
        *self.word(address, true) = value;
        Ok(())
    }
}
