//! Linux `perf.data`, in file or pipe mode, plain or compressed.
//!
//! The layout is that of `tools/perf/Documentation/perf.data-file-format.txt` and
//! `include/uapi/linux/perf_event.h`. Damage after the header is a warning: what came before is kept.

mod bytes;
pub mod event;
mod features;
mod header;
pub mod own;
mod process;
mod recording;
pub mod sample;
pub mod source;
pub(crate) mod spe;
mod stream;
pub(super) mod text;

pub use features::kernel_version;

use crate::Content;
use crate::file::File;
use crate::registry::{Findings, Format, Open, READING_SHARE, Reader};
use numalab_base::warning::Warning;
use numalab_base::{Progress, Result};
use numalab_model::trace::finisher::Finisher;
use recording::{Medium, Recording};
use stream::Stream;

pub(super) const FORMAT: Format = Format {
    id: "perf.data",
    summary: "perf.data with data addresses",
    sniff: |head| {
        [b"PERFILE2", b"2ELIFREP", b"PERFFILE"].iter().any(|magic| head.unpacked.starts_with(*magic))
    },
    open: Open::Seeking(|file, _, keep_one_in| {
        let mut recording = Recording::new(keep_one_in, Medium::Binary);
        let stream = Stream::new(header::read(file, &mut recording)?);
        Ok(Box::new(PerfReader::new(stream, recording)))
    }),
};

/// Records as perf writes or prints them.
trait Records {
    /// Adds those of one slice, and says whether there are more.
    fn advance(&mut self, file: &mut File, recording: &mut Recording) -> Result<bool>;

    fn progress(&self, file: &File) -> f64;

    fn warnings(&self) -> Vec<Warning> {
        Vec::new()
    }
}

struct PerfReader<R> {
    stream: R,
    recording: Recording,
    finisher: Option<Finisher>,
}

impl<R: Records> Reader for PerfReader<R> {
    fn advance(&mut self, file: &mut File) -> Result<Progress<Findings>> {
        if let Some(finisher) = &mut self.finisher {
            return Ok(match finisher.advance() {
                Progress::Working(done) => Progress::Working(READING_SHARE + (1.0 - READING_SHARE) * done),
                Progress::Done(trace) => self.done(Content::Trace(self.recording.with_names(trace))),
            });
        }
        let more = self.stream.advance(file, &mut self.recording)?;
        self.recording.collector.check_limit(if more { self.stream.progress(file) } else { 1.0 })?;
        if !more {
            match self.recording.finish() {
                Ok(finisher) => self.finisher = Some(finisher),
                Err(problem) => return Ok(self.done(Content::Unusable(problem, self.recording.topology()))),
            }
        }
        Ok(Progress::Working(READING_SHARE * self.stream.progress(file)))
    }
}

impl<R: Records> PerfReader<R> {
    fn new(stream: R, recording: Recording) -> Self {
        Self { stream, recording, finisher: None }
    }

    fn done(&self, content: Content) -> Progress<Findings> {
        Progress::Done(Findings {
            content,
            counts: Some(self.recording.counts),
            warnings: [self.recording.warnings(), self.stream.warnings()].concat(),
        })
    }
}
