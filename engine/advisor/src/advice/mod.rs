//! The one path from evidence to commands, for the explorer, the labs, `replay` and the monitor.
//!
//! A trace or a live host is first described as a [`Situation`]: who runs where, and whose memory they use.
//! A [`Search`] then tries each target's candidate changes, drops the unsafe ones, predicts the rest with the traffic
//! model, and keeps those that are worth making. `docs/explanation/advice.md` gives the rules.

mod action;
mod candidates;
mod effect;
mod groups;
pub mod model_error;
pub mod program;
mod safety;
mod search;
mod situation;
pub mod trace;
mod verdict;

pub use action::{Action, ActionKind};
pub(crate) use candidates::nearest_memories;
pub use groups::Groups;
pub use safety::{FULL_FREE_SHARE, MARGIN_SHARE, Obstacle, ROOMY_FREE_SHARE};
pub use search::{Blocked, Proposal, Proposals, Search};
pub use situation::{Flow, Held, Load, Room, Situation, Target};
pub use trace::portable::ONE_THREAD;
pub use verdict::{Fit, Gain, Outcome, Prediction, Standing, Verdict};
