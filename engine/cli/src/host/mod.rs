//! The commands that read the running host.

pub mod calibrate;
pub mod doctor;
pub mod live;
pub mod record;
pub mod sampling;
pub mod serve;
mod table;
pub mod trial;

use std::time::Duration;

const GUEST_NOTE: &str = "This is a VM, so these nodes are virtual. Which physical nodes they are on cannot be seen from inside it.";

fn seconds(typed: &str) -> Result<Duration, &'static str> {
    let seconds = typed.parse().ok().filter(|seconds| (0.001..=31_536_000.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds, from 0.001 up to one year")
}
