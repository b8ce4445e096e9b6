//! The staleness that a scheme promises, from its settings alone.

use crate::schemes::{Quiescing, Sharing};
use crate::setting::Setting;
use crate::spec::{Safeguards, Writers};

/// Over all the settings that have been in force, since a copy may go stale under one and be read under the next.
#[derive(Debug, Clone, Copy, Default)]
pub struct Bound {
    period_ns: f64,
    delay_ns: f64,
    is_void: bool,
}

impl Bound {
    /// `delay_ns` is the longest flush and the longest section together.
    pub fn cover(&mut self, setting: &Setting, delay_ns: f64) {
        self.period_ns = self.period_ns.max(setting.period_ns());
        self.delay_ns = self.delay_ns.max(delay_ns);
        self.is_void |= setting.scheme.quiescing == Quiescing::Periodic && !is_sound(setting);
    }

    /// What the scheme would promise with all its safeguards.
    pub fn nominal_ns(&self, setting: &Setting) -> Option<f64> {
        match (setting.scheme.sharing, setting.scheme.quiescing) {
            (Sharing::Cached, Quiescing::Periodic) => Some(self.period_ns + self.delay_ns),
            (Sharing::Cached, _) => None,
            _ => Some(0.0),
        }
    }

    pub fn promised_ns(&self, setting: &Setting) -> Option<f64> {
        self.nominal_ns(setting).filter(|_| !self.is_void)
    }
}

/// Once memory can be reused too early or a store can go astray, a copy can be stale with nobody to flush it.
fn is_sound(Setting { safeguards, runtime, .. }: &Setting) -> bool {
    let writers_invalidate = safeguards.writers_invalidate || runtime.writers == Writers::Partitioned;
    Safeguards { lazy_invalidation: true, writers_invalidate, ..*safeguards } == Safeguards::default()
        && f64::from(runtime.margin_ticks) >= runtime.skew_ticks
}
