//! Numbers as programs and spreadsheets write them, read exactly: a time in nanoseconds since 1970
//! does not fit a float.

/// What people put between groups of three digits, besides the point or the comma.
const GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\'', '’', '_'];

/// `digits` × 10^`exponent`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Decimal {
    digits: i128,
    exponent: i32,
}

impl Decimal {
    /// `mark` is the decimal mark, `.` or `,`. The other may only separate thousands.
    pub fn parse(text: &str, mark: char) -> Option<Self> {
        if let Ok(whole) = text.parse::<i64>() {
            return Some(Self { digits: whole.into(), exponent: 0 });
        }
        let unsigned = text.strip_prefix(['-', '−', '+']).unwrap_or(text);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once(mark).unwrap_or((mantissa, ""));
        let is_group_mark = |c: char| c == '.' || c == ',' || GROUP_MARKS.contains(&c);
        if whole.len() + fraction.len() == 0
            || (whole.contains(is_group_mark) && !is_grouped(whole, is_group_mark))
        {
            return None;
        }
        let mut digits: i128 = 0;
        for c in whole.chars().filter(|&c| !is_group_mark(c)).chain(fraction.chars()) {
            digits = digits.checked_mul(10)?.checked_add(c.to_digit(10)?.into())?;
        }
        let exponent = i32::from(exponent.parse::<i16>().ok()?) - i32::try_from(fraction.len()).ok()?;
        Some(Self { digits: if text.starts_with(['-', '−']) { -digits } else { digits }, exponent })
    }

    /// The number times 10^`power`, rounded to the nearest whole one.
    pub fn scaled(self, power: i32) -> Option<i128> {
        let exponent = self.exponent + power;
        match 10_i128.checked_pow(exponent.unsigned_abs()) {
            Some(factor) if exponent >= 0 => self.digits.checked_mul(factor),
            Some(factor) => Some(self.digits.checked_add(factor / 2)?.div_euclid(factor)),
            None => (exponent < 0).then_some(0),
        }
    }

    /// `None` if there is a fraction.
    pub fn whole(self) -> Option<i128> {
        if self.exponent == 0 {
            return Some(self.digits);
        }
        let unit = 10_i128.checked_pow(self.exponent.min(0).unsigned_abs())?;
        self.scaled(0).filter(|_| self.digits % unit == 0)
    }

    /// What the last digit is worth, in a number that a spreadsheet may have cut to six digits. Zeros at
    /// the end are not written, so `1E+12` has six too.
    pub fn last_digit(self) -> Self {
        let unwritten = 5_u32.saturating_sub(self.digits.unsigned_abs().checked_ilog10().unwrap_or(0));
        Self { digits: (self.digits != 0).into(), exponent: self.exponent - unwritten as i32 }
    }

    pub fn to_f64(self) -> f64 {
        // Most cells are such, and converting 128 bits is slow.
        if let (Ok(digits), 0) = (i64::try_from(self.digits), self.exponent) {
            return digits as f64;
        }
        let factor = libm::exp10(self.exponent.abs().into());
        if self.exponent < 0 { self.digits as f64 / factor } else { self.digits as f64 * factor }
    }
}

fn is_grouped(whole: &str, is_group_mark: impl Fn(char) -> bool) -> bool {
    let mut groups = whole.split(is_group_mark);
    groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'))
        && groups.all(|group| group.len() == 3)
}

/// The power of ten that turns a unit of time into nanoseconds.
pub fn unit_power(unit: &str) -> Option<i32> {
    match unit {
        "s" | "sec" | "secs" | "second" | "seconds" => Some(9),
        "ms" | "msec" | "millis" | "milliseconds" => Some(6),
        "us" | "µs" | "μs" | "usec" | "micros" | "microseconds" => Some(3),
        "ns" | "nsec" | "nanos" | "nanoseconds" => Some(0),
        "ps" | "picoseconds" => Some(-3),
        _ => None,
    }
}

/// Nanoseconds from a time that carries its own unit, such as `1.5 ms`.
pub fn time_with_unit(text: &str, mark: char) -> Option<i128> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let power = unit_power(&text[number.len()..].to_lowercase())?;
    Decimal::parse(number.trim_end(), mark)?.scaled(power)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_exactly_in_either_convention() {
        let nanos = |text, mark| Decimal::parse(text, mark)?.scaled(9);
        assert_eq!(nanos("1798189534.123456789", '.'), Some(1_798_189_534_123_456_789));
        assert_eq!(nanos("1.234,5", ','), Some(1_234_500_000_000));
        assert_eq!(nanos("1 234.5", '.'), Some(1_234_500_000_000));
        assert_eq!(nanos("-1e-05", '.'), Some(-10_000));
        assert_eq!(nanos("0.30000000000000004", '.'), Some(300_000_000));
        for wrong in ["", ".", "1,23", "0,123", "1.2.3", "1e", "nan", "1e999", "0x10"] {
            assert_eq!(nanos(wrong, '.'), None, "{wrong}");
        }
    }

    #[test]
    fn reads_times_that_carry_their_unit() {
        assert_eq!(time_with_unit("1,5 ms", ','), Some(1_500_000));
        assert_eq!(time_with_unit("1.5 days", '.'), None);
    }
}
