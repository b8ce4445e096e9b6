//! A part of a trace, as a user selects it. Doc comments here become the labels and help of the forms.

use super::{Sample, Trace};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// # Only this part
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema, ts_rs::TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Part {
    /// # From
    /// Earlier samples are left out.
    #[schemars(range(min = 0), extend("x-unit" = "s"))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from_s: Option<f64>,
    /// # To
    /// Later samples are left out.
    #[schemars(range(min = 0), extend("x-unit" = "s"))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to_s: Option<f64>,
    /// # Process id
    /// Only this process's samples are kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pid: Option<u32>,
    /// # Thread id
    /// Only this thread's samples are kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tid: Option<u32>,
    /// # From page
    /// Pages are counted from 0, by process and then by address.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from_page: Option<u32>,
    /// # Up to page
    /// The first that is left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to_page: Option<u32>,
}

impl Part {
    /// The samples within its times.
    pub fn samples(&self, trace: &Trace) -> Range<usize> {
        let time_s = |sample: &Sample| sample.time_ns as f64 / 1e9;
        let start =
            trace.samples.partition_point(|sample| self.from_s.is_some_and(|from| time_s(sample) < from));
        let end = trace.samples.partition_point(|sample| self.to_s.is_none_or(|to| time_s(sample) <= to));
        start..end.max(start)
    }

    pub fn pages(&self, count: usize) -> Range<usize> {
        let end = self.to_page.map_or(count, |page| count.min(page as usize));
        end.min(self.from_page.unwrap_or(0) as usize)..end
    }

    /// Whatever its time.
    #[inline]
    pub fn admits(&self, trace: &Trace, sample: &Sample, page: u32) -> bool {
        let thread = || &trace.threads[sample.thread as usize];
        self.from_page.is_none_or(|from| page >= from)
            && self.to_page.is_none_or(|to| page < to)
            && self.pid.is_none_or(|pid| thread().pid == pid)
            && self.tid.is_none_or(|tid| thread().tid == tid)
    }

    /// As a trace of its own, unless it is empty. `pages` are the samples'.
    pub fn cut(&self, trace: &Trace, pages: &[u32]) -> Option<Trace> {
        let kept = self.samples(trace).filter(|&at| self.admits(trace, &trace.samples[at], pages[at]));
        let mut part = trace.with_samples(kept.map(|at| trace.samples[at]).collect());
        part.start_at_zero();
        part.drop_idle_threads();
        (!part.samples.is_empty()).then_some(part)
    }
}
