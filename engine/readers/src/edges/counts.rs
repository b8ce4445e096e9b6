//! A first line that gives the numbers of vertices and edges. It may look just like an edge, so only the rest can tell.

use crate::lines::Glimpse;
use crate::lines::fields::{decimal, fields};
use numalab_base::warning::Warning;
use numalab_base::{Problem, Result};

/// Among fewer edges, a first one may well fit by chance, so only the usual form is believed.
const FEWEST_TELLING_EDGES: u64 = 10;

pub struct Counts {
    /// The last line that holds them.
    pub line: u32,
    /// Vertices and then edges; or either alone.
    numbers: Vec<u64>,
    /// It is as wide as an edge, and is read as one until the end.
    pub may_be_edge: bool,
}

/// Of the lines below.
pub struct Rest {
    pub edges: u64,
    pub highest_id: u64,
    pub vertices: u64,
}

impl Counts {
    /// `N M`, `N N M` as for a matrix, `N` alone, or `N` and `M` on a line each.
    pub fn find(glimpse: &Glimpse) -> Option<Self> {
        let mut lines = glimpse.numbered().map(|(line, text)| (line, fields(text).map(decimal).collect()));
        let (mut line, mut numbers): (u32, Vec<u64>) =
            lines.next().and_then(|(line, all): (_, Option<_>)| Some((line, all?)))?;
        let first_width = numbers.len();
        match (&numbers[..], lines.next()?) {
            (&[vertices], (second, Some(edges))) if edges.len() == 1 => {
                (line, numbers) = (second, vec![vertices, edges[0]])
            }
            (&[rows, columns, edges], _) if rows == columns => numbers = vec![rows, edges],
            ([_] | [_, _], _) => {}
            _ => return None,
        }
        let width = glimpse.width(line);
        (width >= 2).then_some(Self { line, numbers, may_be_edge: width == first_width })
    }

    /// Whether these are counts, with what the user should know. An error means that they are no edge either.
    pub fn judge(&self, rest: &Rest) -> Result<Option<Warning>> {
        let (line, holds_all) = (self.line, |vertices: u64| vertices >= rest.highest_id.max(rest.vertices));
        let unlisted = |vertices: u64| match vertices - rest.vertices {
            0 => String::new(),
            count => format!(" Vertices left out for having no edge: {count}."),
        };
        let remedy =
            if self.may_be_edge { " If it is an edge, put the line `from to` above it." } else { "" };
        let note = |what: &str, more: String| {
            Warning::note(format!("Line {line} is read as the {what}.{remedy}{more}"))
        };
        let is_telling = !self.may_be_edge || rest.edges >= FEWEST_TELLING_EDGES;
        Ok(Some(match self.numbers[..] {
            [vertices, edges] if edges == rest.edges && holds_all(vertices) => {
                note("numbers of vertices and edges", unlisted(vertices))
            }
            [edges, vertices] if edges == rest.edges && holds_all(vertices) && is_telling => {
                note("numbers of edges and vertices", unlisted(vertices))
            }
            [vertices, edges]
                if holds_all(vertices) && is_telling && (!self.may_be_edge || edges > vertices) =>
            {
                let found = rest.edges;
                Warning::damage(format!(
                    "Line {line} announces {edges} edges, but the file lists {found}.{remedy}"
                ))
            }
            [edges] if edges == rest.edges => note("number of edges", String::new()),
            [vertices] if holds_all(vertices) => note("number of vertices", unlisted(vertices)),
            _ if self.may_be_edge => return Ok(None),
            _ => {
                let message = format!(
                    "expected two vertex ids, or the counts of this graph: it has {} edges, and ids up to {}",
                    rest.edges, rest.highest_id
                );
                return Err(Problem::at_line(line, message));
            }
        }))
    }
}
