//! One thing that a diagnosis has to say.

use crate::advice::program::Program;
use crate::advice::{Action, Verdict};
use crate::explore::views::{Finding, FindingKind};
use numalab_base::{Basis, prose};
use numalab_tuning::Recipe;
use serde::Serialize;

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct HostFinding {
    pub kind: DiagnosisKind,
    pub level: Level,
    pub title: String,
    /// What was seen, its cause, and what to do.
    pub text: String,
    pub basis: Basis,
    /// The ids of the nodes that it is about.
    pub nodes: Vec<u32>,
    pub pids: Vec<u32>,
    /// The lines of the first recipe, or else those that start a program.
    pub commands: Vec<String>,
    pub recipes: Vec<Recipe>,
    /// The `numalab try` line that would confirm the advice.
    pub confirm: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// An answer, and no alarm.
    Note,
    /// It may cost time, depending on what runs.
    Warning,
    /// It costs time or memory now.
    Problem,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum DiagnosisKind {
    BindingHolds,
    ThreadsAwayFromMemory,
    MemoryLessSpread,
    LaunchedApart,
    CpusWithoutMemory,
    UnevenChannels,
    NumaOff,
    HugePagesReserved,
    PageCacheFillsNode,
    TmpfsFillsNode,
    NodeFull,
    OutOfMemoryUnderBind,
    OutOfMemory,
    TrafficImbalance,
    RemoteLoads,
    BalancingCosts,
    DeviceLocality,
    BeforeAndAfter,
    /// A trace's verdict.
    BetterPlacement,
    #[serde(untagged)]
    OfTrace(FindingKind),
}

impl HostFinding {
    pub(super) fn new(kind: DiagnosisKind, level: Level, nodes: Vec<u32>, title: &str, text: String) -> Self {
        let (pids, commands, recipes, confirm) = Default::default();
        let (title, basis) = (prose::capitalised(title), Basis::Measured);
        Self { kind, level, title, text, basis, nodes, pids, commands, recipes, confirm }
    }

    pub(super) fn inferred(self) -> Self {
        Self { basis: Basis::Inferred, ..self }
    }

    pub(super) fn about(self, program: &Program) -> Self {
        Self { pids: program.subject.pids.clone(), ..self }
    }

    pub(super) fn with_commands(self, commands: impl IntoIterator<Item = String>) -> Self {
        Self { commands: Vec::from_iter(commands), ..self }
    }

    pub(super) fn with_recipes(self, recipes: Vec<Recipe>) -> Self {
        Self { commands: recipes.first().map(Recipe::commands).unwrap_or_default(), recipes, ..self }
    }

    pub(super) fn with_action(self, action: Option<&Action>) -> Self {
        let Some(action) = action else { return self };
        Self { confirm: action.confirm.clone(), ..self.with_recipes(action.recipes.clone()) }
    }

    /// A trace's findings are alarms only if its verdict advises a change. That comes last.
    pub fn of_trace(findings: &[Finding], verdict: &Verdict) -> Vec<Self> {
        let level = if verdict.actions.is_empty() { Level::Note } else { Level::Problem };
        let of_finding = |own: &Finding| Self {
            basis: own.basis,
            ..Self::new(DiagnosisKind::OfTrace(own.kind), level, Vec::new(), &own.title, own.text.clone())
        };
        let mut all = Vec::from_iter(findings.iter().map(of_finding));
        if let Some(action) = verdict.actions.first() {
            let title = action.title.trim_end_matches('.');
            let advice =
                Self::new(DiagnosisKind::BetterPlacement, level, Vec::new(), title, verdict.text.clone());
            let (pids, commands, confirm) =
                (action.pids.clone(), verdict.commands.clone(), verdict.confirm.clone());
            all.push(Self { basis: Basis::Modelled, pids, commands, confirm, ..advice });
        }
        all
    }
}
