//! Quantities as the engine's sentences write them.

pub fn bytes(bytes: f64) -> String {
    let (scale, unit) = [(40, "TiB"), (30, "GiB"), (20, "MiB")]
        .into_iter()
        .map(|(shift, unit)| ((1u64 << shift) as f64, unit))
        .find(|(scale, _)| bytes >= *scale)
        .unwrap_or((1024.0, "KiB"));
    format!("{} {unit}", format!("{:.1}", bytes / scale).trim_end_matches(".0"))
}

/// With thousands separators.
pub fn whole(value: f64) -> String {
    let digits = format!("{:.0}", value.abs());
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{}{}", if value <= -0.5 { "-" } else { "" }, groups.join(","))
}

/// `1 page`, `2,048 pages`.
pub fn counted(count: f64, noun: &str) -> String {
    format!("{} {noun}{}", whole(count), if count == 1.0 { "" } else { "s" })
}

/// Three significant digits, in the unit that suits.
pub fn duration(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (scale, unit) = units
        .into_iter()
        .find(|(scale, _)| seconds >= 0.9995 * scale || seconds == 0.0)
        .unwrap_or((1e-9, "ns"));
    let value = seconds / scale;
    let digits = format!("{value:.*}", usize::from(value < 99.95) + usize::from(value < 9.995));
    format!(
        "{} {unit}",
        if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { &digits }
    )
}

/// Two significant digits, or a whole number from 10 on.
pub fn percent(pct: f64) -> String {
    let decimals =
        if pct == 0.0 { 0.0 } else { (1.0 - libm::log10(pct.abs() * 1.005).floor()).clamp(0.0, 6.0) };
    format!("{pct:.*}%", decimals as usize)
}

/// `a`, `a and b`, `a, b and c`.
pub fn and(items: &[String]) -> String {
    match items {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => items.concat(),
    }
}

/// `node 1`, `nodes 1, 2 and 3`, or a count when the list would not fit a sentence.
pub fn listed(noun: &str, ids: &[u32]) -> String {
    match ids {
        [] => format!("no {noun}"),
        [only] => format!("{noun} {only}"),
        _ if ids.len() <= 8 => {
            format!("{noun}s {}", and(&ids.iter().map(u32::to_string).collect::<Vec<_>>()))
        }
        _ => format!("{} {noun}s", ids.len()),
    }
}

pub fn nodes(ids: &[u32]) -> String {
    listed("node", ids)
}

/// With its first letter in upper case.
pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A value from the file, short and printable enough to stand in a message.
pub fn excerpt(value: &str) -> String {
    let shown: String = value
        .chars()
        .take(40)
        .map(|c| {
            if c == '\t' {
                ' '
            } else if c.is_control() {
                '?'
            } else {
                c
            }
        })
        .collect();
    format!("`{shown}{}`", if value.chars().nth(40).is_some() { "..." } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_sizes_counts_and_lists() {
        assert_eq!(bytes(4096.0), "4 KiB");
        assert_eq!(bytes(1.5 * (1u64 << 30) as f64), "1.5 GiB");
        assert_eq!(bytes((100 << 20) as f64), "100 MiB");
        assert_eq!(counted(1234567.0, "page"), "1,234,567 pages");
        assert_eq!(
            [0.0, 1e-4, 0.99996, 0.01234, 250.0].map(duration),
            ["0 s", "100 µs", "1 s", "12.3 ms", "250 s"]
        );
        assert_eq!([0.0, 0.0123, 1.57, 9.97, 37.5].map(percent), ["0%", "0.012%", "1.6%", "10%", "38%"]);
        assert_eq!(nodes(&[1, 2, 8]), "nodes 1, 2 and 8");
    }
}
