//! A table of memory accesses: time, thread, CPU, address, read or write. See `docs/reference/inputs.md`.

mod code;
mod columns;
mod described;
mod picks;
mod row;
mod times;
mod values;
mod weight;

use crate::cells::{Cells, plain_name};
use crate::file::File;
use crate::registry::{Counts, Findings, Format, Head, Open, READING_SHARE, Reader};
use crate::text::{Text, line_too_long};
use crate::{Content, record_hint};
use numalab_base::prose::excerpt;
use numalab_base::warning::Warning;
use numalab_base::{Problem, Progress, Result, limits};
use numalab_model::trace::collector::Collector;
use numalab_model::trace::finisher::Finisher;
use numalab_model::trace::history::History;
use numalab_model::trace::{Source, Trace, TraceKind};
pub use picks::{PICK_HINT, ROLES, preview};
pub use values::{flag, is_blank, is_sum};

use code::CodeColumns;
use columns::{Columns, Role};
use described::Described;
use row::Row;
use times::Timeline;
use values::{FirstRows, Habits};

pub const FORMAT: Format = Format {
    id: "csv",
    summary: "a CSV of accesses (time, thread, cpu, address, op)",
    sniff: |head| Columns::find(&head.text).is_some(),
    open: Open::Reader(open),
};

const COLUMNS_HINT: &str = "A CSV of accesses starts like this:
  time_ns,thread,cpu,address,op
  1200,1,0,0x7f2c5e400040,R";

const QUOTE_HINT: &str = "Remove the quote, or close it. Within a quoted cell, a quote is written twice.";

pub fn has_accesses(head: &Head) -> bool {
    Columns::find(&head.text).is_some_and(|columns| columns.missing().is_none())
}

/// Whether it is a table from `numalab convert`, whose header is its first line.
pub fn is_described(head: &Head) -> bool {
    let header = head.text.lines().next().and_then(Columns::find);
    header.is_some_and(|columns| columns.missing().is_none() && columns.place(Role::Description).is_some())
}

struct CsvReader {
    text: Text,
    cells: Cells,
    columns: Columns,
    habits: Habits,
    timeline: Timeline,
    collector: Collector,
    counts: Counts,
    faults: u64,
    /// Some row says what served it.
    knows_sources: bool,
    /// Where the row in `cells` starts.
    row_line: u32,
    /// A row that ends too soon: an error, unless the file ends there too.
    short_row: Option<Problem>,
    /// How many rows of sums were left out.
    sums: u64,
    /// Until the rows end, if the table has the column.
    described: Option<Described>,
    /// The mapping of each sample in the collector, if the table describes mappings.
    mapping_ids: Vec<u32>,
    /// If the rows name their code themselves.
    code: Option<CodeColumns>,
    /// What the description says, and what is wrong with it.
    described_warnings: Vec<Warning>,
    finisher: Option<Finisher>,
}

fn open(file: &mut File, head: &Head, keep_one_in: u32) -> Result<Box<dyn Reader>> {
    let hint = || format!("{COLUMNS_HINT}\n{PICK_HINT}\n{}", record_hint());
    let mut columns = match head.picks.is_empty() {
        true => Columns::find(&head.text)
            .ok_or_else(|| Problem::new("there is no header or row of accesses in this file").hint(hint()))?,
        false => picks::columns(&head.text, &head.picks)?,
    };
    if let Some(name) = columns.missing() {
        let message = format!("this table has no `{name}` column, so it is not a trace that can be replayed");
        return Err(Problem::at_line(columns.preamble, message).hint(hint()));
    }
    // Without its first letter, `µs` would be read as seconds.
    if columns.names.iter().any(|name| name.contains("\u{fffd}s")) {
        return Err(crate::text::not_utf8(columns.preamble));
    }
    if let Some(place) = columns.duplicate {
        let message = format!("column {} repeats the name {}", place + 1, excerpt(&columns.names[place]));
        return Err(Problem::at_line(columns.preamble, message).hint("Rename or remove one of the two."));
    }
    let first_rows = FirstRows::of(&head.text, &columns);
    code::settle(&mut columns, &first_rows);
    weight::settle(&mut columns, &first_rows, &head.picks)?;
    let habits = Habits::learn(&first_rows, &columns)?;
    Ok(Box::new(CsvReader {
        text: Text::new(file)?,
        cells: Cells::new(columns.delimiter),
        timeline: habits.timeline(),
        habits,
        described: columns.place(Role::Description).map(|_| Described::default()),
        mapping_ids: Vec::new(),
        code: CodeColumns::of(&columns).filter(|_| columns.place(Role::Description).is_none()),
        described_warnings: Vec::new(),
        columns,
        collector: Collector::new(keep_one_in),
        counts: Counts::default(),
        faults: 0,
        knows_sources: false,
        row_line: 0,
        short_row: None,
        sums: 0,
        finisher: None,
    }))
}

impl Reader for CsvReader {
    fn advance(&mut self, file: &mut File) -> Result<Progress<Findings>> {
        if let Some(finisher) = &mut self.finisher {
            return Ok(match finisher.advance() {
                Progress::Working(done) => Progress::Working(READING_SHARE + (1.0 - READING_SHARE) * done),
                Progress::Done(trace) => self.done(Content::Trace(trace)),
            });
        }
        self.text.fill(file)?;
        while self.next_row()? {
            self.add_row()?;
        }
        self.collector.check_limit(self.text.progress(file))?;
        if self.text.ended() {
            if self.cells.in_quotes()
                && (self.row_line < self.text.line_number || !self.text.ends_in_mid_line)
            {
                return Err(Problem::at_line(self.row_line, "a quote opens here and is never closed")
                    .hint(QUOTE_HINT));
            }
            if let Some(problem) =
                self.short_row.take_if(|_| !self.text.ends_in_mid_line || self.counts.samples == 0)
            {
                return Err(problem);
            }
            if self.collector.is_empty() {
                let problem = Problem::new("This table has no row with an address.").hint(COLUMNS_HINT);
                return Ok(self.done(Content::Unusable(problem, None)));
            }
            self.timeline.check_precision()?;
            self.finisher = Some(self.finish()?);
        }
        Ok(Progress::Working(READING_SHARE * self.text.progress(file)))
    }
}

/// Whether a line within a quoted cell would be a whole row if it stood alone.
fn is_row(line: &str, columns: &Columns, habits: &Habits) -> bool {
    let line = line.replace("\"\"", "");
    // What follows a proper closing quote is the rest of the open row.
    let closes = |(_, rest): &(&str, &str)| rest.bytes().next().is_none_or(|next| next == columns.delimiter);
    let quoted =
        line.split_once('"').filter(closes).map_or(line.as_str(), |(quoted, _)| quoted).replace('"', "");
    let mut splitter = Cells::new(columns.delimiter);
    let row = Row { cells: &splitter.split(&quoted), columns, habits, line: 0 };
    !row.is_short() && row.read(&mut habits.timeline()).is_ok()
}

impl CsvReader {
    fn finish(&mut self) -> Result<Finisher> {
        let weighted = self.columns.place(Role::Period).is_some();
        let kind = if self.faults > 0 { TraceKind::Faults } else { TraceKind::Accesses };
        let code = self.code.take().map(CodeColumns::finish).unwrap_or_default();
        let from_rows = Trace { weighted, code, ..Trace::outline(kind) };
        let Some(described) = self.described.take() else {
            return Ok(self.collector.finish(from_rows, History::new()));
        };
        let (mut outline, warnings) = described.outline(from_rows, self.counts.samples)?;
        self.described_warnings = warnings;
        let threads = std::mem::take(&mut outline.threads);
        let finisher = self.collector.finish(outline, History::new());
        Ok(finisher.with_known(threads, std::mem::take(&mut self.mapping_ids)))
    }

    /// Puts the next row in `cells`; false when the decoded text has run out.
    fn next_row(&mut self) -> Result<bool> {
        loop {
            let number = self.text.line_number.saturating_add(1);
            let Some(line) = self.text.line()? else { return Ok(false) };
            if !self.cells.in_quotes() {
                if number <= self.columns.preamble
                    || line.trim().is_empty()
                    || crate::cells::comment(line).is_some()
                {
                    continue;
                }
                self.row_line = number;
            } else if is_row(line, &self.columns, &self.habits) {
                // The next stray quote would close the cell, and the rows between would be lost unseen.
                let message = format!("a quote opens here and is never closed: line {number} is another row");
                return Err(Problem::at_line(self.row_line, message).hint(QUOTE_HINT));
            }
            self.cells.feed(line);
            if self.cells.bytes_held() > limits::TEXT_BYTES {
                return Err(line_too_long(self.row_line).hint("Is a quote left open?"));
            }
            if !self.cells.in_quotes() {
                return Ok(true);
            }
        }
    }

    fn add_row(&mut self) -> Result<()> {
        let cells = self.cells.row();
        // The header comes again where files were joined.
        if crate::cells::is_filler(&cells) || cells == self.columns.names {
            return Ok(());
        }
        if let Some(problem) = self.short_row.take() {
            return Err(problem);
        }
        if self.described.is_none() && values::is_sum(&cells) {
            self.sums += 1;
            return Ok(());
        }
        let row = Row { cells: &cells, columns: &self.columns, habits: &self.habits, line: self.row_line };
        if let Some(described) = &mut self.described {
            match described.add(row.description(), row.line) {
                // A last line that is cut off may end within its description.
                Err(problem) if self.text.ends_in_mid_line => self.short_row = Some(problem),
                added => added?,
            }
            if self.short_row.is_some() || row.is_description_alone() {
                return Ok(());
            }
        }
        let on_its_line = |problem| Problem { line: Some(row.line), ..problem };
        match row.read(&mut self.timeline).map_err(on_its_line) {
            Err(problem) if row.is_short() => self.short_row = Some(problem),
            read => {
                self.counts.samples += 1;
                if let Some((pid, thread, sample)) = read? {
                    self.counts.with_address += 1;
                    self.faults += u64::from(row.is_fault());
                    self.knows_sources |= sample.source != Source::Unknown || row.is_fault();
                    if self.faults != 0 && self.faults != self.counts.with_address {
                        return Err(Problem::at_line(
                            self.row_line,
                            "a table holds page faults or accesses, not both",
                        ));
                    }
                    self.collector.push(pid, thread, sample)?;
                    if self.described.is_some() {
                        // Thinning may have left the sample out.
                        self.mapping_ids.resize(self.collector.len(), row.mapping().map_err(on_its_line)?);
                        self.collector.set_chain(row.chain().map_err(on_its_line)?);
                    } else if let Some(code) = &mut self.code {
                        self.collector.set_chain(code.add(&row, pid, sample.address).map_err(on_its_line)?);
                    }
                }
            }
        }
        Ok(())
    }

    fn done(&self, content: Content) -> Progress<Findings> {
        let columns = &self.columns;
        let lacks = |roles: &[Role]| roles.iter().all(|&role| columns.place(role).is_none());
        let mut warnings = [&self.described_warnings[..], &self.habits.warnings].concat();
        if self.text.cut_off() || self.short_row.is_some() || self.cells.in_quotes() {
            let line = self.text.line_number;
            warnings.push(Warning::damage(format!(
                "The file is cut off at line {line}. The rows before it were read."
            )));
        }
        let mut warn = |applies: bool, text: String| warnings.extend(applies.then(|| Warning::note(text)));
        warn(
            !columns.has_header,
            "There is no header: the columns are read as time, thread, cpu, address, op.".into(),
        );
        if let (Some(unit), Content::Trace(trace)) =
            (self.habits.assumed_unit.map(|unit| unit.name), &content)
        {
            let seconds = trace.samples.last().map_or(0, |last| last.time_ns) as f64 / 1e9;
            let remedy = "If that is wrong, name the column time_s, time_ms, time_us or time_ns.";
            warn(
                true,
                format!(
                    "Times have no unit and are read as {unit}, so the trace lasts {seconds} s. {remedy}"
                ),
            );
        }
        let skipped = self.counts.samples - self.counts.with_address;
        warn(skipped > 0, format!("Rows left out for having no address: {skipped}."));
        warn(self.sums > 0, format!("Rows left out for being totals: {}.", self.sums));
        warn(lacks(&[Role::Thread]), "There is no thread column: each CPU counts as one thread.".into());
        let no_op = lacks(&[Role::Op, Role::IsWrite, Role::IsRead, Role::DataSrc]);
        warn(
            no_op,
            "There is no op column, so it is unknown which accesses are reads and which are writes.".into(),
        );
        let weight =
            [(Role::Period, "the accesses that a row stands for"), (Role::Latency, "a latency in cycles")];
        for (role, meaning) in weight {
            let is_weight = columns.place(role).is_some_and(|at| plain_name(&columns.names[at]) == "weight");
            warn(is_weight, format!("The column `weight` is read as {meaning}."));
        }
        let unread: Vec<String> = columns.unread().take(20).map(excerpt).collect();
        let effect =
            if self.knows_sources { "" } else { " Every row counts as an access that reached memory." };
        warnings.extend((!unread.is_empty()).then(|| {
            Warning::quoting(&unread.join(", "), &unread.len().to_string(), |columns| {
                format!("Columns not read: {columns}.{effect}")
            })
        }));
        warnings.extend(self.collector.warning());
        Progress::Done(Findings { content, counts: Some(self.counts), warnings })
    }
}
