//! The bytes on the memory servers: splitting pages, XOR, storing, fetching and repairing.

use super::layout::{Layout, MOST_SERVERS, Piece, ServerSet, members};
use crate::views::{ByteRow, PieceKind, RepairView};
use std::rc::Rc;

const PARITY: Piece = Piece { kind: PieceKind::Parity, index: 0 };
/// Overwrites a failed server's pieces, so that nothing can come back but through a repair.
const ERASED: u8 = 0xEE;
const SHOWN_BYTES: usize = 16;

#[derive(Clone)]
pub struct Store {
    pub layout: Layout,
    /// How many real bytes a page has.
    length: usize,
    /// Snapshots of a run share the pages that have not changed between them.
    pages: Vec<Rc<Stored>>,
    stored_bytes: [u64; MOST_SERVERS],
    /// What each server holds when it lacks nothing.
    due_bytes: [u64; MOST_SERVERS],
}

#[derive(Clone)]
struct Stored {
    held: ServerSet,
    /// How often the page has been written.
    version: u32,
    /// The pieces at their [`Layout::range`]. Copies, being equal, share their bytes.
    bytes: Box<[u8]>,
}

/// A page has too few pieces left.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Lost;

impl Store {
    /// `fill` gives each page its first contents; it gets zeros.
    pub fn new(layout: Layout, pages: usize, length: usize, mut fill: impl FnMut(u32, &mut [u8])) -> Self {
        let mut store = Self { layout, length, pages: Vec::new(), stored_bytes: [0; _], due_bytes: [0; _] };
        for page in 0..pages as u32 {
            let mut contents = vec![0; length];
            fill(page, &mut contents);
            let stored = store.encode(page, &contents, layout.holders(page), 0);
            store.account(page, 0, stored.held);
            store.pages.push(Rc::new(stored));
        }
        Self { due_bytes: store.stored_bytes, ..store }
    }

    pub fn page_count(&self) -> u32 {
        self.pages.len() as u32
    }

    pub(crate) fn page_length(&self) -> usize {
        self.length
    }

    /// The servers that have their piece of the page.
    pub fn held(&self, page: u32) -> ServerSet {
        self.pages[page as usize].held
    }

    pub(crate) fn is_readable(&self, page: u32) -> bool {
        self.held(page).count_ones() as usize >= self.layout.needed()
    }

    pub fn version(&self, page: u32) -> u32 {
        self.pages[page as usize].version
    }

    pub fn stored_bytes(&self, server: usize) -> u64 {
        self.stored_bytes[server]
    }

    pub(crate) fn due_bytes(&self, server: usize) -> u64 {
        self.due_bytes[server]
    }

    /// Stores the pieces of the servers in `reached`. The others no longer have the page.
    pub fn write(&mut self, page: u32, contents: &[u8], reached: ServerSet) {
        let stored = self.encode(page, contents, reached, self.version(page) + 1);
        self.account(page, self.held(page), stored.held);
        self.pages[page as usize] = Rc::new(stored);
    }

    /// Puts the page together from the pieces of the servers in `heard`. Returns the server whose stripe it
    /// had to repair, if any.
    pub fn read(&self, page: u32, heard: ServerSet, contents: &mut [u8]) -> Result<Option<usize>, Lost> {
        let (heard, mut repaired) = (heard & self.held(page), None);
        if (heard.count_ones() as usize) < self.layout.needed() {
            return Err(Lost);
        }
        for server in members(self.layout.holders(page)) {
            let piece = self.layout.piece(page, server);
            let range = self.layout.range(piece, self.length);
            match (piece.kind, heard >> server & 1 == 1) {
                (PieceKind::Whole | PieceKind::Copy, true) => {
                    contents.copy_from_slice(self.piece(page, server));
                    break;
                }
                (PieceKind::Stripe, true) => contents[range].copy_from_slice(self.piece(page, server)),
                (PieceKind::Stripe, false) => {
                    contents[range.clone()].copy_from_slice(&self.xor_of(page, heard)[..range.len()]);
                    repaired = Some(server);
                }
                _ => {}
            }
        }
        Ok(repaired)
    }

    /// Gives a server its piece of a readable page back, from the pieces of the others.
    pub fn restore(&mut self, page: u32, server: usize) {
        let (held, range) =
            (self.held(page), self.layout.range(self.layout.piece(page, server), self.length));
        let rebuilt = self.layout.level.has_parity().then(|| self.xor_of(page, held));
        let stored = Rc::make_mut(&mut self.pages[page as usize]);
        if let Some(rebuilt) = rebuilt {
            stored.bytes[range.clone()].copy_from_slice(&rebuilt[..range.len()]);
        }
        stored.held |= 1 << server;
        self.account(page, held, held | 1 << server);
    }

    pub fn erase(&mut self, server: usize) {
        for (page, stored) in (0..).zip(&mut self.pages).filter(|(_, stored)| stored.held >> server & 1 == 1)
        {
            let (stored, piece) = (Rc::make_mut(stored), self.layout.piece(page, server));
            stored.held &= !(1 << server);
            if piece.kind != PieceKind::Copy || stored.held == 0 {
                stored.bytes[self.layout.range(piece, self.length)].fill(ERASED);
            }
        }
        self.stored_bytes[server] = 0;
    }

    /// A few bytes of a repair that [`Self::read`] has made into `contents`, where most is going on.
    pub fn repair_view(&self, page: u32, heard: ServerSet, missing: usize, contents: &[u8]) -> RepairView {
        let rebuilt = &contents[self.layout.range(self.layout.piece(page, missing), self.length)];
        let offset = rebuilt.iter().position(|byte| *byte != 0).unwrap_or(0) / SHOWN_BYTES * SHOWN_BYTES;
        let shown = offset..rebuilt.len().min(offset + SHOWN_BYTES);
        let row = |server: usize, bytes: &[u8]| {
            let Piece { kind, index } = self.layout.piece(page, server);
            let bytes = shown.clone().map(|at| bytes.get(at).copied().unwrap_or(0)).collect();
            ByteRow { server: server as u32, kind, index: index as u32, bytes }
        };
        RepairView {
            offset: offset as u32,
            survivors: members(heard).map(|server| row(server, self.piece(page, server))).collect(),
            rebuilt: row(missing, rebuilt),
        }
    }

    /// Roughly what a clone occupies once every page has changed.
    pub fn size_bytes(&self) -> usize {
        self.pages.len() * (64 + self.pages[0].bytes.len())
    }

    fn piece(&self, page: u32, server: usize) -> &[u8] {
        &self.pages[page as usize].bytes[self.layout.range(self.layout.piece(page, server), self.length)]
    }

    /// A short stripe counts as ending in zero.
    fn xor_of(&self, page: u32, servers: ServerSet) -> Vec<u8> {
        let mut sum = vec![0; self.layout.range(PARITY, self.length).len()];
        members(servers).for_each(|server| xor_into(&mut sum, self.piece(page, server)));
        sum
    }

    fn encode(&self, page: u32, contents: &[u8], held: ServerSet, version: u32) -> Stored {
        let range = |piece| self.layout.range(piece, self.length);
        let has_parity = self.layout.level.has_parity();
        let mut bytes = vec![0; if has_parity { range(PARITY).end } else { self.length }];
        let (data, parity) = bytes.split_at_mut(self.length);
        data.copy_from_slice(contents);
        for index in (0..self.layout.needed()).filter(|_| has_parity) {
            xor_into(parity, &data[range(Piece { kind: PieceKind::Stripe, index })]);
        }
        for server in members(self.layout.holders(page) & !held) {
            let piece = self.layout.piece(page, server);
            if piece.kind != PieceKind::Copy {
                bytes[range(piece)].fill(ERASED);
            }
        }
        Stored { held, version, bytes: bytes.into() }
    }

    fn account(&mut self, page: u32, before: ServerSet, after: ServerSet) {
        for server in members(before ^ after) {
            let (bytes, total) =
                (self.layout.stored_bytes(page, server) as u64, &mut self.stored_bytes[server]);
            *total = if after >> server & 1 == 1 { *total + bytes } else { *total - bytes };
        }
    }
}

fn xor_into(sum: &mut [u8], bytes: &[u8]) {
    sum.iter_mut().zip(bytes).for_each(|(sum, byte)| *sum ^= byte);
}
