//! Programs that load one channel as another lab's model loads a NUMA node's controller.
//!
//! That model knows who asks, how busy the controller is, and how long requests wait. The channel is made as
//! busy, as a share of what it can sustain with the same mix.

use crate::channel::timing::Constraint;
use crate::load;
use crate::programs::Program;
use crate::request::LINE_BYTES;
use crate::spec::{CoreSpec, NodeSpec, ProgramSpec, SourceSpec};
use crate::system::System;
use numalab_base::Order;

/// Smaller sources are taken together, so that each has a colour of its own.
const MOST_SOURCES: usize = 8;

pub fn programs(node: &NodeSpec, core: &CoreSpec, hardware: &System, seed: u64) -> Vec<Program> {
    let mut sources = node.sources.clone();
    let rate_of = |sources: &[SourceSpec]| sources.iter().map(|source| source.requests_per_s).sum::<f64>();
    if sources.len() > MOST_SOURCES {
        sources.order_by(|a, b| b.requests_per_s.total_cmp(&a.requests_per_s));
        let rest = sources.split_off(MOST_SOURCES - 1);
        sources.push(SourceSpec { name: format!("{} others", rest.len()), requests_per_s: rate_of(&rest) });
    }
    let total = rate_of(&sources);
    let writes_per_read = (node.bandwidth_gbps * 1e9 / (total * LINE_BYTES as f64) - 1.0).clamp(0.0, 2.0);
    let write_share = writes_per_read / (1.0 + writes_per_read);
    let timing = &hardware.channel().timing;
    let idle = timing.gap(Constraint::Rp) + timing.gap(Constraint::Rcd) + timing.data_delay[0] + timing.burst;
    let at_rate = |per_ns: f64| {
        let program = |source: &SourceSpec| {
            let per_ns = per_ns * source.requests_per_s / total;
            // Little's law gives the reads in flight. One more leaves room for their random spacing.
            let reads = per_ns * (1.0 - write_share) * (node.wait_ns + timing.ns(idle as f64));
            Program {
                name: source.name.clone(),
                gap: (core.speed / per_ns).min(1e12),
                write_share,
                run_lines: node.run_lines.into(),
                data_lines: u64::from(ProgramSpec::default().data_kib) * 1024 / LINE_BYTES,
                log_lines: 0,
                core: CoreSpec {
                    speed: core.speed,
                    window: u32::MAX,
                    reads: reads.ceil().min(255.0) as u32 + 1,
                },
            }
        };
        Vec::from_iter(sources.iter().map(program))
    };
    let spacing = load::least_spacing(hardware, &load::mix(&at_rate(0.01), seed));
    at_rate(node.busy_pct / 100.0 / timing.ns(spacing))
}
