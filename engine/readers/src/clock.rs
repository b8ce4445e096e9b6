//! Times of day and dates, as programs write them and as spreadsheets save them again.

use crate::number::Decimal;

const SECOND_NS: i128 = 1_000_000_000;
const MINUTE_NS: i128 = 60 * SECOND_NS;
pub const HOUR_NS: i128 = 60 * MINUTE_NS;
const DAY_NS: i128 = 24 * HOUR_NS;

const NOT_A_TIME: &str = "is not a time";
const TWO_PARTS: &str = "could be hours and minutes, or minutes and seconds: use the original file, or give \
                         the column the format hh:mm:ss.000 before a spreadsheet saves it";
const DATE_ORDER: &str = "could have the day or the month first: write the date as 2026-05-01";

/// What a clock showed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stamp {
    pub nanos: i128,
    /// After how long the clock starts again from zero. One with a date never does.
    pub cycle_ns: Option<i128>,
}

impl Stamp {
    /// ISO 8601, `23:59:58.25`, `11:59:58 PM`, or a spreadsheet's `59:58.3`. The error completes "`text` ...".
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let (text, half_day) = without_half_day(text);
        let colon = text.find(':').ok_or(NOT_A_TIME)?;
        let (date, clock) = match text[..colon].rfind(['T', 't', ' ']) {
            Some(at) => (Some(text[..at].trim_end()), &text[at + 1..]),
            None => (None, text),
        };
        let (clock, zone) = clock.split_at(clock.find(['Z', 'z', '+', '-', ' ']).unwrap_or(clock.len()));
        let (hours, minutes, seconds) = match Vec::from_iter(clock.splitn(3, ':'))[..] {
            [hours, minutes, seconds] => (Some(hours), minutes, seconds),
            [minutes, seconds] if seconds.contains(['.', ',']) && date.is_none() && half_day.is_none() => {
                (None, minutes, seconds)
            }
            [a, b] if below(60, a).and(below(60, b)).is_some() => return Err(TWO_PARTS),
            _ => return Err(NOT_A_TIME),
        };
        let days = date.map(day_number).transpose()?;
        let nanos = || {
            let hours = match half_day {
                Some(first_hour) => below(13, hours?)? % 12 + first_hour,
                None => below(24, hours.unwrap_or("0"))?,
            };
            let seconds_ns = Decimal::parse(&seconds.replace(',', "."), '.')?.scaled(9)?;
            let minutes = (days.unwrap_or(0) * 24 + hours) * 60 + below(60, minutes)? - east_minutes(zone)?;
            (0..61 * SECOND_NS).contains(&seconds_ns).then(|| minutes * MINUTE_NS + seconds_ns)
        };
        let cycle_ns = days.is_none().then_some(if hours.is_some() { DAY_NS } else { HOUR_NS });
        Ok(Self { nanos: nanos().ok_or(NOT_A_TIME)?, cycle_ns })
    }
}

/// The text before `AM` or `PM`, and the hour at which that half of the day starts.
fn without_half_day(text: &str) -> (&str, Option<i128>) {
    let marks = [("am", 0), ("pm", 12), ("a.m.", 0), ("p.m.", 12)];
    let found = marks.into_iter().find_map(|(mark, first_hour)| {
        let (time, end) = text.split_at_checked(text.len().checked_sub(mark.len())?)?;
        end.eq_ignore_ascii_case(mark).then(|| (time.trim_end(), Some(first_hour)))
    });
    found.unwrap_or((text, None))
}

fn below(limit: u8, digits: &str) -> Option<i128> {
    digits.parse::<u8>().ok().filter(|&number| number < limit).map(i128::from)
}

fn east_minutes(zone: &str) -> Option<i128> {
    match zone.trim().replace(':', "").as_str() {
        "" | "Z" | "z" | "UTC" => Some(0),
        hours if hours.len() == 3 => Some(hours.parse::<i128>().ok()? * 60),
        both => both.parse::<i16>().ok().map(|both| i128::from(both / 100 * 60 + both % 100)),
    }
}

/// Days since 1970, counting years from March so that the leap day comes last.
fn day_number(date: &str) -> Result<i128, &'static str> {
    let parts = date.splitn(3, ['-', '/', '.']).map(|part| part.parse::<u16>().ok().map(i128::from));
    match Vec::from_iter(parts)[..] {
        [Some(year @ 1000..), Some(month @ 1..=12), Some(day @ 1..=31)] => {
            let (year, month) = if month < 3 { (year - 1, month + 9) } else { (year, month - 3) };
            Ok(year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day - 719_469)
        }
        [Some(1..=31), Some(1..=31), Some(_)] => Err(DATE_ORDER),
        _ => Err(NOT_A_TIME),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_dates_and_both_kinds_of_clock() {
        let nanos = |text| Stamp::parse(text).map(|stamp| stamp.nanos);
        assert_eq!(nanos("00:01:02.5"), Ok(62_500_000_000));
        // `date -ud 2024-02-29T23:30:00Z +%s`
        assert_eq!(nanos("2024-03-01T01:00:00.000000001+01:30"), Ok(1_709_249_400_000_000_001));
        assert_eq!(nanos("2024-02-29 11:30:00 PM"), Ok(1_709_249_400 * SECOND_NS));
        assert_eq!(nanos("12:00:01 AM"), Ok(SECOND_NS));
        assert_eq!(nanos("12:00:00\u{202f}p.m."), Ok(12 * HOUR_NS));
        assert_eq!(Stamp::parse("01:02,5"), Ok(Stamp { nanos: 62_500_000_000, cycle_ns: Some(HOUR_NS) }));
        assert_eq!(nanos("01/02/2024 10:00:00"), Err(DATE_ORDER));
        assert_eq!(nanos("5/1/2026 23:59"), Err(TWO_PARTS));
        assert_eq!(nanos("13:00:00 PM"), Err(NOT_A_TIME));
    }
}
