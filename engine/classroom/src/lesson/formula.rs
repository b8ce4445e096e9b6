//! Figures and conditions, such as `a.runtime_s / b.runtime_s > 1.5`. Words stand between spaces, since
//! names have hyphens, and arithmetic goes from left to right.

use numalab_base::{Problem, Result};
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, ts_rs::TS)]
pub struct Figure {
    pub value: Option<f64>,
    pub unit: &'static str,
}

/// Finds a metric by its variant's name and its key.
pub type Lookup<'a> = &'a dyn Fn(&str, &str) -> Result<Figure>;

/// For checking the form alone.
pub fn unknown(_: &str, _: &str) -> Result<Figure> {
    Ok(Figure { value: None, unit: "" })
}

pub struct Finding {
    /// False if anything in it is unknown.
    pub holds: bool,
    /// The left side of its first comparison.
    pub subject: Figure,
}

pub fn figure(text: &str, lookup: Lookup) -> Result<Figure> {
    sum(&text.split_whitespace().collect::<Vec<_>>(), lookup)
}

/// Comparisons, joined by `and`.
pub fn condition(text: &str, lookup: Lookup) -> Result<Finding> {
    let words: Vec<&str> = text.split_whitespace().collect();
    let parts: Vec<Finding> =
        words.split(|word| *word == "and").map(|part| comparison(part, lookup)).collect::<Result<_>>()?;
    Ok(Finding { holds: parts.iter().all(|part| part.holds), subject: parts[0].subject })
}

fn malformed(words: &[&str]) -> Problem {
    Problem::new(format!("`{}` cannot be read", words.join(" ")))
        .hint("Put spaces between names, numbers and signs, as in `interleave.latency_ns < 250`. The signs are + - * / < <= = >= >.")
}

fn comparison(words: &[&str], lookup: Lookup) -> Result<Finding> {
    let at = words
        .iter()
        .position(|word| ["<", "<=", "=", ">=", ">"].contains(word))
        .ok_or_else(|| malformed(words))?;
    let (subject, other) = (sum(&words[..at], lookup)?, sum(&words[at + 1..], lookup)?);
    let holds = subject.value.zip(other.value).is_some_and(|(left, right)| {
        // Sums of latencies carry rounding dust.
        let is_equal = (left - right).abs() <= 1e-9 * left.abs();
        let sign = if left < right { '<' } else { '>' };
        words[at].contains(if is_equal { '=' } else { sign })
    });
    Ok(Finding { holds, subject })
}

fn sum(words: &[&str], lookup: Lookup) -> Result<Figure> {
    let operand = |word: &str| match (word.parse::<f64>(), word.rsplit_once('.')) {
        (Ok(number), _) => Ok(Figure { value: Some(number), unit: "" }),
        (_, Some((variant, key))) => lookup(variant, key),
        _ => Err(malformed(words)),
    };
    let (first, rest) = words.split_first().ok_or_else(|| malformed(words))?;
    rest.chunks(2).try_fold(operand(first)?, |left, pair| {
        let [sign, word] = *pair else { return Err(malformed(words)) };
        let apply: fn(f64, f64) -> f64 = match sign {
            "+" => |a, b| a + b,
            "-" => |a, b| a - b,
            "*" => |a, b| a * b,
            "/" => |a, b| a / b,
            _ => return Err(malformed(words)),
        };
        let right = operand(word)?;
        let unit = match (sign, left.unit) {
            ("/", _) if word.parse::<f64>().is_err() => "×",
            (_, "") => right.unit,
            (_, unit) => unit,
        };
        let value = left.value.zip(right.value).map(|(a, b)| apply(a, b)).filter(|value| value.is_finite());
        Ok(Figure { value, unit })
    })
}
