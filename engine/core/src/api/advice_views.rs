//! What a replay advises, and the predictions behind it.

use serde::Serialize;

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Verdict {
    /// As typed on the command line. `null` when no change is advised.
    pub policy: Option<String>,
    pub text: String,
    pub commands: Vec<String>,
    pub outcome: Outcome,
    /// The best policy that helps and can be applied without a restart.
    pub without_restart: Option<String>,
    /// What the gains are of: `memory stall`, or `latency` where the load is unknown.
    pub cost: &'static str,
    pub predictions: Vec<Prediction>,
    /// The latency if every access were local and none queued. No placement can do better.
    pub ideal_latency_ns: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Change,
    Leave,
    DoesNotFit,
    TooClose,
    CannotTell,
}

/// One policy against the host as it is. All figures are modelled.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Prediction {
    pub policy: String,
    pub label: String,
    pub standing: Standing,
    pub fit: Fit,
    pub latency_ns: Option<f64>,
    /// On the busy node that waits longest.
    pub slowest_node_ns: Option<f64>,
    pub local_pct: Option<f64>,
    pub gain: Option<Gain>,
    /// What to keep in mind about this row.
    pub remark: Option<String>,
    pub recipes: Vec<Recipe>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// The baseline.
    Today,
    Stock,
    Research,
    /// The replay tells it who will use each page, so it could do no better, and is never advised.
    Bound,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Fit {
    Fits,
    Unsure,
    DoesNotFit,
}

/// The share of the cost that is saved, with its range over resampled traces and other loads.
#[derive(Debug, Clone, Copy, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Gain {
    pub pct: f64,
    pub low_pct: f64,
    pub high_pct: f64,
}

/// One way to apply a policy. Nothing in it is a name from the trace.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Recipe {
    pub launcher: Launcher,
    /// It survives a restart. The others take effect at once, and end with the process or the boot.
    pub lasting: bool,
    /// Sets the shell variable that the commands name.
    pub setup: Option<String>,
    pub apply: Vec<String>,
    pub undo: Vec<String>,
    pub check: Vec<String>,
    pub note: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Launcher {
    Shell,
    Systemd,
    Container,
    Libvirt,
}

impl Launcher {
    pub const ALL: [(Self, &str); 4] = [
        (Self::Shell, "shell"),
        (Self::Systemd, "systemd"),
        (Self::Container, "container"),
        (Self::Libvirt, "libvirt"),
    ];
}
