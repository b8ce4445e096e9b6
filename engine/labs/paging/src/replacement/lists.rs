//! Doubly linked lists of small numbers, threaded through an array: every operation takes constant time.

use super::{NONE, reach};

/// The ends of one list. Its items' neighbours are in a [`Links`].
#[derive(Debug, Clone, Copy)]
pub(super) struct List {
    front: u32,
    back: u32,
}

impl Default for List {
    fn default() -> Self {
        Self { front: NONE, back: NONE }
    }
}

impl List {
    #[inline]
    pub fn front(&self) -> Option<u32> {
        (self.front != NONE).then_some(self.front)
    }
}

#[derive(Debug, Clone, Copy, Default)]
struct Link {
    previous: u32,
    next: u32,
}

/// Serves any number of lists, as long as an item is in one at a time.
#[derive(Debug, Clone, Default)]
pub(super) struct Links(Vec<Link>);

impl Links {
    #[inline]
    pub fn next(&self, item: u32) -> Option<u32> {
        Some(self.0[item as usize].next).filter(|&next| next != NONE)
    }

    #[inline]
    pub fn push_back(&mut self, list: &mut List, item: u32) {
        self.insert(list, item, list.back, NONE);
    }

    /// After no item means at the front.
    #[inline]
    pub fn insert_after(&mut self, list: &mut List, previous: Option<u32>, item: u32) {
        let next = previous.map_or(list.front, |previous| self.0[previous as usize].next);
        self.insert(list, item, previous.unwrap_or(NONE), next);
    }

    #[inline]
    pub fn remove(&mut self, list: &mut List, item: u32) {
        let Link { previous, next } = self.0[item as usize];
        *self.forward(list, previous) = next;
        *self.backward(list, next) = previous;
    }

    #[inline]
    fn insert(&mut self, list: &mut List, item: u32, previous: u32, next: u32) {
        *reach(&mut self.0, item) = Link { previous, next };
        *self.forward(list, previous) = item;
        *self.backward(list, next) = item;
    }

    #[inline]
    fn forward<'a>(&'a mut self, list: &'a mut List, from: u32) -> &'a mut u32 {
        self.0.get_mut(from as usize).map_or(&mut list.front, |link| &mut link.next)
    }

    #[inline]
    fn backward<'a>(&'a mut self, list: &'a mut List, from: u32) -> &'a mut u32 {
        self.0.get_mut(from as usize).map_or(&mut list.back, |link| &mut link.previous)
    }

    pub fn size_bytes(&self) -> usize {
        size_of_val(&self.0[..])
    }
}

/// One list with links of its own.
#[derive(Debug, Clone, Default)]
pub(super) struct Queue {
    links: Links,
    list: List,
}

impl Queue {
    #[inline]
    pub fn push(&mut self, item: u32) {
        self.links.push_back(&mut self.list, item);
    }

    /// The queue is not empty.
    #[inline]
    pub fn pop(&mut self) -> u32 {
        let item = self.list.front;
        self.remove(item);
        item
    }

    #[inline]
    pub fn remove(&mut self, item: u32) {
        self.links.remove(&mut self.list, item);
    }

    #[inline]
    pub fn move_to_back(&mut self, item: u32) {
        if item != self.list.back {
            self.remove(item);
            self.push(item);
        }
    }

    pub fn size_bytes(&self) -> usize {
        self.links.size_bytes()
    }
}
