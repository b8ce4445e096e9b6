//! The small pages in use within one 2 MiB block, a bit each.

/// A page is named by any address in it.
#[derive(Debug, Clone, Default)]
pub struct PageSet {
    words: [u64; 8],
    /// By word: the pages in the words before it.
    before: [u16; 8],
}

fn place(address: u64) -> (usize, u64) {
    let slot = (address >> 12) as usize % 512;
    (slot / 64, 1 << (slot % 64))
}

impl PageSet {
    /// Says whether the page is new.
    #[inline]
    pub fn insert(&mut self, address: u64) -> bool {
        let (word, bit) = place(address);
        let is_new = self.words[word] & bit == 0;
        if is_new {
            self.words[word] |= bit;
            self.before[word + 1..].iter_mut().for_each(|count| *count += 1);
        }
        is_new
    }

    pub fn count(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    #[inline]
    pub fn count_below(&self, address: u64) -> usize {
        let (word, bit) = place(address);
        usize::from(self.before[word]) + (self.words[word] & (bit - 1)).count_ones() as usize
    }

    /// From the block's start, rising.
    pub fn offsets(&self) -> impl Iterator<Item = u64> {
        (0..).zip(self.words).flat_map(|(index, mut word): (u64, u64)| {
            std::iter::from_fn(move || {
                let bit = (word != 0).then(|| u64::from(word.trailing_zeros()))?;
                word &= word - 1;
                Some((64 * index + bit) << 12)
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use numalab_base::Random;
    use std::collections::BTreeSet;

    #[test]
    fn agrees_with_a_plain_set() {
        let (mut random, mut pages, mut plain) =
            (Random::new(1, "pages"), PageSet::default(), BTreeSet::new());
        for _ in 0..2000 {
            let offset = (random.below(512) as u64) << 12;
            let address = (7 << 21) + offset + 100;
            assert_eq!(pages.insert(address), plain.insert(offset));
            assert_eq!(
                (pages.count(), pages.count_below(address)),
                (plain.len(), plain.range(..offset).count())
            );
            assert!(pages.offsets().eq(plain.iter().copied()));
        }
    }
}
