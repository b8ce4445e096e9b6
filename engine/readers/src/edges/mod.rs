//! A graph as SNAP publishes it: `#` comments, and then the two ends of an edge on each line. Other collections put
//! a line of counts on top, or name their vertices.

mod builder;
mod counts;
mod named;

use crate::Content;
use crate::file::File;
use crate::lines::fields::{decimal, fields};
use crate::lines::{Glimpse, Grammar, Lines, repeats};
use crate::registry::{Findings, Format, Head, Open, READING_SHARE, Reader};
use builder::Builder;
use counts::Counts;
use named::Named;
use numalab_base::warning::Warning;
use numalab_base::{Problem, Progress, Result, limits};
use numalab_model::graph::Graph;

pub const FORMAT: Format =
    Format { id: "edge-list", summary: "a graph's edge list", sniff, open: Open::Reader(open) };

/// The names of the two ends' columns, in plain form.
const HEADERS: [(&str, &str); 2] = [
    (
        "from fromnodeid fromnode fromid source sourceid sourcenode src srcid",
        "to tonodeid tonode toid target targetid targetnode destination dest dst dstid",
    ),
    ("node1 id1 numericid1 vertex1 u", "node2 id2 numericid2 vertex2 v"),
];

const FURTHER_COLUMNS: &str = "Only two columns are read: edges have no weights or times.";

fn ends_in(names: &[String]) -> Option<(usize, usize)> {
    let place = |known: &str| names.iter().position(|name| known.split(' ').any(|known| known == name));
    HEADERS.iter().find_map(|(from, to)| place(from).zip(place(to)))
}

struct EdgeList {
    preamble: u32,
    header: Vec<String>,
    /// The places of the two ends.
    ends: (usize, usize),
    /// Whether a weight or a time comes with each edge.
    has_more: bool,
    notes: Vec<&'static str>,
}

impl EdgeList {
    fn new(glimpse: &Glimpse) -> (Self, Option<Counts>) {
        // A comment may be prose, with a "from" and a "to" in it.
        let fits = |line: u32, names: &[String]| match glimpse.is_content(line) {
            true => names.len() <= glimpse.width(line).max(2),
            false => ends_in(names).is_some_and(|(from, to)| from + to == 1),
        };
        let found = glimpse.headers().find(|(line, names)| ends_in(names).is_some() && fits(*line, names));
        let (preamble, header) = found.unwrap_or_default();
        let ends = ends_in(&header).unwrap_or((0, 1));
        let counts = Counts::find(glimpse).filter(|_| header.is_empty());
        let preamble =
            counts.as_ref().filter(|counts| !counts.may_be_edge).map_or(preamble, |counts| counts.line);
        (Self { preamble, header, ends, has_more: glimpse.width(preamble) > 2, notes: Vec::new() }, counts)
    }

    fn is_in(&self, glimpse: &Glimpse) -> bool {
        glimpse.mostly(self.preamble, |line| self.parse(line).is_some())
    }
}

fn sniff(head: &Head) -> bool {
    let (glimpse, (list, _)) = (&head.glimpse, EdgeList::new(&head.glimpse));
    // Without a header, a wider table must look like edges with a weight and a time from its first line on.
    let is_weighted_edge = |line: &[u8]| {
        let is_number = |field: &[u8]| str::from_utf8(field).is_ok_and(|text| text.parse::<f64>().is_ok());
        // NetworkX writes an edge's attributes in braces.
        let mut rest = fields(line).skip(2).take_while(|field| !field.starts_with(b"{"));
        list.parse(line).is_some() && rest.by_ref().take(2).all(is_number) && rest.next().is_none()
    };
    let plausible = !list.header.is_empty()
        || !list.has_more
        || glimpse.after(list.preamble).take(1).all(is_weighted_edge);
    // No other format is left by now, so pairs of anything get an error with a line.
    let has_pairs = glimpse.after(0).count() > 1 && glimpse.after(0).all(|line| fields(line).count() == 2);
    let has_edges = plausible && (list.is_in(glimpse) || has_pairs) || named::Layout::find(head).is_some();
    // Matrix Market lists half of a symmetric matrix, and may hold a dense one.
    has_edges && !glimpse.mentions("%%matrixmarket")
}

impl Grammar for EdgeList {
    type Record = (u64, u64);

    fn parse(&self, line: &[u8]) -> Option<(u64, u64)> {
        let end = |place| decimal(fields(line).nth(place)?);
        let edge = (end(self.ends.0)?, end(self.ends.1)?);
        (fields(line).nth(2).is_some() == self.has_more).then_some(edge)
    }

    fn expected(&self) -> String {
        match self.has_more {
            true => "an edge: two vertex ids and a further column, as in `30 1412 0.5`".into(),
            false => "an edge: two vertex ids, as in `30 1412`".into(),
        }
    }

    fn hint(&self, line: &str) -> Option<String> {
        let are_names = fields(line.as_bytes()).count() == 2 && !line.starts_with(char::is_numeric);
        (are_names && self.header.is_empty())
            .then(|| "If this is a title, start it with `#`. If vertices have names, put the line `from to` on top.".into())
    }

    fn excuses(&mut self, line: &str, _: &mut Vec<(u64, u64)>) -> bool {
        repeats(&self.header, line)
    }

    fn warnings(&self) -> Vec<Warning> {
        self.notes.iter().map(|&note| note.into()).collect()
    }
}

fn open(file: &mut File, head: &Head, keep_one_in: u32) -> Result<Box<dyn Reader>> {
    if keep_one_in > 1 {
        return Err(Problem::new("--thin does not work on a graph"));
    }
    let (glimpse, (mut list, counts)) = (&head.glimpse, EdgeList::new(&head.glimpse));
    let undirected = "The file calls itself undirected, but each edge is read one way, as listed.";
    let reader = |lines, counts| {
        let warnings = Vec::from_iter(glimpse.mentions("undirected").then(|| undirected.into()));
        let mut builder = Builder::default();
        if let Some(Counts { may_be_edge: true, .. }) = counts {
            builder.reserve_first();
        }
        Ok(Box::new(GraphReader { lines, counts, first: None, builder, warnings, is_read: false }) as _)
    };
    if let Some(layout) = (!list.is_in(glimpse)).then(|| named::Layout::find(head)).flatten() {
        return reader(Ends::Named(Named::new(file, layout)?), None);
    }
    let could_be_dinero = !head.format_is_named
        && list.header.is_empty()
        && list.preamble == 0
        && glimpse.after(0).filter_map(|line| list.parse(line)).all(|(from, _)| from <= 2);
    let notes = [
        (could_be_dinero, "Read as a graph. If it is a Dinero trace, use `--format dinero`."),
        (list.has_more, FURTHER_COLUMNS),
    ];
    list.notes = notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect();
    let preamble = list.preamble;
    reader(Ends::Numbered(Lines::new(file, list, preamble)?), counts)
}

enum Ends {
    Numbered(Lines<EdgeList>),
    Named(Named),
}

struct GraphReader {
    lines: Ends,
    counts: Option<Counts>,
    /// Held back while it may be a line of counts.
    first: Option<(u64, u64)>,
    builder: Builder,
    warnings: Vec<Warning>,
    is_read: bool,
}

impl GraphReader {
    fn done(&mut self, mut graph: Graph) -> Findings {
        if let Ends::Named(named) = &mut self.lines {
            graph.names = std::mem::take(&mut named.names);
        }
        self.warnings.extend(self.builder.warning());
        let content = match graph.edges.is_empty() {
            true => Content::Unusable(Problem::new("This file lists no edge."), None),
            false => Content::Graph(graph),
        };
        Findings { content, counts: None, warnings: std::mem::take(&mut self.warnings) }
    }

    fn settle_counts(&mut self) -> Result<()> {
        let Some(counts) = self.counts.take() else { return Ok(()) };
        let warning = counts.judge(&self.builder.totals())?;
        if counts.may_be_edge {
            self.builder.settle_first(self.first.filter(|_| warning.is_none()));
        }
        self.warnings.extend(warning);
        Ok(())
    }
}

impl Reader for GraphReader {
    fn advance(&mut self, file: &mut File) -> Result<Progress<Findings>> {
        if self.is_read {
            return Ok(match self.builder.finish() {
                Progress::Working(done) => Progress::Working(READING_SHARE + (1.0 - READING_SHARE) * done),
                Progress::Done(graph) => Progress::Done(self.done(graph)),
            });
        }
        let mut edges = Vec::new();
        let step = match &mut self.lines {
            Ends::Numbered(lines) => lines.advance(file, &mut edges)?,
            Ends::Named(named) => named.advance(file, &mut edges)?,
        };
        let mut edges = edges.into_iter();
        if self.first.is_none() && self.counts.as_ref().is_some_and(|counts| counts.may_be_edge) {
            self.first = edges.next();
        }
        edges.for_each(|(from, to)| self.builder.add(from, to));
        let share = step.share();
        if let Progress::Done(warnings) = step {
            self.warnings.extend(warnings);
            self.settle_counts()?;
            self.is_read = true;
        }
        if let Some(expected) = limits::foreseen_excess(self.builder.listed(), limits::EDGES, share) {
            let (expected, limit) = (expected / 1e6, limits::EDGES / 1_000_000);
            let message =
                format!("this graph has about {expected:.0} million edges, and the limit is {limit} million");
            return Err(Problem::new(message).hint("Use a smaller graph, or the first lines of this one."));
        }
        Ok(Progress::Working(READING_SHARE * share))
    }
}
