//! Readers of counters and of snapshots of placement. Each takes its file in one piece.

pub mod numa_maps;
pub mod numastat;
pub mod pcm;
mod pcm_intervals;
pub mod pcm_memory;
mod pcm_numa;
pub mod perf_stat;
pub mod uprof;
pub mod vmstat;

use crate::Content;
use crate::counter_log::Counters;
use crate::file::File;
use crate::registry::Reading;
use crate::text::Text;
use numalab_base::prose::excerpt;
use numalab_base::warning::Warning;
use numalab_base::{Problem, Result, limits};

/// Numbered, without the marks of a quoted mail, and none of them blank.
type Lines<'a> = &'a [(u32, &'a str)];

/// Fills the counters, and adds to the warnings.
type Parse = fn(Lines, &mut Counters, &mut Vec<Warning>) -> Result<()>;

const MAY_BE_CUT: &str = "The last line has no line end, so the file may be cut short.";

fn read(file: &mut File, tool: &'static str, parse: Parse) -> Result<Reading> {
    let text = Text::new(file)?.whole(file, "a file of counters", limits::COUNTER_BYTES)?;
    let text = crate::prompt::with_plain_spaces(&text);
    let lines = (1..).zip(text.lines().map(crate::prompt::unquoted));
    let lines: Vec<(u32, &str)> = lines.filter(|(_, line)| !line.is_empty()).collect();
    let (mut counters, mut warnings) =
        (Counters { tool, place: "Socket", ..Counters::default() }, Vec::new());
    parse(&lines, &mut counters, &mut warnings)?;
    if counters.series.is_empty() && counters.tables.is_empty() {
        let mut problem = counters.refusal();
        problem.message += " It also has no complete row of figures.";
        return Ok((Content::Unusable(problem, None), warnings));
    }
    warnings.extend((!text.ends_with(['\n', '\r'])).then(|| Warning::damage(MAY_BE_CUT)));
    Ok((Content::Counters(Box::new(counters)), warnings))
}

fn cut_short(line: u32) -> Warning {
    Warning::damage(format!("Line {line} is cut short, and is left out."))
}

/// The figure in a cell of a table. The tool or a spreadsheet may have left it without one: nothing, -1, N/A or NaN.
fn counted(cell: &str, line: u32, column: usize, parse: impl Fn(&str) -> Option<f64>) -> Result<Option<f64>> {
    if cell.is_empty() || cell.starts_with(['-', 'N', 'n']) {
        return Ok(None);
    }
    let wrong =
        || Problem::at_line(line, format!("{} in column {} is not a number", excerpt(cell), column + 1));
    parse(cell).map(Some).ok_or_else(wrong)
}

/// In any locale. The last mark is the decimal one, unless three digits follow it and `may_group` allows groups.
fn number(text: &str, may_group: bool) -> Option<f64> {
    let is_mark = |c: char| matches!(c, '.' | ',' | '\'' | '’' | '\u{a0}' | '\u{202f}');
    if !text.starts_with(|c: char| c.is_ascii_digit())
        || !text.chars().all(|c| c.is_ascii_digit() || is_mark(c))
    {
        return None;
    }
    let is_fraction = |(whole, rest): &(&str, &str)| !may_group || rest.len() != 3 || *whole == "0";
    let (whole, fraction) = text.rsplit_once(['.', ',']).filter(is_fraction).unwrap_or((text, "0"));
    format!("{}.{fraction}", whole.replace(is_mark, "")).parse().ok().filter(|value: &f64| *value < 1e30)
}

/// The number after one of these prefixes, in any case, and what follows it.
fn id_after<'a>(text: &'a str, prefixes: &[&str]) -> Option<(u32, &'a str)> {
    let prefix = prefixes
        .iter()
        .find(|prefix| text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix)))?;
    let rest = text[prefix.len()..].trim_start();
    let (digits, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
    Some((digits.parse().ok()?, rest))
}

#[cfg(test)]
mod tests {
    use super::number;

    #[test]
    fn reads_numbers_in_any_locale() {
        for text in
            ["1,234,567.25", "1.234.567,25", "1'234'567.25", "1\u{202f}234\u{202f}567,25", "1234567.250000"]
        {
            assert_eq!(number(text, true), Some(1_234_567.25), "{text}");
        }
        assert_eq!(
            [number("1.234", true), number("1.234", false), number("x1", true)],
            [Some(1234.0), Some(1.234), None]
        );
    }
}
