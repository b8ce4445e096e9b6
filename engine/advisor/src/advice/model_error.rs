//! How far the model misjudges the size of an effect on real hardware. `docs/explanation/hardware.md` has the cases.

use super::Gain;

/// Each is the share of an effect, on a logarithmic scale, that at least three of four measured cases of its kind stay within.
pub const OF_INTERLEAVING: f64 = 0.32;
pub const OF_DISTANCE: f64 = 0.41;
/// No measured case gives the size of what a policy that moves single pages gains, so it may be nothing.
const OF_BALANCING: f64 = 1.0;

impl Gain {
    /// Widens the range by the model's own error for that policy. It never turns a gain into a loss.
    pub fn with_model_error(self, policy: &str) -> Self {
        let error = match policy.split(':').next() {
            Some("interleave" | "weighted-interleave") => OF_INTERLEAVING,
            Some("autonuma" | "tiering" | "carrefour") => OF_BALANCING,
            _ => OF_DISTANCE,
        };
        let ends = |pct: f64| {
            [1.0 - error, 1.0 + error]
                .map(|power| 100.0 * (1.0 - libm::pow((1.0 - pct / 100.0).max(0.0), power)))
        };
        Self {
            low_pct: ends(self.low_pct).into_iter().fold(self.low_pct, f64::min),
            high_pct: ends(self.high_pct).into_iter().fold(self.high_pct, f64::max),
            ..self
        }
    }
}
