//! A set of numbers that knows its largest. Each level has a bit for every non-zero word of the level
//! below, so five levels cover a billion numbers.

#[derive(Clone)]
pub(super) struct BitTree {
    /// From the bits themselves up to a single word.
    levels: Vec<Vec<u64>>,
}

impl BitTree {
    /// For numbers below `bound`.
    pub fn new(bound: usize) -> Self {
        let words = std::iter::successors(Some(bound.div_ceil(64).max(1)), |&words| {
            (words > 1).then(|| words.div_ceil(64))
        });
        Self { levels: words.map(|words| vec![0; words]).collect() }
    }

    #[inline]
    pub fn insert(&mut self, mut number: usize) {
        for level in &mut self.levels {
            let word = &mut level[number / 64];
            let was_empty = *word == 0;
            *word |= 1 << (number % 64);
            if !was_empty {
                break;
            }
            number /= 64;
        }
    }

    #[inline]
    pub fn remove(&mut self, mut number: usize) {
        for level in &mut self.levels {
            let word = &mut level[number / 64];
            *word &= !(1 << (number % 64));
            if *word != 0 {
                break;
            }
            number /= 64;
        }
    }

    #[inline]
    pub fn largest(&self) -> Option<usize> {
        let descend = |word: usize, level: &Vec<u64>| Some(word * 64 + level[word].checked_ilog2()? as usize);
        self.levels.iter().rev().try_fold(0, descend)
    }

    pub fn size_bytes(&self) -> usize {
        self.levels.iter().map(|level| size_of_val(&level[..])).sum()
    }
}
