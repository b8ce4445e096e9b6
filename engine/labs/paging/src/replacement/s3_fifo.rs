//! S3-FIFO, with the rounding and warm-up of libCacheSim. New pages wait in a small queue, and only those
//! used there move on to the main one. A ghost queue remembers the others' numbers, and a page that
//! returns while it is remembered goes straight to the main queue.

use super::lists::Queue;
use super::{Entry, Policy, Setup, Table, reach};
use numalab_lab::ParameterInfo;
use std::collections::VecDeque;

pub const ENTRY: Entry = Entry {
    aliases: &["s3fifo"],
    ..Entry::new(
        "s3-fifo",
        "S3-FIFO",
        "Tries new pages in a small queue, and keeps in the main one those that are used again.",
        &[SMALL, GHOST, PROMOTE],
        build,
    )
};

const SMALL: ParameterInfo = ParameterInfo::number(
    "small_pct",
    "Small queue",
    [1.0, 10.0, 90.0],
    "%",
    "The share of the frames that new pages get, at least one frame.",
);
const GHOST: ParameterInfo = ParameterInfo::number(
    "ghost_pct",
    "Ghost queue",
    [0.0, 90.0, 400.0],
    "%",
    "How many pages evicted from the small queue are remembered, as a share of the frames.",
);
const PROMOTE: ParameterInfo = ParameterInfo::number(
    "promote_after",
    "Promote after",
    [1.0, 2.0, MOST_USES as f64],
    "uses",
    "How often a page must be used to move from the small queue to the main one.",
);

/// The counter has two bits.
const MOST_USES: u8 = 3;

fn build(setup: Setup) -> Box<dyn Policy> {
    let mut policy = S3Fifo {
        small_pct: setup.parameters.number(&SMALL),
        ghost_pct: setup.parameters.number(&GHOST),
        promote_after: setup.parameters.number(&PROMOTE).ceil() as u8,
        ..S3Fifo::default()
    };
    policy.resized(setup.table);
    Box::new(policy)
}

#[derive(Clone, Copy, Default)]
struct Standing {
    uses: u8,
    in_main: bool,
}

#[derive(Clone, Default)]
struct S3Fifo {
    small: VecDeque<u32>,
    main: VecDeque<u32>,
    ghosts: Ghosts,
    /// By slot.
    standings: Vec<Standing>,
    /// Until the first eviction, pages that overflow the small queue fill the main one.
    has_evicted: bool,
    small_frames: usize,
    ghost_pages: usize,
    small_pct: f64,
    ghost_pct: f64,
    promote_after: u8,
}

impl S3Fifo {
    /// None if every page in the small queue earns promotion.
    #[inline]
    fn evict_small(&mut self, table: &Table) -> Option<u32> {
        loop {
            let slot = self.small.pop_front()?;
            let standing = &mut self.standings[slot as usize];
            if standing.uses < self.promote_after {
                self.ghosts.remember(table.at(slot).page);
                return Some(slot);
            }
            *standing = Standing { uses: 0, in_main: true };
            self.main.push_back(slot);
        }
    }

    #[inline]
    fn evict_main(&mut self) -> u32 {
        loop {
            let slot = self.main.pop_front().expect("a page is resident");
            let uses = &mut self.standings[slot as usize].uses;
            if *uses == 0 {
                return slot;
            }
            *uses -= 1;
            self.main.push_back(slot);
        }
    }
}

impl Policy for S3Fifo {
    #[inline]
    fn loaded(&mut self, slot: u32, table: &Table) {
        let returns = self.ghosts.forget(table.at(slot).page);
        // Trimmed only now, so that a page's own victim cannot push it out of the ghost queue.
        self.ghosts.trim(self.ghost_pages);
        let in_main = returns || (!self.has_evicted && self.small.len() >= self.small_frames);
        if in_main { &mut self.main } else { &mut self.small }.push_back(slot);
        *reach(&mut self.standings, slot) = Standing { uses: 0, in_main };
    }

    #[inline]
    fn used(&mut self, slot: u32, _write: bool, _: &Table) {
        let uses = &mut self.standings[slot as usize].uses;
        *uses = (*uses + 1).min(MOST_USES);
    }

    #[inline]
    fn evict(&mut self, table: &Table) -> u32 {
        self.has_evicted = true;
        if self.main.len() > table.frames - self.small_frames {
            return self.evict_main();
        }
        self.evict_small(table).unwrap_or_else(|| self.evict_main())
    }

    fn resized(&mut self, table: &Table) {
        let share = |pct: f64| (table.frames as f64 * pct / 100.0) as usize;
        self.small_frames = share(self.small_pct).max(1);
        self.ghost_pages = share(self.ghost_pct);
        self.ghosts.trim(self.ghost_pages);
    }

    fn note(&self, slot: u32, _: &Table) -> Option<String> {
        let Standing { uses, in_main } = self.standings[slot as usize];
        let queue = if in_main { "main queue" } else { "small queue" };
        Some(if uses == 0 { queue.into() } else { format!("{queue}, count {uses}") })
    }

    fn size_bytes(&self) -> usize {
        let ghosts = self.ghosts.queue.size_bytes() + self.ghosts.remembered.len();
        ghosts + (self.small.len() + self.main.len()) * size_of::<u32>() + size_of_val(&self.standings[..])
    }
}

/// Evicted pages, oldest first.
#[derive(Clone, Default)]
struct Ghosts {
    queue: Queue,
    /// By page.
    remembered: Vec<bool>,
    count: usize,
}

impl Ghosts {
    #[inline]
    fn remember(&mut self, page: u32) {
        self.queue.push(page);
        *reach(&mut self.remembered, page) = true;
        self.count += 1;
    }

    /// Whether the page was remembered.
    #[inline]
    fn forget(&mut self, page: u32) -> bool {
        let remembered = self.remembered.get_mut(page as usize).is_some_and(std::mem::take);
        if remembered {
            self.queue.remove(page);
            self.count -= 1;
        }
        remembered
    }

    #[inline]
    fn trim(&mut self, most: usize) {
        while self.count > most {
            self.remembered[self.queue.pop() as usize] = false;
            self.count -= 1;
        }
    }
}
