//! When each page is used next: what the optimum knows and no real policy can.

use super::NONE;
use std::rc::Rc;

pub struct Future {
    references: Rc<[u32]>,
    /// By position: the next one with the same page, or `NONE`.
    next_uses: Vec<u32>,
}

impl Future {
    pub fn new(references: &[u32], pages: usize) -> Self {
        Self::sharing(references.into(), pages)
    }

    /// As [`Future::new`], without a copy of the references.
    pub fn sharing(references: Rc<[u32]>, pages: usize) -> Self {
        Foresight::new(references, pages).advance(usize::MAX).expect("no string is longer")
    }

    pub(super) fn references(&self) -> &[u32] {
        &self.references
    }

    #[inline]
    pub(super) fn next_use(&self, position: usize) -> Option<usize> {
        self.next_uses.get(position).filter(|&&next| next != NONE).map(|&next| next as usize)
    }
}

/// Works out a [`Future`] in slices, from the last reference to the first.
pub struct Foresight {
    references: Rc<[u32]>,
    next_uses: Vec<u32>,
    /// By page: its earliest position so far.
    earliest: Vec<u32>,
    left: usize,
}

impl Foresight {
    pub fn new(references: Rc<[u32]>, pages: usize) -> Self {
        let left = references.len();
        Self { references, next_uses: vec![0; left], earliest: vec![NONE; pages], left }
    }

    /// Yields the future once, after which it is spent.
    pub fn advance(&mut self, max_references: usize) -> Option<Future> {
        let start = self.left.saturating_sub(max_references);
        for position in (start..self.left).rev() {
            let earliest = &mut self.earliest[(self.references[position] >> 1) as usize];
            self.next_uses[position] = std::mem::replace(earliest, position as u32);
        }
        self.left = start;
        (start == 0).then(|| Future {
            references: self.references.clone(),
            next_uses: std::mem::take(&mut self.next_uses),
        })
    }
}
