//! Small files that are no input to a lab, such as a script or a class list, read as tolerantly as one.

use crate::ByteSource;
use crate::cells::Cells;
use crate::file::File;
use crate::text::{self, Text};
use numalab_base::{Result, limits};

pub fn whole_text(source: Box<dyn ByteSource>) -> Result<String> {
    let mut file = File::new(source);
    let text = Text::new(&mut file)?.whole(&mut file, "such a file", limits::TEXT_BYTES)?;
    // A student whose name lost a letter would be marked on another student's problems.
    (1..).zip(text.lines()).try_for_each(|(number, line)| text::check_letters(line, number))?;
    Ok(text)
}

/// The rows that hold anything, with their cells trimmed. The separator is the one in most lines.
pub fn table_rows(text: &str) -> Vec<Vec<String>> {
    let lines_with =
        |separator: &u8| text.lines().filter(|line| line.contains(char::from(*separator))).count();
    let mut cells = Cells::new(b",;\t".iter().copied().max_by_key(lines_with).unwrap_or(b','));
    let rows = text.lines().filter_map(|line| {
        cells.feed(line);
        (!cells.in_quotes()).then(|| cells.row().iter().map(|cell| (*cell).to_owned()).collect::<Vec<_>>())
    });
    rows.filter(|row| row.iter().any(|cell| !cell.is_empty())).collect()
}
