//! The shape of a channel, and the bank and row of each address.

use crate::request::LINE_BYTES;
use crate::spec::{ChannelSpec, Standard};
use numalab_base::{Problem, Result};

/// Sets of banks are the bits of one word.
const MOST_BANKS: u32 = 64;

/// From the lowest bit up, an address holds the column, the rows kept together, the bank group, the bank,
/// the rank and the rest of the row. A bank's index is those three middle fields.
#[derive(Debug, Clone, Copy)]
pub struct Geometry {
    pub ranks: usize,
    pub groups: usize,
    pub banks_per_rank: usize,
    column_bits: u32,
    together_bits: u32,
    bank_bits: u32,
}

/// The base-2 logarithm of a key's value.
pub fn bits_of(key: &str, value: u32) -> Result<u32> {
    let refusal = || {
        Problem::at_key(key, format!("{value} is not a power of two, so no bits of an address can select it"))
    };
    value.is_power_of_two().then(|| value.ilog2()).ok_or_else(refusal)
}

impl Geometry {
    pub fn new(spec: &ChannelSpec) -> Result<Self> {
        let (groups, row_bytes) = if spec.standard == Standard::Ddr5_4800 { (8, 4096) } else { (4, 8192) };
        let groups = spec.bank_groups.unwrap_or(groups);
        let bank_bits = bits_of("channel.ranks", spec.ranks)?
            + bits_of("channel.bank_groups", groups)?
            + bits_of("channel.banks_per_group", spec.banks_per_group)?;
        if 1 << bank_bits > MOST_BANKS {
            let message =
                format!("that makes {} banks, and at most {MOST_BANKS} can be simulated", 1 << bank_bits);
            return Err(Problem::at_key("channel.ranks", message));
        }
        Ok(Self {
            ranks: spec.ranks as usize,
            groups: groups as usize,
            banks_per_rank: (groups * spec.banks_per_group) as usize,
            column_bits: bits_of("channel.row_bytes", spec.row_bytes.unwrap_or(row_bytes))?
                - LINE_BYTES.ilog2(),
            together_bits: bits_of("channel.rows_together", spec.rows_together)?,
            bank_bits,
        })
    }

    pub fn banks(&self) -> usize {
        1 << self.bank_bits
    }

    pub fn row_lines(&self) -> u64 {
        1 << self.column_bits
    }

    pub fn rank_of(&self, bank: usize) -> usize {
        bank >> self.banks_per_rank.trailing_zeros()
    }

    /// Counted over all ranks.
    pub fn group_of(&self, bank: usize) -> usize {
        self.rank_of(bank) * self.groups + (bank & (self.groups - 1))
    }

    /// The bank and the row of a line.
    pub fn locate(&self, line: u64) -> (usize, u64) {
        let (column_free, together) = (line >> self.column_bits, self.together_bits);
        let (within, above) = split(column_free, together);
        let (bank, upper) = split(above, self.bank_bits);
        (bank as usize, upper << together | within)
    }

    pub fn line_at(&self, bank: usize, row: u64, column: u64) -> u64 {
        let (within, upper) = split(row, self.together_bits);
        (((upper << self.bank_bits | bank as u64) << self.together_bits | within) << self.column_bits)
            | column
    }

    /// Moves a line so that consecutive rows' worth of addresses lie in consecutive banks. No two lines collide.
    pub fn stride(&self, line: u64) -> u64 {
        let (column, piece) = split(line, self.column_bits);
        let (bank, row) = split(piece, self.bank_bits);
        self.line_at(bank as usize, row, column)
    }
}

/// The lowest bits, and the rest.
fn split(value: u64, bits: u32) -> (u64, u64) {
    (value & ((1 << bits) - 1), value >> bits)
}
