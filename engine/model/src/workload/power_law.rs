//! Zipf's law over ranks from 0: rank k has weight 1 / (k + 1)^skew.

use numalab_base::Random;

/// How many weights one call of [`PowerLaw::prepare`] works out.
const SLICE: usize = 1 << 14;

pub struct PowerLaw {
    ranks: usize,
    skew: f64,
    /// By rank: its weight and that of all before it.
    cumulative: Vec<f64>,
}

impl PowerLaw {
    pub fn new(ranks: usize, skew: f64) -> Self {
        Self { ranks, skew, cumulative: Vec::with_capacity(ranks) }
    }

    /// Works out another slice of the weights; false if there was none left.
    pub fn prepare(&mut self) -> bool {
        let start = self.cumulative.len();
        let mut sum = self.total();
        self.cumulative.extend((start..self.ranks.min(start + SLICE)).map(|rank| {
            sum += libm::pow((rank + 1) as f64, -self.skew);
            sum
        }));
        start < self.ranks
    }

    pub fn draw(&self, random: &mut Random) -> usize {
        let drawn = random.unit() * self.total();
        self.cumulative.partition_point(|&sum| sum <= drawn).min(self.ranks - 1)
    }

    /// A rank's share of the weight that it and the later ranks have between them.
    pub fn share_of_rest(&self, rank: usize) -> f64 {
        let before = rank.checked_sub(1).map_or(0.0, |previous| self.cumulative[previous]);
        let rest = self.total() - before;
        // Under a steep law the tail's weights are lost in rounding.
        if rest > 0.0 { (self.cumulative[rank] - before) / rest } else { 1.0 / (self.ranks - rank) as f64 }
    }

    fn total(&self) -> f64 {
        self.cumulative.last().copied().unwrap_or(0.0)
    }
}
