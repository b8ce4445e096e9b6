//! Empties the kernel's rings on a thread of its own.
//!
//! A program with more threads than CPUs leaves the recorder a small share of one. Copying records fits in that share
//! even while the program faults in gigabytes. Decoding them does not, and can wait.

use super::attributes::{Attributes, DUMMY, SOFTWARE, flag};
use crate::kernel::{self, Handle, Ring, Subject};
use std::io;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

/// The largest that locked memory allows is taken. Any user may have the last but one.
const RING_BYTES: [usize; 5] = [4 << 20, 2 << 20, 1 << 20, 512 << 10, 32 << 10];
const MOST_BYTES_IN_ALL: usize = 64 << 20;
/// The thread is woken when a ring is filled to this part.
const WAKING_PART: usize = 16;
/// With so much waiting, the rings are left to overflow, and the kernel counts what is lost.
const MOST_WAITING_BYTES: usize = 256 << 20;
/// So long may it take the thread to notice that it is to end.
const LONGEST_SLEEP: Duration = Duration::from_millis(50);

pub enum Failure {
    Opening(io::Error),
    Mapping(io::Error),
}

/// One for each CPU.
pub fn open(cpus: &[u32]) -> Result<Vec<Ring>, Failure> {
    let of_size = |bytes: usize| {
        // An event of our own owns each ring, so that it outlives any thread that writes to it.
        let owner = Attributes {
            flags: flag::USER_ONLY | flag::WATERMARK,
            waking_bytes: (bytes / WAKING_PART) as u32,
            ..Attributes::generic("dummy", SOFTWARE, DUMMY)
        };
        let handle = |cpu| Handle::open(&owner.bytes(), Subject::Own, cpu, None).map_err(Failure::Opening);
        cpus.iter()
            .map(|&cpu| handle(cpu)?.into_ring(bytes).map_err(Failure::Mapping))
            .collect::<Result<Vec<_>, _>>()
    };
    let [larger @ .., usual, smallest] = RING_BYTES;
    let mut sizes = larger.into_iter().filter(|bytes| bytes * cpus.len() <= MOST_BYTES_IN_ALL).chain([usual]);
    sizes.find_map(|bytes| of_size(bytes).ok()).map_or_else(|| of_size(smallest), Ok)
}

struct Shared {
    /// The rings, and the records that have been taken from them.
    state: Mutex<(Vec<Ring>, Vec<u8>)>,
    is_over: AtomicBool,
}

impl Shared {
    fn collect(&self) -> MutexGuard<'_, (Vec<Ring>, Vec<u8>)> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let (rings, waiting) = &mut *state;
        if waiting.len() < MOST_WAITING_BYTES {
            rings.iter_mut().for_each(|ring| ring.drain(waiting, RING_BYTES[0]));
        }
        state
    }
}

pub struct Collector {
    shared: Arc<Shared>,
    /// Started by the first [`Self::take`], since many samplers are opened only to see whether they can be.
    thread: Option<JoinHandle<()>>,
}

impl Collector {
    pub fn new(rings: Vec<Ring>) -> Self {
        Self {
            shared: Arc::new(Shared {
                state: Mutex::new((rings, Vec::new())),
                is_over: AtomicBool::new(false),
            }),
            thread: None,
        }
    }

    /// Replaces `records` with all that have come.
    pub fn take(&mut self, records: &mut Vec<u8>) {
        records.clear();
        let mut state = self.shared.collect();
        std::mem::swap(records, &mut state.1);
        if self.thread.is_none() {
            let (shared, mut alarm) = (self.shared.clone(), kernel::Alarm::of(&state.0));
            let work = move || {
                while !shared.is_over.load(Relaxed) {
                    if alarm.wait(LONGEST_SLEEP) {
                        drop(shared.collect());
                    }
                }
            };
            // Without the thread, each call still empties the rings.
            self.thread = std::thread::Builder::new().name("numalab-rings".into()).spawn(work).ok();
        }
    }
}

/// Waits, because locked memory may not allow the next rings beside these.
impl Drop for Collector {
    fn drop(&mut self) {
        self.shared.is_over.store(true, Relaxed);
        self.thread.take().map(JoinHandle::join);
    }
}
