//! What to do on a host, and the predictions behind it.

use super::search::Blocked;
use super::{Action, Obstacle, Situation};
use itertools::Itertools;
use numalab_tuning::Recipe;
use serde::Serialize;

/// The text of a verdict spells out so many actions, and counts the rest.
const ACTIONS_IN_TEXT: usize = 3;

#[derive(Debug, Clone, Default, Serialize, ts_rs::TS)]
pub struct Verdict {
    /// The policy of the action that gains most, as typed on the command line. `null` when no change is advised.
    pub policy: Option<String>,
    pub text: String,
    /// With a serial fill: the start of `text`, which says what the program does wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub cause: Option<String>,
    /// The sentences of `text` that belong to no one action.
    pub remarks: String,
    /// The lines that start each target with its change. Without a change, the next step, if there is one.
    pub commands: Vec<String>,
    /// The `numalab try` line that would confirm the advice, by timing the program on the real host.
    pub confirm: Option<String>,
    pub outcome: Outcome,
    /// A fix in the code comes first. Then at most one for each target, from the one that gains most.
    pub actions: Vec<Action>,
    /// What the gains are of: `memory stall`, or `latency` where the load is unknown.
    pub cost: &'static str,
    /// Of a trace: each policy applied to all of it.
    pub predictions: Vec<Prediction>,
    /// The latency if every access were local and none queued. No placement can do better.
    pub ideal_latency_ns: Option<f64>,
}

impl Verdict {
    pub fn without_action(outcome: Outcome, text: String) -> Self {
        Self { outcome, text, cost: "latency", ..Self::default() }
    }

    pub fn leave(why: &str) -> Self {
        Self::without_action(Outcome::Leave, format!("Leave it as it is: {why}"))
    }

    /// `commands` would show what is missing.
    pub fn cannot_tell(why: &str, commands: Vec<String>) -> Self {
        Self { commands, ..Self::without_action(Outcome::CannotTell, format!("Cannot tell: {why}")) }
    }

    pub fn with_actions(actions: Vec<Action>) -> Self {
        let mut spelled =
            actions.iter().take(ACTIONS_IN_TEXT).map(|action| format!("{} {}", action.title, action.text));
        let mut verdict = Self::without_action(Outcome::Change, spelled.join(" "));
        if let more @ 1.. = actions.len().saturating_sub(ACTIONS_IN_TEXT) {
            verdict.text += &format!(" Changes are also advised for {more} more.");
        }
        for action in &actions {
            // A name is the user's text, so it stays out of commands.
            let heading =
                action.pids.first().filter(|_| actions.len() > 1).map(|pid| format!("# process {pid}"));
            verdict.commands.extend(heading.into_iter().chain(action.start_commands.iter().cloned()));
        }
        verdict.confirm = actions.iter().find_map(|action| {
            let (line, pid) = (action.confirm.clone()?, action.pids.first().filter(|_| actions.len() > 1));
            Some(line + &pid.map_or(String::new(), |pid| format!(" # process {pid}")))
        });
        Self { policy: actions.first().map(|action| action.policy.clone()), actions, ..verdict }
    }

    /// The verdict where every change that would gain has an obstacle.
    pub fn blocked(situation: &Situation, blocked: &[Blocked]) -> Option<Self> {
        let best = blocked.first()?;
        let (outcome, start) = match best.obstacles.iter().any(Obstacle::is_doubt) {
            true => (Outcome::CannotTell, "Cannot tell whether a move is safe."),
            false => (Outcome::DoesNotFit, "Does not fit."),
        };
        let subject = &situation.targets[best.target].subject;
        let process = if subject.pids.is_empty() {
            subject.invocation.name.clone()
        } else {
            subject.pids.iter().join(" ")
        };
        let next_step = |obstacle: &Obstacle| match obstacle {
            Obstacle::MayNotFit { is_from_snapshot: true, .. } => Some("sudo numalab live".into()),
            Obstacle::MayNotFit { .. } => Some(format!("sudo numastat -p {process} > memory.txt")),
            Obstacle::FreeMemoryUnknown { .. } => Some("numactl -H > machine.txt".into()),
            Obstacle::UnseenSharers => Some("sudo numalab record -o host.data --duration 10".into()),
            _ => None,
        };
        let commands = best.obstacles.iter().filter_map(next_step).collect();
        Some(Self { commands, ..Self::without_action(outcome, format!("{start} {}", best.text(situation))) })
    }

    pub fn add(&mut self, sentence: &str) {
        self.text += &format!(" {sentence}");
        self.remarks = format!("{} {sentence}", self.remarks).trim_start().into();
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Change,
    Leave,
    DoesNotFit,
    TooClose,
    #[default]
    CannotTell,
}

/// One policy against the host as it is. All figures are modelled.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Prediction {
    pub policy: String,
    pub label: String,
    pub standing: Standing,
    pub fit: Fit,
    pub latency_ns: Option<f64>,
    /// On the busy node that waits longest.
    pub slowest_node_ns: Option<f64>,
    pub local_pct: Option<f64>,
    /// `null` if it is unknown, or if the policy `is_far_worse`.
    pub gain: Option<Gain>,
    /// It more than doubles the cost, which percentages would put badly.
    pub is_far_worse: bool,
    /// What to keep in mind about this row.
    pub remark: Option<String>,
    /// Empty where the policy has no safe form for the whole trace.
    pub recipes: Vec<Recipe>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// The baseline.
    Today,
    /// The verdict's actions together, where no one policy stands for them.
    Advised,
    /// The program with its serial fills made parallel.
    Code,
    Stock,
    Research,
    /// The replay tells it who will use each page, so it could do no better, and is never advised.
    Bound,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum Fit {
    Fits,
    Unsure,
    DoesNotFit,
}

/// The share of the cost that is saved, with its range over resampled traces, other loads and the model's own error.
#[derive(Debug, Clone, Copy, Serialize, ts_rs::TS)]
pub struct Gain {
    pub pct: f64,
    pub low_pct: f64,
    pub high_pct: f64,
}

impl Gain {
    /// Such as `35% (31% to 38%)`. A range that rounds to one figure is left out.
    pub fn text(self) -> String {
        match [self.pct, self.low_pct, self.high_pct].map(f64::round) {
            [pct, low, high] if low == high => format!("{pct}%"),
            [pct, low, high] => format!("{pct}% (range {}% to {}%)", low + 0.0, high + 0.0),
        }
    }
}
