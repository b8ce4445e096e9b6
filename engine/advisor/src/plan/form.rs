//! What the user says of a workload, as it was typed, and the numbers that it means.

use numalab_base::prose::{self, excerpt};
use numalab_base::{Problem, Result};
use numalab_tuning::command_line;
use serde::{Deserialize, Serialize};

const LEAST_BYTES: f64 = 1e6;
const MOST_BYTES: f64 = (1u64 << 50) as f64;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum WorkloadKind {
    #[default]
    Llm,
    Database,
    Instances,
    Openmp,
}

/// An empty text leaves its figure at the default. A workload ignores the fields of the others.
#[derive(Debug, Clone, Default, Deserialize, ts_rs::TS)]
#[ts(rename = "PlanForm")]
#[serde(default)]
pub struct Form {
    pub workload: WorkloadKind,
    /// Of the weights, the pool, one instance, or all arrays.
    pub size: String,
    /// Of the program or of each instance, or a database's workers.
    pub threads: String,
    /// The share of the weights that a token reads.
    pub active: String,
    pub users: String,
    /// The size of the weights that GPUs hold.
    pub gpu: String,
    /// What the GPUs add to each token.
    pub gpu_ms: String,
    /// The file of the weights.
    pub model: String,
    /// Of instances.
    pub count: String,
    /// Whether the instances are virtual machines.
    pub vms: bool,
    /// The share of the arrays that a sweep writes.
    pub written: String,
    /// The program and its arguments.
    pub command: Vec<String>,
    /// Plans as if nothing else held memory on the host.
    pub empty_host: bool,
}

impl Form {
    pub(super) fn bytes(&self) -> Result<f64> {
        field("size", &self.size, size)?
            .ok_or_else(|| Problem::at_key("size", "a size is needed").hint("Write it as 40GB or 512GiB."))
    }

    pub(super) fn threads(&self) -> Result<Option<u32>> {
        field("threads", &self.threads, |text| count(text, 100_000))
    }

    /// As a line of shell.
    pub(super) fn program(&self) -> Result<String> {
        self.command.iter().try_for_each(|word| one_line("command", word))?;
        Ok(if self.command.is_empty() { "./app".into() } else { command_line(&self.command) })
    }
}

pub(super) fn field<T>(key: &str, text: &str, read: impl Fn(&str) -> Result<T>) -> Result<Option<T>> {
    let typed = Some(text.trim()).filter(|text| !text.is_empty());
    typed.map(read).transpose().map_err(|problem| problem.under(key))
}

/// A control character would not survive being printed and pasted.
pub(super) fn one_line(key: &str, text: &str) -> Result<()> {
    let message = format!("{} contains a control character, such as a line break", excerpt(text));
    if text.contains(char::is_control) { Err(Problem::at_key(key, message)) } else { Ok(()) }
}

/// `what` completes "... is not".
fn is_not(text: &str, what: &str) -> Problem {
    Problem::new(format!("{} is not {what}", excerpt(text)))
}

/// A comma must part thousands, since `4,5` is not 45.
fn number(text: &str) -> Option<f64> {
    let whole = text.trim().split('.').next()?;
    let is_grouped = whole.split(',').skip(1).all(|group| group.len() == 3) && !whole.starts_with([',', '0']);
    let plain = if is_grouped { text.replacen(whole, &whole.replace(',', ""), 1) } else { text.into() };
    plain.trim().parse().ok().filter(|value: &f64| value.is_finite())
}

/// `GB` counts in thousands. `GiB` counts in 1,024s, and so does `G`, as in `ls -h`.
pub(super) fn size(text: &str) -> Result<f64> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let unit = text[digits.len()..].to_lowercase();
    let unreadable = || is_not(text, "a size").hint("Write it as 40GB or 512GiB.");
    let amount = number(digits).ok_or_else(unreadable)?;
    let power = unit.chars().next().and_then(|prefix| "kmgtp".find(prefix)).map(|at| at as f64 + 1.0);
    let bytes = match (power, unit.get(1..)) {
        (Some(power), Some("b")) => amount * libm::pow(1000.0, power),
        (Some(power), Some("" | "i" | "ib")) => amount * libm::pow(1024.0, power),
        _ if unit == "b" && amount < LEAST_BYTES => {
            return Err(Problem::new(format!(
                "{} looks like a count of parameters, not a size in bytes",
                excerpt(text)
            ))
            .hint("Give the size of the model's file. At 4 bits, a billion parameters take about 0.6GB."));
        }
        // Nobody plans for a few bytes, so a small bare number is in GB.
        _ if unit.is_empty() && amount < 1e5 => amount * 1e9,
        _ if matches!(unit.as_str(), "" | "b" | "bytes") => amount,
        _ => return Err(unreadable()),
    };
    match (LEAST_BYTES..=MOST_BYTES).contains(&bytes) {
        true => Ok(bytes),
        false => Err(is_not(text, "between 1MB and 1PiB")),
    }
}

/// From `5.5%`, `0.055` or `37/671`.
pub(super) fn share(text: &str) -> Result<f64> {
    let part = |text: &str| number(text.trim().trim_end_matches(['B', 'b']));
    let share = match (text.strip_suffix('%'), text.split_once('/')) {
        (Some(pct), _) => number(pct).map(|pct| pct / 100.0),
        (_, Some((some, all))) => part(some).zip(part(all)).map(|(some, all)| some / all),
        _ => number(text),
    };
    share
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or_else(|| is_not(text, "a share").hint("Write it as 5.5%, 0.055 or 37/671."))
}

pub(super) fn count(text: &str, most: u32) -> Result<u32> {
    let count = number(text).filter(|count| count.fract() == 0.0 && (1.0..=most.into()).contains(count));
    let wanted = format!("a whole number from 1 to {}", prose::whole(most.into()));
    count.map(|count| count as u32).ok_or_else(|| is_not(text, &wanted))
}

pub(super) fn milliseconds(text: &str) -> Result<f64> {
    number(text.trim_end_matches("ms"))
        .filter(|ms| (0.0..=10_000.0).contains(ms))
        .ok_or_else(|| is_not(text, "a time from 0 to 10,000 ms"))
}
