//! Reading one file in slices: unpacking, its reader, and its hash.

use crate::file::File;
use crate::packed::Packed;
use crate::registry::{Findings, Format, Head, Open, Reader, already_read};
use crate::text::Text;
use crate::{Accesses, ByteSource, Content, Opened, Picks, csv, detection, listing};
use numalab_base::warning::Warning;
use numalab_base::{Problem, Progress, Result};
use numalab_model::trace::Inspection;

const FIRST_PASS_SHARE: f64 = 0.25;

/// Reads one file. The host calls [`Opener::advance`] until it is done, and cancels by dropping it.
pub struct Opener {
    file: File,
    format: &'static Format,
    keep_one_in: u32,
    state: State,
    /// The share of the work that went into a first pass.
    first_pass: f64,
}

pub enum InOrder {
    /// The file has its accesses in order, so they need not be kept and sorted.
    Listed(Accesses),
    Other(Box<Opener>),
}

enum State {
    Detected(Head),
    /// The first pass over a packed file whose reader seeks.
    Measuring(Box<Packed>),
    Reading(Box<dyn Reader>),
    /// Hashing the bytes that the reader had no use for.
    Hashing(Box<Findings>),
    Spent,
}

impl Opener {
    /// `format` overrides detection.
    pub fn new(source: Box<dyn ByteSource>, format: Option<&str>) -> Result<Self> {
        Self::with_columns(source, format, Picks::new())
    }

    /// With any `picks`, the file is a table.
    pub fn with_columns(source: Box<dyn ByteSource>, format: Option<&str>, picks: Picks) -> Result<Self> {
        let named =
            format.or((!picks.is_empty()).then_some(csv::FORMAT.id)).map(detection::by_id).transpose()?;
        let mut file = File::new(source);
        // Read another way, the same bytes are another trace.
        picks.iter().for_each(|(role, name)| file.salt(&format!("{role}={name}\n")));
        let head = Head { picks, ..Head::read(&mut file, named.is_some())? };
        let format = named.map_or_else(|| detection::detect(&head), Ok)?;
        Ok(Self { file, format, keep_one_in: 1, state: State::Detected(head), first_pass: 0.0 })
    }

    /// Keeps one sample in every `keep_one_in`, with its weight scaled to match. Call it before the
    /// first [`Opener::advance`].
    pub fn thin(&mut self, keep_one_in: u32) {
        self.keep_one_in = keep_one_in.max(1);
    }

    /// For a host that needs only the order of accesses. Call it before the first [`Opener::advance`].
    pub fn in_order(mut self) -> Result<InOrder> {
        match (&self.format.open, &self.state) {
            (Open::Listing(open), State::Detected(head)) if self.keep_one_in == 1 => {
                let scan = open(&mut self.file, head)?;
                Ok(InOrder::Listed(Accesses::new(self.file, scan)))
            }
            _ => Ok(InOrder::Other(Box::new(self))),
        }
    }

    /// Does a few milliseconds of work.
    pub fn advance(&mut self) -> Result<Progress<Opened>> {
        let (state, done) = match std::mem::replace(&mut self.state, State::Spent) {
            State::Detected(head)
                if head.is_packed
                    && self.first_pass == 0.0
                    && matches!(self.format.open, Open::Seeking(_)) =>
            {
                let file = std::mem::replace(&mut self.file, File::new(Box::new(Vec::new())));
                (State::Measuring(Box::new(Packed::new(file)?)), 0.0)
            }
            State::Measuring(mut packed) => match packed.measure()? {
                Some(share) => (State::Measuring(packed), FIRST_PASS_SHARE * share),
                None => {
                    (self.file, self.first_pass) = (File::new(packed), FIRST_PASS_SHARE);
                    (State::Detected(Head::read(&mut self.file, true)?), 0.0)
                }
            },
            State::Detected(head) => {
                let reader = match self.format.open {
                    Open::Reader(open) | Open::Seeking(open) => {
                        open(&mut self.file, &head, self.keep_one_in)?
                    }
                    Open::AtOnce(read) => {
                        let (content, warnings) = read(&mut self.file, &head)?;
                        already_read(content, warnings)
                    }
                    Open::Listing(open) => {
                        Box::new(listing::TraceReader::new(open(&mut self.file, &head)?, self.keep_one_in))
                    }
                };
                (State::Reading(reader), 0.0)
            }
            State::Reading(mut reader) => match reader.advance(&mut self.file)? {
                Progress::Working(done) => (State::Reading(reader), done),
                Progress::Done(findings) => (State::Hashing(Box::new(findings)), 1.0),
            },
            State::Hashing(findings) => match self.file.hash()? {
                Some(hash) => return Ok(Progress::Done(self.opened(*findings, hash))),
                None => (State::Hashing(findings), 1.0),
            },
            State::Spent => return Err(Problem::new("this file has been read already")),
        };
        self.state = state;
        Ok(Progress::Working(self.first_pass + (1.0 - self.first_pass) * done))
    }

    /// The file as it could have been pasted, unless it is binary or too long for that.
    pub fn pasted(&mut self) -> Option<String> {
        let (text, is_whole) = Text::new(&mut self.file).ok()?.start(&mut self.file).ok()?;
        (is_whole && !text.contains('\0')).then_some(text)
    }

    /// Reads to the end, for a host that shows no progress.
    pub fn finish(mut self) -> Result<Opened> {
        numalab_base::progress::complete(|| self.advance())
    }

    fn opened(&self, findings: Findings, hash: String) -> Opened {
        let Findings { content, counts, mut warnings } = findings;
        match &content {
            Content::Unusable(problem, _) => warnings.push(Warning::note(problem.to_string())),
            Content::Counters(counters) => warnings.push(Warning::note(counters.refusal().to_string())),
            _ => {}
        }
        let format = match &content {
            Content::Session(evidence) if evidence.formats().len() == 1 => evidence.formats()[0],
            _ => self.format.id,
        };
        let inspection = Inspection {
            format: format.to_owned(),
            samples: counts.map(|counts| counts.samples),
            samples_with_address: counts.map(|counts| counts.with_address),
            usable: matches!(content, Content::Trace(_)),
            warnings,
        };
        Opened { inspection, hash, content }
    }
}
