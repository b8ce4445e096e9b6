//! A graph as SNAP publishes it: `#` comments, and then the two ends of an edge on each line.

mod builder;

use crate::Content;
use crate::file::File;
use crate::lines::fields::{decimal, fields};
use crate::lines::{Glimpse, Grammar, Lines, repeats};
use crate::registry::{Findings, Format, Head, Open, READING_SHARE, Reader};
use builder::Builder;
use numalab_base::warning::Warning;
use numalab_base::{Problem, Progress, Result, limits};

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
    fn new(glimpse: &Glimpse) -> Self {
        let ends_in = |names: &[String]| {
            let place =
                |known: &str| names.iter().position(|name| known.split(' ').any(|known| known == name));
            HEADERS.iter().find_map(|(from, to)| place(from).zip(place(to)))
        };
        // A comment may be prose, with a "from" and a "to" in it.
        let fits = |line: u32, names: &[String]| match glimpse.is_content(line) {
            true => names.len() <= glimpse.width(line).max(2),
            false => ends_in(names).is_some_and(|(from, to)| from + to == 1),
        };
        let found = glimpse.headers().find(|(line, names)| ends_in(names).is_some() && fits(*line, names));
        let (preamble, header) = found.unwrap_or_default();
        let ends = ends_in(&header).unwrap_or((0, 1));
        Self { preamble, header, ends, has_more: glimpse.width(preamble) > 2, notes: Vec::new() }
    }
}

fn sniff(head: &Head) -> bool {
    let (glimpse, list) = (&head.glimpse, EdgeList::new(&head.glimpse));
    // Without a header, a wider table must look like edges with a weight and a time from its first line on.
    let is_weighted_edge = |line: &[u8]| {
        let is_number = |field: &[u8]| str::from_utf8(field).is_ok_and(|text| text.parse::<f64>().is_ok());
        // NetworkX writes an edge's attributes in braces.
        let mut rest = fields(line).skip(2).take_while(|field| !field.starts_with(b"{"));
        list.parse(line).is_some() && rest.by_ref().take(2).all(is_number) && rest.next().is_none()
    };
    let plausible =
        !list.header.is_empty() || !list.has_more || glimpse.after(0).take(1).all(is_weighted_edge);
    // Matrix Market's first row gives sizes, and would pass for an edge.
    let has_edges = glimpse.mostly(list.preamble, |line| list.parse(line).is_some());
    // No other format is left by now, so pairs of anything get an error with a line.
    let has_pairs = glimpse.after(0).count() > 1 && glimpse.after(0).all(|line| fields(line).count() == 2);
    plausible && !glimpse.mentions("%%matrixmarket") && (has_edges || has_pairs)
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

    fn excuses(&mut self, line: &str, _: &mut Vec<(u64, u64)>) -> bool {
        repeats(&self.header, line)
    }

    fn warnings(&self) -> Vec<Warning> {
        self.notes.iter().map(|&note| note.into()).collect()
    }
}

fn open(file: &mut File, head: &Head, keep_one_in: u32) -> Result<Box<dyn Reader>> {
    if keep_one_in > 1 {
        return Err(Problem::new("a graph cannot be thinned"));
    }
    let (glimpse, mut list) = (&head.glimpse, EdgeList::new(&head.glimpse));
    let could_be_dinero = !head.format_is_named
        && list.header.is_empty()
        && glimpse.after(0).filter_map(|line| list.parse(line)).all(|(from, _)| from <= 2);
    let notes = [
        (could_be_dinero, "Read as a graph. If it is a Dinero trace, use `--format dinero`."),
        (list.has_more, "Only two columns are read: edges have no weights or times."),
        (
            glimpse.mentions("undirected"),
            "The file calls itself undirected, but each edge is read one way, as listed.",
        ),
    ];
    list.notes = notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect();
    let preamble = list.preamble;
    let lines = Lines::new(file, list, preamble)?;
    Ok(Box::new(GraphReader { lines, builder: Builder::default(), warnings: None }))
}

struct GraphReader {
    lines: Lines<EdgeList>,
    builder: Builder,
    /// Once every line is read.
    warnings: Option<Vec<Warning>>,
}

impl Reader for GraphReader {
    fn advance(&mut self, file: &mut File) -> Result<Progress<Findings>> {
        if let Some(warnings) = &mut self.warnings {
            return Ok(match self.builder.finish() {
                Progress::Working(done) => Progress::Working(READING_SHARE + (1.0 - READING_SHARE) * done),
                Progress::Done(graph) => {
                    warnings.extend(self.builder.warning());
                    let content = match graph.edges.is_empty() {
                        true => Content::Unusable(Problem::new("This file lists no edge."), None),
                        false => Content::Graph(graph),
                    };
                    Progress::Done(Findings { content, counts: None, warnings: std::mem::take(warnings) })
                }
            });
        }
        let mut edges = Vec::new();
        let step = self.lines.advance(file, &mut edges)?;
        edges.into_iter().for_each(|(from, to)| self.builder.add(from, to));
        let share = step.share();
        if let Some(expected) = limits::foreseen_excess(self.builder.listed(), limits::EDGES, share) {
            let (expected, limit) = (expected / 1e6, limits::EDGES / 1_000_000);
            let message =
                format!("this graph has about {expected:.0} million edges, and the limit is {limit} million");
            return Err(Problem::new(message).hint("Use a smaller graph, or the first lines of this one."));
        }
        if let Progress::Done(warnings) = step {
            self.warnings = Some(warnings);
        }
        Ok(Progress::Working(READING_SHARE * share))
    }
}
