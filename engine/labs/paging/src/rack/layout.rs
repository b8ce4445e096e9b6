//! Which piece of a page each server holds, under each RAID level.

use crate::spec::{Level, RaidSpec, Stripes};
use crate::views::PieceKind;
use crate::work::PAGE_BYTES;
use numalab_base::{Problem, Result};
use std::ops::Range;

pub(crate) const MOST_SERVERS: usize = 16;

/// A bit for each server.
pub type ServerSet = u16;

pub fn members(set: ServerSet) -> impl Iterator<Item = usize> + Clone {
    let without_lowest = |rest: &ServerSet| Some(rest & (rest - 1)).filter(|rest| *rest != 0);
    std::iter::successors((set != 0).then_some(set), without_lowest)
        .map(|rest| rest.trailing_zeros() as usize)
}

impl Level {
    pub const ALL: [Self; 5] = [Self::None, Self::Raid0, Self::Raid1, Self::Raid4, Self::Raid5];

    pub fn id(self) -> &'static str {
        ["none", "raid0", "raid1", "raid4", "raid5"][self as usize]
    }

    pub fn label(self) -> &'static str {
        ["No RAID", "RAID 0", "RAID 1", "RAID 4", "RAID 5"][self as usize]
    }

    pub(crate) fn has_parity(self) -> bool {
        matches!(self, Self::Raid4 | Self::Raid5)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Piece {
    pub kind: PieceKind,
    /// Which stripe or copy.
    pub index: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    pub level: Level,
    pub servers: usize,
    pub padded: bool,
}

impl Layout {
    pub fn new(raid: &RaidSpec, servers: u32) -> Result<Self> {
        if raid.level.has_parity() && servers < 3 {
            let message = format!(
                "{} needs at least 3 servers, two for stripes and one for their parity, and the rack has {servers}",
                raid.level.label()
            );
            return Err(Problem::new(message).hint("Add a server, or mirror two with RAID 1."));
        }
        Ok(Self { level: raid.level, servers: servers as usize, padded: raid.stripes == Stripes::Padded })
    }

    /// How many of a page's pieces it takes to read it. Any of them will do.
    pub fn needed(&self) -> usize {
        match self.level {
            Level::None | Level::Raid1 => 1,
            Level::Raid0 => self.servers,
            Level::Raid4 | Level::Raid5 => self.servers - 1,
        }
    }

    pub fn failures_survived(&self) -> usize {
        self.holders(0).count_ones() as usize - self.needed()
    }

    pub fn holders(&self, page: u32) -> ServerSet {
        match self.level {
            Level::None => 1 << (page as usize % self.servers),
            _ => ServerSet::MAX >> (MOST_SERVERS - self.servers),
        }
    }

    /// For a server among the page's [`Self::holders`].
    pub fn piece(&self, page: u32, server: usize) -> Piece {
        let parity = if self.level == Level::Raid5 { page as usize % self.servers } else { self.servers - 1 };
        let (kind, index) = match self.level {
            Level::None => (PieceKind::Whole, 0),
            Level::Raid0 => (PieceKind::Stripe, server),
            Level::Raid1 => (PieceKind::Copy, server),
            _ if server == parity => (PieceKind::Parity, 0),
            _ => (PieceKind::Stripe, server - usize::from(server > parity)),
        };
        Piece { kind, index }
    }

    /// Where a piece lies in a page of `length` bytes that is followed by its parity. The first stripes
    /// take a byte more each when the length does not divide, and parity is as long as the longest.
    pub fn range(&self, piece: Piece, length: usize) -> Range<usize> {
        let (share, left_over) = (length / self.needed(), length % self.needed());
        let start = |stripe: usize| stripe * share + stripe.min(left_over);
        match piece.kind {
            PieceKind::Whole | PieceKind::Copy => 0..length,
            PieceKind::Stripe => start(piece.index)..start(piece.index + 1),
            PieceKind::Parity => length..length + start(1),
        }
    }

    /// What the piece takes on the wire and on its server.
    pub fn stored_bytes(&self, page: u32, server: usize) -> usize {
        if self.padded { PAGE_BYTES } else { self.range(self.piece(page, server), PAGE_BYTES).len() }
    }

    /// A server holds a piece of one page in this many.
    fn turn(&self) -> usize {
        self.servers / self.holders(0).count_ones() as usize
    }

    /// The room that a server's heap has given to the pages before this one.
    pub(crate) fn heap_offset(&self, page: usize) -> u64 {
        let room = if self.padded { PAGE_BYTES } else { PAGE_BYTES.div_ceil(self.needed()) };
        (page / self.turn()) as u64 * room as u64
    }

    /// Bytes stored for each byte of data.
    pub fn storage_factor(&self) -> f64 {
        members(self.holders(0)).map(|server| self.stored_bytes(0, server)).sum::<usize>() as f64
            / PAGE_BYTES as f64
    }
}
