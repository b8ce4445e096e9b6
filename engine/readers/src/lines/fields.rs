//! The fields of a line, and the whole numbers in them.

pub fn fields(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|byte| matches!(byte, b' ' | b'\t' | b',' | b';' | b'|')).filter(|field| !field.is_empty())
}

#[inline]
pub fn decimal(field: &[u8]) -> Option<u64> {
    match field.split_last_chunk() {
        // Too short to overflow.
        Some((high, &low)) if high.len() <= 11 => {
            let high = high.iter().try_fold(0, |value, byte| {
                byte.is_ascii_digit().then(|| value * 10 + u64::from(byte - b'0'))
            });
            Some(high? * 100_000_000 + eight_digits(low)?)
        }
        _ => digits::<10>(field),
    }
}

/// All at once, in the bytes of one word: neighbours are joined into pairs, fours and then the whole.
#[inline]
fn eight_digits(text: [u8; 8]) -> Option<u64> {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let digits = u64::from_le_bytes(text) ^ (EACH * u64::from(b'0'));
    // A byte above 9 has its top bit set, or gains it.
    if (digits | digits.wrapping_add(EACH * 0x76)) & (EACH * 0x80) != 0 {
        return None;
    }
    let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    Some((fours * 10_000 + (fours >> 32)) & 0xffff_ffff)
}

/// With or without `0x`.
#[inline]
pub fn hexadecimal(field: &[u8]) -> Option<u64> {
    bare_hexadecimal(after_prefix(field).unwrap_or(field))
}

#[inline]
pub fn bare_hexadecimal(field: &[u8]) -> Option<u64> {
    digits::<16>(field)
}

pub fn after_prefix(field: &[u8]) -> Option<&[u8]> {
    field.strip_prefix(b"0x").or_else(|| field.strip_prefix(b"0X"))
}

#[inline]
fn digits<const RADIX: u32>(field: &[u8]) -> Option<u64> {
    let add = |value: u64, &byte: &u8| {
        value.checked_mul(RADIX.into())?.checked_add(char::from(byte).to_digit(RADIX)?.into())
    };
    field.iter().try_fold(0, add).filter(|_| !field.is_empty())
}

/// Whether a number has `0x`, a letter, or zeros that pad it as addresses are padded. A word such as
/// `bad` is more likely a mistake.
pub fn looks_hexadecimal(field: &[u8]) -> bool {
    let has_letter = field.iter().any(u8::is_ascii_alphabetic);
    let is_word = field.len() < 6 && !field.iter().any(u8::is_ascii_digit);
    hexadecimal(field).is_some() && (has_letter && !is_word || field.len() >= 6 && field[0] == b'0')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_equal_the_standard_librarys_at_any_length_and_with_any_stray_byte() {
        for whole in ["184467440737095516150", "99999999999999999999", "0000000000000000000012"] {
            for (length, at, byte) in (1..=whole.len()).flat_map(|length| {
                (0..length).flat_map(move |at| (0..=255).map(move |byte| (length, at, byte)))
            }) {
                let mut field = whole.as_bytes()[..length].to_vec();
                field[at] = byte;
                let expected =
                    str::from_utf8(&field).ok().filter(|_| byte != b'+').and_then(|text| text.parse().ok());
                assert_eq!(decimal(&field), expected, "{field:?}");
            }
        }
    }
}
