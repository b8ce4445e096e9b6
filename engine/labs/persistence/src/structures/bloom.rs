//! A Bloom filter that keeps all the bits of a key in one line, so that asking costs one load.

use super::stream::Stream;
use crate::nvm::{Duty, LINE, Nvm};
use xxhash_rust::xxh3::xxh3_128;

const BITS_PER_KEY: usize = 10;
const HASHES: u32 = 7;

/// A key's line, and its bits there.
fn place(key: u64, lines: usize) -> (usize, impl Iterator<Item = usize>) {
    let hash = xxh3_128(&key.to_le_bytes());
    ((hash as u64 % lines as u64) as usize, (0..HASHES).map(move |at| (hash >> (64 + 9 * at) & 511) as usize))
}

pub fn size(keys: usize) -> usize {
    (keys * BITS_PER_KEY).div_ceil(8 * LINE).max(1) * LINE
}

pub fn build(keys: &[u64]) -> Vec<u8> {
    let mut filter = vec![0; size(keys.len())];
    for &key in keys {
        let (line, bits) = place(key, filter.len() / LINE);
        bits.for_each(|bit| filter[line * LINE + bit / 8] |= 1 << (bit % 8));
    }
    filter
}

/// The filter of `keys` keys lies in the stream at `offset`.
pub fn may_hold(nvm: &mut Nvm, stream: &Stream, offset: usize, keys: usize, key: u64) -> bool {
    let (line, mut bits) = place(key, size(keys) / LINE);
    let bytes = nvm.as_duty(Duty::Index, |nvm| stream.read(nvm, offset + line * LINE, LINE));
    bits.all(|bit| bytes.get(bit / 8).is_some_and(|byte| byte >> (bit % 8) & 1 == 1))
}
