//! libCacheSim's `oracleGeneral`: records of a time (u32), an id (u64), a size (u32) and the number of the
//! id's next request (i64), all little-endian, with no header.

use super::ids::Ids;
use super::{Access, Scan};
use crate::file::{File, Queue};
use crate::registry::{Format, Head, Open};
use crate::unpack::Unpacker;
use numalab_base::warning::Warning;
use numalab_base::{Progress, Result};
use numalab_model::trace::Op;

pub const FORMAT: Format = Format {
    id: "oracle-general",
    summary: "libCacheSim's oracleGeneral",
    sniff,
    open: Open::Listing(|file, _| {
        Ok(Box::new(Ids::new(Oracle { unpacker: Unpacker::new(file)?, bytes: Queue::default() })))
    }),
};

const RECORD_BYTES: usize = 24;
const ID_AT: usize = 4;
const NEXT_AT: usize = 16;

fn word(record: &[u8], at: usize) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|byte| record[at + byte]))
}

/// With no magic number to go by, each record must point forwards or nowhere.
fn sniff(head: &Head) -> bool {
    let mut records = head.unpacked.chunks_exact(RECORD_BYTES).zip(1..);
    let fits = |(record, number): (&[u8], i64)| {
        let next = word(record, NEXT_AT) as i64;
        record[..ID_AT] != [0xff; ID_AT]
            && (next == -1 || next == i64::MAX || (number..1 << 40).contains(&next))
    };
    head.unpacked.len() >= 2 * RECORD_BYTES && records.all(fits)
}

struct Oracle {
    unpacker: Unpacker,
    bytes: Queue,
}

impl Scan for Oracle {
    fn scan(&mut self, file: &mut File, accesses: &mut Vec<Access>) -> Result<Progress<Vec<Warning>>> {
        self.bytes.push(&self.unpacker.slice(file)?);
        let whole = self.bytes.waiting().len() / RECORD_BYTES * RECORD_BYTES;
        let records = self.bytes.take(whole).chunks_exact(RECORD_BYTES);
        accesses.extend(records.map(|record| Access::new(word(record, ID_AT), Op::Unknown)));
        if !self.unpacker.ended {
            return Ok(Progress::Working(self.unpacker.progress(file)));
        }
        let mut warnings =
            vec![Warning::note("Each object counts as one page: its size and its time are not read.")];
        if self.unpacker.cut_off || !self.bytes.waiting().is_empty() {
            warnings.push(Warning::damage("The file is cut off. The accesses before the cut were read."));
        }
        Ok(Progress::Done(warnings))
    }
}
