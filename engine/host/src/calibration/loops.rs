//! The loops that are timed, and the pinned threads that run them.

use crate::kernel;
use numalab_model::machine::LINE_BYTES;
use std::hint::black_box;
use std::io;
use std::sync::{Barrier, OnceLock};
use std::time::{Duration, Instant};

const LINE_WORDS: usize = 8;
/// A stream looks at the clock after each block of 64 KiB. A paced one does after 4 KiB, so that its load is even.
const BLOCK_WORDS: usize = 8192;
const PACED_BLOCK_WORDS: usize = 512;
/// A chase stays within 2 MiB for a while, so that it measures memory and not page walks, also on small pages.
const WINDOW_WORDS: usize = 1 << 18;
/// It takes one line from each 512 bytes of the window, which leaves prefetchers no pattern and no neighbour to fetch.
const CELL_WORDS: usize = 64;
const CELLS: usize = WINDOW_WORDS / CELL_WORDS;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Loop {
    /// Loads that each wait for the one before.
    Chase,
    Read,
    /// Reads at no more than this many MB/s.
    PacedRead(f64),
    /// Each line is read, changed and written back.
    Update,
}

pub struct Worker<'a> {
    pub cpu: u32,
    pub work: Loop,
    pub words: &'a mut [u64],
    /// Where to begin, as a share of `words`.
    pub from: f64,
}

/// What one worker did while it was timed.
pub struct Tally {
    lines: usize,
    elapsed: Duration,
    /// Where it stopped, as a share of its words.
    pub reached: f64,
    /// The share of the time for which it had its CPU.
    pub on_cpu: f64,
}

impl Tally {
    /// The time that the thread spent waiting for its CPU is no latency of memory.
    pub fn latency_ns(&self) -> f64 {
        1e9 * self.on_cpu * self.elapsed.as_secs_f64() / self.lines as f64
    }
}

/// Of all the workers together.
pub fn mbps(tallies: &[Tally]) -> f64 {
    let seconds = tallies.iter().map(|tally| tally.elapsed).max().unwrap_or_default().as_secs_f64();
    LINE_BYTES * tallies.iter().map(|tally| tally.lines as f64).sum::<f64>() / seconds / 1e6
}

fn scrambled(number: u64) -> u64 {
    let product = number.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (product ^ product >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32
}

/// A part of the words for each CPU.
pub fn divided<'a>(words: &'a mut [u64], cpus: &[u32]) -> impl Iterator<Item = (u32, &'a mut [u64])> {
    let each = words.len() / cpus.len().max(1) / BLOCK_WORDS * BLOCK_WORDS;
    cpus.iter().copied().zip(words.chunks_exact_mut(each.max(BLOCK_WORDS)))
}

/// Places the pages. No two lines are equal, so that no hypervisor merges pages and no core guesses a value.
pub fn fill(words: &mut [u64], cpus: &[u32]) -> io::Result<()> {
    let each = words.len().div_ceil(cpus.len()).next_multiple_of(WINDOW_WORDS);
    let parts = Vec::from_iter(cpus.iter().zip(words.chunks_mut(each)));
    let filled = in_threads(parts, |(&cpu, part)| {
        kernel::run_on(&[cpu])?;
        for line in part.chunks_exact_mut(LINE_WORDS) {
            line[0] = scrambled(line.as_ptr() as u64);
        }
        Ok(())
    });
    filled.map(drop)
}

fn in_threads<T: Send, R: Send>(
    items: Vec<T>,
    work: impl Fn(T) -> io::Result<R> + Sync,
) -> io::Result<Vec<R>> {
    std::thread::scope(|scope| {
        let threads = Vec::from_iter(items.into_iter().map(|item| scope.spawn(|| work(item))));
        threads.into_iter().map(|thread| thread.join().expect("the loops do not panic")).collect()
    })
}

/// Runs all the workers at once, and times them over the same stretch.
pub fn run(workers: Vec<Worker>, time: Duration) -> io::Result<Vec<Tally>> {
    let (ready, start) = (Barrier::new(workers.len()), OnceLock::new());
    in_threads(workers, |worker| {
        let pinned = kernel::run_on(&[worker.cpu]);
        ready.wait();
        pinned?;
        // The first part is not timed: threads wake, clocks rise, and caches fill with lines to write back.
        let start = *start.get_or_init(|| Instant::now() + time / 5);
        let mut cursor = Cursor::new(worker);
        cursor.work_until(start);
        let (lines, cpu_time) = kernel::costed(|| cursor.work_until(start + time * 4 / 5));
        let (elapsed, reached) = (start.elapsed(), cursor.at as f64 / cursor.words.len() as f64);
        Ok(Tally { lines, elapsed, reached, on_cpu: cpu_time.div_duration_f64(elapsed) })
    })
}

struct Cursor<'a> {
    work: Loop,
    words: &'a mut [u64],
    at: usize,
    block_words: usize,
    /// The order in which a chase visits a window's cells.
    cells: Vec<u16>,
}

impl<'a> Cursor<'a> {
    fn new(Worker { work, words, from, .. }: Worker<'a>) -> Self {
        let (block_words, mut cells) = match work {
            Loop::Chase => (WINDOW_WORDS, Vec::from_iter(0..CELLS as u16)),
            Loop::PacedRead(_) => (PACED_BLOCK_WORDS, Vec::new()),
            Loop::Read | Loop::Update => (BLOCK_WORDS, Vec::new()),
        };
        numalab_base::Random::new(from.to_bits(), "chase").shuffle(&mut cells);
        let at = (from * words.len() as f64) as usize / block_words * block_words;
        Self { work, words, at, block_words, cells }
    }

    /// Does at least one block, and gives the number of lines.
    fn work_until(&mut self, end: Instant) -> usize {
        let (began, mut lines) = (Instant::now(), 0);
        loop {
            if self.at + self.block_words > self.words.len() {
                self.at = 0;
            }
            let block = &mut self.words[self.at..self.at + self.block_words];
            lines += match self.work {
                Loop::Chase => chase(block, &self.cells),
                Loop::Read | Loop::PacedRead(_) => read(block),
                Loop::Update => update(block),
            };
            self.at += self.block_words;
            if let Loop::PacedRead(mbps) = self.work {
                let due = end.min(began + Duration::from_secs_f64(lines as f64 * LINE_BYTES / (1e6 * mbps)));
                while Instant::now() < due {}
            }
            if Instant::now() >= end {
                return lines;
            }
        }
    }
}

/// One word brings its whole line, so the loop needs no vector instructions to outrun any memory.
fn read(block: &[u64]) -> usize {
    black_box(block.chunks_exact(LINE_WORDS).fold(0, |sum, line| sum ^ line[0]));
    block.len() / LINE_WORDS
}

/// Every word changes, as in a real program. With one word of each line, an EPYC seemed a quarter faster.
fn update(block: &mut [u64]) -> usize {
    block.iter_mut().for_each(|word| *word = word.wrapping_add(1));
    black_box(block).len() / LINE_WORDS
}

/// Each address has the last value added to it, masked to zero. The core cannot know that, so it waits for the value.
/// That needs no chain of pointers, which would take long to build and which updates would destroy.
fn chase(window: &[u64], cells: &[u16]) -> usize {
    let (zero, salt) = (black_box(0), window[0]);
    let last = cells.iter().fold(salt, |value, &cell| {
        let line = scrambled(salt ^ u64::from(cell)) as usize % (CELL_WORDS / LINE_WORDS);
        window[usize::from(cell) * CELL_WORDS + line * LINE_WORDS + (value & zero) as usize]
    });
    black_box(last);
    cells.len()
}
