//! The lines that start an option, and the line that times it.

use super::candidate::Candidate;
use super::host::Host;
use numalab_tuning::{Change, Job, Recipe, Subject};
use serde::Serialize;

#[derive(Debug, Clone, Default, Serialize, ts_rs::TS)]
pub struct Launch {
    pub commands: Vec<String>,
    /// Only for commands that change more than the program that they start.
    pub undo: Vec<String>,
    pub notes: Vec<String>,
    /// Times the option on the host, beside the untuned program.
    pub try_line: Option<String>,
    /// The same placement for a service or a container.
    pub recipes: Vec<Recipe>,
}

/// Asks `numalab_tuning` about a program that is yet to be started.
fn with_job<T>(host: &Host, change: &Change, ask: impl FnOnce(&Job) -> T) -> T {
    ask(&Job { change, subject: &Subject::default(), machine: &host.machine })
}

/// For every launcher. They list CPUs by number, so a change that binds threads has none if those are only assumed.
pub fn recipes(host: &Host, change: &Change) -> Vec<Recipe> {
    match host.knows_cpu_numbers || change.threads.is_none() {
        true => with_job(host, change, |job| job.recipes()),
        false => Vec::new(),
    }
}

impl Launch {
    /// Starts all of a candidate's processes. `program` gives the line of shell for each entry of its `starts`.
    pub fn of(host: &Host, candidate: &Candidate, untuned: u32, program: impl Fn(usize) -> String) -> Self {
        let mut launch = Self::default();
        let is_alone = candidate.starts.len() <= 1;
        let repeated = |line: String, count: u32| match count {
            1 if is_alone => line,
            1 => format!("{line} &"),
            _ => format!("for i in $(seq {count}); do {line} & done"),
        };
        for (at, (change, count)) in candidate.starts.iter().enumerate() {
            let mut recipe = with_job(host, change, |job| job.start(&program(at)));
            let start = recipe.apply.pop().map(|line| repeated(line, *count));
            launch.commands.extend(recipe.apply.into_iter().chain(start));
            launch.undo.extend(recipe.undo);
            launch.notes.extend(Some(recipe.note).filter(|note| !note.is_empty()));
        }
        if candidate.starts.is_empty() {
            launch.commands.push(repeated(program(0), untuned));
        }
        launch
    }

    pub fn note(&mut self, sentence: &str) {
        self.notes.push(sentence.into());
    }
}

/// Of several processes, it times the first. `options` are those of `try`, each with a space after it.
pub fn try_line(host: &Host, candidate: &Candidate, options: &str, program: &str) -> String {
    let own = candidate
        .starts
        .first()
        .map(|(change, _)| with_job(host, change, |job| format!("--policy {} ", job.placement().name())));
    format!("numalab try --policy first-touch {}{options}-- {program}", own.unwrap_or_default())
}
