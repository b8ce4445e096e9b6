//! The fields of a line, and the whole numbers in them.

pub fn fields(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|byte| matches!(byte, b' ' | b'\t' | b',' | b';' | b'|')).filter(|field| !field.is_empty())
}

#[inline]
pub fn decimal(field: &[u8]) -> Option<u64> {
    digits::<10>(field)
}

/// With or without `0x`.
#[inline]
pub fn hexadecimal(field: &[u8]) -> Option<u64> {
    digits::<16>(after_prefix(field).unwrap_or(field))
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
