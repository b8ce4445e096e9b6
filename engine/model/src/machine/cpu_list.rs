//! Linux's list notation for CPUs and nodes: `0-3,8,10-11`, with the strides of `taskset` and `lscpu`: `0-62:2`.

use numalab_base::{Problem, Result, limits};

/// Commas and white space both separate. The ids come back sorted, each once.
pub fn parse(text: &str) -> Result<Vec<u32>> {
    let mut ids = Vec::new();
    for item in text.split(|c: char| c == ',' || c.is_whitespace()).filter(|item| !item.is_empty()) {
        let (range, stride) = item.split_once(':').unwrap_or((item, "1"));
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let (range, stride) = match (first.parse::<u32>(), last.parse::<u32>(), stride.parse::<usize>()) {
            (Ok(first), Ok(last), Ok(stride)) if first <= last && stride > 0 => (first..=last, stride),
            _ => return Err(Problem::new(format!("`{item}` is not a number or a range such as 0-3"))),
        };
        if ids.len() as u64 + u64::from(range.end() - range.start()) >= limits::CPUS as u64 {
            return Err(Problem::new(format!("the list has more than {} entries", limits::CPUS)));
        }
        ids.extend(range.step_by(stride));
    }
    ids.sort_unstable();
    ids.dedup();
    Ok(ids)
}

/// Hexadecimal words of 32 bits, the highest first, as sysfs and hwloc write them. An empty word is zero.
pub fn parse_mask(text: &str) -> Result<Vec<u32>> {
    let mut ids = Vec::new();
    for (first, word) in (0u32..).step_by(32).zip(text.trim().rsplit(',')) {
        let bits = u32::from_str_radix(&format!("0{}", word.trim_start_matches("0x")), 16);
        let bits = bits.map_err(|_| Problem::new("a mask of CPUs is not hexadecimal words of 32 bits"))?;
        ids.extend((0..32).filter(|bit| bits >> bit & 1 == 1).map(|bit| first + bit));
        if ids.len() > limits::CPUS {
            return Err(Problem::new(format!("a mask has more than {} CPUs", limits::CPUS)));
        }
    }
    Ok(ids)
}

/// One long hexadecimal number, as `taskset` and `lscpu -x` write it.
pub fn parse_long_mask(text: &str) -> Result<Vec<u32>> {
    let digits = text.trim().trim_start_matches("0x").replace(',', "");
    parse_mask(&Vec::from_iter(digits.as_bytes().rchunks(8).rev().map(String::from_utf8_lossy)).join(","))
}

/// For ids in any order, and with repeats.
pub fn format_set(ids: impl IntoIterator<Item = u32>) -> String {
    format(&Vec::from_iter(std::collections::BTreeSet::from_iter(ids)))
}

pub fn format(sorted_ids: &[u32]) -> String {
    let runs = sorted_ids.chunk_by(|a, b| b.checked_sub(*a) == Some(1)).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    runs.collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn round_trips_runs_and_single_ids() {
        assert_eq!(parse("8, 0-2 10-11").unwrap(), [0, 1, 2, 8, 10, 11]);
        assert_eq!(format(&[0, 1, 2, 8, 10, 11]), "0-2,8,10-11");
    }

    #[test]
    fn refuses_backward_and_endless_ranges() {
        assert!(parse("3-1").is_err());
        assert!(parse("0-4294967295").is_err());
        assert_eq!(parse("0-8191").unwrap().len(), 8192);
    }
}
