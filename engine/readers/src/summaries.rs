//! Reports that sum samples up, and so cannot be replayed. Each is named, with the way to a trace.

use crate::registry::{Format, Head, Open};
use crate::{Content, record_hint};
use numalab_base::Problem;

pub const PERF_REPORT: Format = Format {
    id: "perf-report",
    summary: "",
    sniff: |head| is_c2c(head) || head.mentions(&["# samples:", "overhead"]),
    open: Open::AtOnce(|_, head| {
        let command = match (is_c2c(head), head.mentions(&["memory access"])) {
            (true, _) => "perf c2c report",
            (_, true) => "perf mem report",
            _ => "perf report",
        };
        let message = format!(
            "This is the output of `{command}`, which is a summary without the samples' times and threads."
        );
        let hint = format!(
            "Open the perf.data that it came from. If that has no data addresses:\n{}",
            record_hint()
        );
        Ok((Content::Unusable(Problem::new(message).hint(hint), None), Vec::new()))
    }),
};

pub const TICKS: Format = Format {
    id: "live-ticks",
    summary: "",
    sniff: |head| head.mentions(&["{\"sequence\":", "\"from_s\":", "\"nodes\":"]),
    open: Open::AtOnce(|_, _| {
        let problem =
            Problem::new("This is the output of `numalab live --json`, which has no samples to replay.")
                .hint("Drop it on the app to play it. For samples, run `numalab record`.");
        Ok((Content::Unusable(problem, None), Vec::new()))
    }),
};

fn is_c2c(head: &Head) -> bool {
    head.mentions(&["trace event information"]) || head.mentions(&["shared data cache line table"])
}
