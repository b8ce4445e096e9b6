//! YCSB: each transaction reads one tuple, or updates one of its fields.

use crate::statement::{Change, Statement, Text};
use crate::structures::patch::FIELDS;
use numalab_base::Random;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Mix {
    /// # Read-only
    /// All reads.
    ReadOnly,
    /// # Read-heavy
    /// 90% reads.
    ReadHeavy,
    /// # Balanced
    /// 50% reads.
    Balanced,
    /// # Write-heavy
    /// 10% reads.
    WriteHeavy,
}

impl Mix {
    pub const ALL: [Self; 4] = [Self::ReadOnly, Self::ReadHeavy, Self::Balanced, Self::WriteHeavy];

    pub fn update_pct(self) -> f64 {
        [0.0, 10.0, 50.0, 90.0][self as usize]
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Skew {
    /// # Low
    /// Half of the transactions go to 20% of the tuples.
    Low,
    /// # High
    /// 90% of the transactions go to 10% of the tuples.
    High,
}

#[derive(Debug, Clone)]
pub struct Ycsb {
    mix: Mix,
    /// The share of the transactions that go to the hot tuples, and one in how many is hot.
    hot: (f64, u64),
    tuples: u64,
    random: Random,
}

impl Ycsb {
    pub fn new(mix: Mix, skew: Skew, tuples: u64, seed: u64) -> Self {
        let hot = if skew == Skew::Low { (0.5, 5) } else { (0.9, 10) };
        Self { mix, hot, tuples, random: Random::new(seed, "ycsb") }
    }

    /// The hot tuples are spread evenly among the others, so that they share no more pages than any.
    fn key(&mut self) -> u64 {
        let (share, every) = self.hot;
        let (hot, is_hot) = (self.tuples / every, self.random.chance(share));
        if is_hot && hot > 0 {
            return every * (1 + self.random.below(hot as usize) as u64);
        }
        let cold = self.random.below((self.tuples - hot) as usize) as u64;
        1 + cold + cold / (every - 1)
    }

    /// `number` makes each value differ from the last.
    pub fn statement(&mut self, number: u64) -> Statement {
        let key = self.key();
        match self.random.chance(self.mix.update_pct() / 100.0) {
            true => Statement::Write(Change::Update(
                key,
                self.random.below(FIELDS),
                Text::new(&format!("v{number}")),
            )),
            false => Statement::Read(key),
        }
    }
}
