//! The text of `pcm-numa`: each CPU's accesses to local and to remote DRAM.

use super::{Lines, number};
use crate::counter_log::{Counters, Meaning};
use numalab_base::Result;
use numalab_base::warning::Warning;

/// A row's figures, each with the `K`, `M`, `G` or `T` that follows it.
fn figures(words: &[&str]) -> Option<Vec<f64>> {
    let mut figures: Vec<f64> = Vec::new();
    for word in words {
        match ["k", "m", "g", "t"].iter().position(|unit| word.eq_ignore_ascii_case(unit)) {
            Some(power) => *figures.last_mut()? *= [1e3, 1e6, 1e9, 1e12][power],
            None => figures.push(number(word, false)?),
        }
    }
    Some(figures)
}

pub fn parse(lines: Lines, counters: &mut Counters, warnings: &mut Vec<Warning>) -> Result<()> {
    let (mut span_s, mut is_open) = (None, false);
    for (_, line) in lines {
        let lower = line.to_lowercase();
        let words: Vec<&str> = lower.split([' ', '\t', ',', ';']).filter(|word| !word.is_empty()).collect();
        // A comma separates cells only in a row without spaces.
        let words = if line.contains(' ') { lower.split_whitespace().collect() } else { words };
        match &words[..] {
            ["time", "elapsed:", milliseconds, ..] => {
                span_s = number(milliseconds, true).map(|ms| ms / 1e3).filter(|&s| s > 0.0)
            }
            _ if lower.contains("remote dram accesses") => {
                counters.spans_s.push(span_s);
                is_open = true;
            }
            // The total is rounded more coarsely than the rows.
            ["*", ..] => is_open = false,
            _ if is_open => {
                if let Some([_cpu, _ipc, _instructions, _cycles, local, remote]) = figures(&words).as_deref()
                {
                    for (name, count) in [("Local DRAM accesses", local), ("Remote DRAM accesses", remote)] {
                        counters.add((name.into(), None), (Meaning::Other, ""), Some(*count))?;
                    }
                }
            }
            _ => {}
        }
    }
    warnings.extend(is_open.then(|| {
        Warning::damage("The last table is cut off before its total, so it covers only some of the CPUs.")
    }));
    Ok(())
}
