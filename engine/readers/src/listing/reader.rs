//! Builds a trace from a listing, and says what that assumes.

use super::{Access, Scan, nothing_listed};
use crate::Content;
use crate::file::File;
use crate::registry::{Counts, Findings, READING_SHARE, Reader};
use numalab_base::warning::Warning;
use numalab_base::{Progress, Result, prose};
use numalab_model::trace::collector::{Collector, ThreadKey};
use numalab_model::trace::finisher::Finisher;
use numalab_model::trace::history::History;
use numalab_model::trace::{Sample, Trace, TraceKind};

pub struct TraceReader {
    scan: Box<dyn Scan>,
    slice: Vec<Access>,
    collector: Collector,
    accesses: u64,
    fetches: u64,
    warnings: Vec<Warning>,
    finisher: Option<Finisher>,
}

impl TraceReader {
    pub fn new(scan: Box<dyn Scan>, keep_one_in: u32) -> Self {
        let collector = Collector::new(keep_one_in);
        Self {
            scan,
            slice: Vec::new(),
            collector,
            accesses: 0,
            fetches: 0,
            warnings: Vec::new(),
            finisher: None,
        }
    }

    fn collect(&mut self) -> Result<()> {
        for Access { address, tid, op, is_fetch } in self.slice.drain(..) {
            if is_fetch {
                self.fetches += 1;
                self.collector.push_fetch(address)?;
            } else {
                let sample = Sample { op, ..Sample::new(self.accesses * Trace::ASSUMED_SPACING_NS, address) };
                self.accesses += 1;
                self.collector.push(0, ThreadKey::Id(tid), sample)?;
            }
        }
        Ok(())
    }

    fn assumptions(&self) -> impl Iterator<Item = Warning> {
        let fetches = (self.fetches > 0).then(|| {
            Warning::note(format!(
                "Its {} instruction fetches are left out, unless you ask for them.",
                prose::whole(self.fetches as f64)
            ))
        });
        [Some("The file has no times or CPUs.".into()), fetches, self.collector.warning()]
            .into_iter()
            .flatten()
    }

    fn done(&mut self, content: Content) -> Progress<Findings> {
        let counts = Some(Counts { samples: self.accesses, with_address: self.accesses });
        Progress::Done(Findings { content, counts, warnings: std::mem::take(&mut self.warnings) })
    }
}

impl Reader for TraceReader {
    fn advance(&mut self, file: &mut File) -> Result<Progress<Findings>> {
        if let Some(finisher) = &mut self.finisher {
            return Ok(match finisher.advance() {
                Progress::Working(done) => Progress::Working(READING_SHARE + (1.0 - READING_SHARE) * done),
                Progress::Done(trace) => self.done(Content::Trace(trace)),
            });
        }
        let step = self.scan.scan(file, &mut self.slice)?;
        self.collect()?;
        self.collector.check_limit(step.share())?;
        let share = step.share();
        if let Progress::Done(warnings) = step {
            self.warnings = warnings;
            if self.collector.is_empty() {
                return Ok(self.done(Content::Unusable(nothing_listed(self.fetches), None)));
            }
            self.warnings.extend(self.assumptions().collect::<Vec<_>>());
            let outline = Trace { timed: false, ..Trace::outline(TraceKind::Accesses) };
            self.finisher = Some(self.collector.finish(outline, History::new()));
        }
        Ok(Progress::Working(READING_SHARE * share))
    }
}
