//! Gathers what a table from `numalab convert` says of its whole trace.

use crate::recording;
use numalab_base::prose::excerpt;
use numalab_base::warning::Warning;
use numalab_base::{Problem, Result, limits};
use numalab_model::trace::Trace;
use numalab_model::trace::export::description::{COLUMN, Cell, VERSION};
use numalab_model::trace::stored::Header;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Described {
    is_simulated: bool,
    /// The header's JSON, by the number of each piece.
    pieces: BTreeMap<usize, String>,
    count: usize,
    bytes: usize,
    /// Of the first piece that was found.
    line: u32,
}

fn damaged(line: u32, why: &str) -> Problem {
    Problem::at_line(line, format!("the column `{COLUMN}` {why}"))
        .hint("Convert the original trace again. Or remove the column, to read only the samples.")
}

impl Described {
    pub fn add(&mut self, text: &str, line: u32) -> Result<()> {
        // A row that the user added.
        if text.is_empty() {
            return Ok(());
        }
        let cell =
            Cell::parse(text).ok_or_else(|| damaged(line, &format!("is damaged: {}", excerpt(text))))?;
        if cell.version != VERSION {
            let message =
                format!("this table is of version {}, and this numalab reads up to {VERSION}", cell.version);
            return Err(Problem::at_line(line, message).hint("Use a newer numalab."));
        }
        self.is_simulated |= cell.is_simulated;
        let Some(piece) = cell.piece else { return Ok(()) };
        if self.pieces.is_empty() {
            (self.count, self.line) = (piece.count, line);
        }
        let known = self.pieces.entry(piece.number).or_insert_with(|| {
            self.bytes += piece.json.len();
            piece.json.into()
        });
        if piece.count != self.count || known != piece.json {
            return Err(damaged(line, &format!("describes another trace here than at line {}", self.line)));
        }
        if self.bytes > limits::RECORDING_HEADER_BYTES {
            return Err(damaged(
                line,
                &format!("may hold at most {} MiB", limits::RECORDING_HEADER_BYTES >> 20),
            ));
        }
        Ok(())
    }

    /// The trace without samples, and the warnings. `from_rows` is what the table's `rows` rows show by themselves.
    pub fn outline(self, from_rows: Trace, rows: u64) -> Result<(Trace, Vec<Warning>)> {
        if self.pieces.is_empty() || self.pieces.len() < self.count {
            let command_line = Vec::from_iter(self.is_simulated.then(|| Trace::SIMULATOR.into()));
            let warning = "The table has lost its first rows, which described the machine, the mappings and the \
                           command. Keep those rows when you filter it.";
            return Ok((Trace { command_line, ..from_rows }, vec![warning.into()]));
        }
        let header: Header = serde_json::from_str(&String::from_iter(self.pieces.into_values()))
            .map_err(|error| damaged(self.line, &format!("is damaged: {error}")))?;
        let written = header.samples;
        let (trace, mut warnings) = header.outline();
        if !recording::is_sound(&trace) {
            return Err(damaged(self.line, "is damaged: its nodes, mappings or code are invalid"));
        }
        if rows < written {
            warnings.push(Warning::damage(format!(
                "The table is cut off or filtered: it has {rows} of its {written} samples."
            )));
        }
        Ok((Trace { weighted: trace.weighted && from_rows.weighted, ..trace }, warnings))
    }
}
