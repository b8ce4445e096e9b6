//! LRU's faults at every memory size, from one pass. A reference hits exactly when there are more frames
//! than other pages used since its own page last was: its stack distance.
//!
//! Each page holds a stamp that rises with the time of its last use, and a Fenwick tree counts the
//! stamps in use. When stamps run out they are dealt afresh, so the tree's size follows the pages.

use super::NONE;
use std::rc::Rc;

/// For LRU that sees every access.
pub struct LruCurve {
    references: Rc<[u32]>,
    position: usize,
    /// By page.
    stamps: Vec<u32>,
    /// By stamp: the page that was given it, and may have a newer one by now.
    holders: Vec<u32>,
    tree: Vec<u32>,
    distinct: u32,
    /// By stack distance.
    hits: Vec<u64>,
    /// By frames, once the pass is over.
    faults: Vec<u64>,
}

impl LruCurve {
    pub fn new(references: Rc<[u32]>, pages: usize) -> Self {
        Self {
            references,
            position: 0,
            stamps: vec![NONE; pages],
            holders: Vec::new(),
            tree: vec![0; 2 * pages],
            distinct: 0,
            hits: vec![0; pages],
            faults: Vec::new(),
        }
    }

    /// When the pass is over, gives the faults by number of frames, from none to one for each page.
    pub fn advance(&mut self, max_references: usize) -> Option<&[u64]> {
        let references = self.references.clone();
        let end = self.position.saturating_add(max_references).min(references.len());
        references[self.position..end].iter().for_each(|reference| self.visit(reference >> 1));
        self.position = end;
        if end < references.len() {
            return None;
        }
        let mut faults = end as u64;
        self.faults = vec![faults];
        self.faults.extend(self.hits.iter().map(|hits| {
            faults -= hits;
            faults
        }));
        Some(&self.faults)
    }

    /// The pass must be over.
    pub fn faults(&self, frames: usize) -> u64 {
        *self.faults.get(frames).or(self.faults.last()).expect("the pass is over")
    }

    fn visit(&mut self, page: u32) {
        if self.holders.last() == Some(&page) {
            self.hits[0] += 1;
            return;
        }
        if self.holders.len() == self.tree.len() {
            self.restamp();
        }
        match self.stamps[page as usize] {
            NONE => self.distinct += 1,
            stamp => {
                let distance = self.distinct - self.held_up_to(stamp as usize);
                self.hits[distance as usize] += 1;
                self.add(stamp as usize, -1);
            }
        }
        self.stamps[page as usize] = self.holders.len() as u32;
        self.add(self.holders.len(), 1);
        self.holders.push(page);
    }

    fn restamp(&mut self) {
        let mut held = 0;
        for stamp in 0..self.holders.len() {
            let page = self.holders[stamp];
            if self.stamps[page as usize] == stamp as u32 {
                self.stamps[page as usize] = held as u32;
                self.holders[held] = page;
                held += 1;
            }
        }
        self.holders.truncate(held);
        // Node i counts the stamps from i & (i + 1) to i, and now exactly those below `held` are in use.
        for (node, count) in self.tree.iter_mut().enumerate() {
            *count = (node + 1).min(held).saturating_sub(node & (node + 1)) as u32;
        }
    }

    fn held_up_to(&self, stamp: usize) -> u32 {
        let (mut end, mut held) = (stamp + 1, 0);
        while end > 0 {
            held += self.tree[end - 1];
            end &= end - 1;
        }
        held
    }

    fn add(&mut self, mut node: usize, change: i32) {
        while let Some(count) = self.tree.get_mut(node) {
            *count = count.wrapping_add_signed(change);
            node |= node + 1;
        }
    }
}
