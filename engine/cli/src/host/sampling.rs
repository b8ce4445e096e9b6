//! The options that `record` and `live` share.

use numalab_host::sampler::Wish;
use numalab_host::views::SampleKind;

#[derive(clap::Args)]
pub struct Sampling {
    /// What to sample: loads and stores (needs hardware support), CPU time on a timer, or page faults. By default, the first that works here
    #[arg(long, value_parser = ["accesses", "timer", "faults"])]
    samples: Option<String>,
    /// How many times the timer samples a thread in each second that it runs
    #[arg(long, value_name = "HZ", default_value_t = Wish::default().ticks_per_s, value_parser = clap::value_parser!(u32).range(10..=20_000))]
    rate: u32,
}

impl Default for Sampling {
    fn default() -> Self {
        Self { samples: None, rate: Wish::default().ticks_per_s }
    }
}

impl Sampling {
    pub fn wish(&self) -> Wish {
        let kind = self.samples.as_deref().map(|kind| match kind {
            "faults" => SampleKind::Faults,
            "timer" => SampleKind::Timer,
            _ => SampleKind::Accesses,
        });
        Wish { kind, ticks_per_s: self.rate }
    }
}
