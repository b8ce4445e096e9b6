//! The column of times: its unit, clocks that start again at midnight, and digits that were rounded away.

use super::values::Parsed;
use crate::clock::{HOUR_NS, Stamp};
use crate::number::{Decimal, time_with_unit};
use numalab_base::prose::excerpt;
use numalab_base::{Problem, Result};
use std::ops::Range;

/// Seconds since 1970, from 2010 to 2040.
const RECENT_S: Range<f64> = 1.262e9..2.209e9;
/// Times must have this many steps from first to last, or the duration is too far off to give rates.
const LEAST_STEPS: i128 = 20;
/// So many rows cannot all have one time by chance.
const MANY_ROWS: u64 = 10;

/// The unit of times that give none.
#[derive(Clone, Copy)]
pub struct Unit {
    /// The power of ten that turns it into nanoseconds.
    pub power: i32,
    pub name: &'static str,
}

const SECONDS: Unit = Unit { power: 9, name: "seconds" };
const NANOSECONDS: Unit = Unit { power: 0, name: "nanoseconds" };
/// With the ending of a column's name that says so.
const EPOCH_UNITS: [(Unit, &str); 3] = [
    (Unit { power: 9, name: "seconds since 1970" }, "s"),
    (Unit { power: 6, name: "milliseconds since 1970" }, "ms"),
    (Unit { power: 3, name: "microseconds since 1970" }, "us"),
];

/// The unit of a column's first times, of which there is at least one.
///
/// A whole number that is a recent date in some unit is also a count of nanoseconds since boot, as perf
/// gives. The duration decides where only one reading makes sense.
pub fn infer_unit(times: &[Decimal], column: &str) -> Result<Unit> {
    let are_whole = times.iter().all(|time| time.whole().is_some());
    let values = || times.iter().map(|time| time.to_f64());
    let (least, most) = (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
    let seconds = |value: f64, unit: Unit| value / libm::exp10((9 - unit.power).into());
    let is_recent = |unit| [least, most].iter().all(|&value| RECENT_S.contains(&seconds(value, unit)));
    let Some((epoch, ending)) = EPOCH_UNITS.into_iter().find(|(unit, _)| is_recent(*unit)) else {
        return Ok(if are_whole { NANOSECONDS } else { SECONDS });
    };
    let (as_date_s, as_uptime_s) = (seconds(most - least, epoch), seconds(most - least, NANOSECONDS));
    if !are_whole || (as_uptime_s < 1e-3 && as_date_s <= 600.0) {
        return Ok(epoch);
    }
    if as_date_s > 86_400.0 {
        return Ok(NANOSECONDS);
    }
    let message = format!(
        "{} has no unit. Its first rows last {as_date_s} s as {}, and {as_uptime_s} s as nanoseconds",
        excerpt(column),
        epoch.name
    );
    Err(Problem::new(message).hint(format!(
        "Name the column `time_{ending}` or `time_ns`, or give `--column time_{ending}=NAME`."
    )))
}

/// Reads the times in the file's order.
pub struct Timeline {
    decimal_mark: char,
    /// The power of ten that turns a bare number into nanoseconds.
    power: i32,
    /// What the clock last showed, and the cycles that it has completed, in nanoseconds.
    clock: Option<(Stamp, i128)>,
    rows: u64,
    /// The earliest and the latest time.
    bounds: (i128, i128),
    coarsest: Option<Rounded>,
}

struct Rounded {
    /// What the last digit is worth.
    step_ns: i128,
    line: u32,
    cell: String,
}

impl Timeline {
    pub fn new(decimal_mark: char, power: i32) -> Self {
        Self { decimal_mark, power, clock: None, rows: 0, bounds: (i128::MAX, i128::MIN), coarsest: None }
    }

    /// Nanoseconds from an arbitrary start, which leaves room for negative times.
    pub fn read(&mut self, cell: &str, line: u32) -> Parsed<u64> {
        let (nanos, step_ns) = match Decimal::parse(cell, self.decimal_mark) {
            Some(number) => {
                let step = cell.contains(['e', 'E']).then(|| number.last_digit().scaled(self.power));
                (number.scaled(self.power), step.flatten())
            }
            None if cell.contains(':') => {
                let stamp = Stamp::parse(cell)?;
                // A spreadsheet's `mm:ss.0` keeps tenths of a second.
                (Some(self.follow(stamp)?), (stamp.cycle_ns == Some(HOUR_NS)).then_some(100_000_000))
            }
            None => (Some(time_with_unit(cell, self.decimal_mark).ok_or("is not a time")?), None),
        };
        let nanos = nanos.and_then(|nanos| i64::try_from(nanos).ok());
        let nanos = nanos.ok_or("is too large a time: name the unit in the header, as in `time_ns`")?;
        self.rows += 1;
        self.bounds = (self.bounds.0.min(nanos.into()), self.bounds.1.max(nanos.into()));
        let step_ns = step_ns.unwrap_or(0);
        if self.coarsest.as_ref().is_none_or(|coarsest| step_ns > coarsest.step_ns) {
            self.coarsest = Some(Rounded { step_ns, line, cell: cell.into() });
        }
        Ok(nanos.abs_diff(i64::MIN))
    }

    /// Rows need not be in order, so only a jump from one end of the cycle to the other is a new day.
    fn follow(&mut self, stamp: Stamp) -> Parsed<i128> {
        let (previous, mut completed_ns) = self.clock.unwrap_or((stamp, 0));
        if previous.cycle_ns != stamp.cycle_ns {
            return Err("is not in the form of the time before it: write all times alike");
        }
        if let Some(cycle_ns) = stamp.cycle_ns {
            let step_ns = stamp.nanos - previous.nanos;
            if step_ns.abs() > cycle_ns * 11 / 12 {
                completed_ns -= step_ns.signum() * cycle_ns;
            } else if step_ns < -cycle_ns / 4 {
                return Err("could be long before the row above, or after the clock started again: write \
                            times with their date, as in 2026-05-01T23:59:58.5");
            }
        }
        self.clock = Some((stamp, completed_ns));
        Ok(stamp.nanos + completed_ns)
    }

    /// Refuses times that do not tell how long the trace lasted. Every rate rests on that.
    pub fn check_precision(&self) -> Result<()> {
        let Some(Rounded { step_ns, line, cell }) = &self.coarsest else { return Ok(()) };
        let (span_ns, cell) = (self.bounds.1 - self.bounds.0, excerpt(cell));
        let message = if self.rows > 1 && span_ns / LEAST_STEPS < *step_ns {
            format!("times such as {cell} are rounded, as a spreadsheet does, so the duration is lost")
        } else if self.rows >= MANY_ROWS && span_ns == 0 {
            format!("every row has the time {cell}, so the duration is unknown")
        } else {
            return Ok(());
        };
        Err(Problem::at_line(*line, message)
            .hint("Use the original file. In a spreadsheet, import the column of times as text."))
    }
}
