//! Measured traffic as the frames that the stage plays, whether it comes from samples or from counters.

use numalab_base::{Basis, ratio};
use numalab_lab::{FrameWriter, Frames, RunResult};
use numalab_model::machine::view::MachineView;

use serde::Serialize;

/// Traffic over time, for the stage and the timeline.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Traffic {
    pub machine: MachineView,
    /// Of each card.
    pub names: Vec<String>,
    /// What `events_per_s` counts, in the singular.
    pub noun: &'static str,
    pub result: RunResult,
}

#[derive(Clone, Copy, Default)]
pub struct Load {
    pub events_per_s: Option<f64>,
    pub gbps: Option<f64>,
    pub busy_pct: Option<f64>,
}

#[derive(Default)]
pub struct Moment {
    pub total: Load,
    pub remote_pct: Option<f64>,
    pub latency_ns: Option<f64>,
    pub nodes: Vec<Load>,
    /// By node: of what its CPUs ask for.
    pub remote_pcts: Vec<Option<f64>>,
    pub links: Vec<Load>,
}

impl Moment {
    fn write(&self, writer: &mut FrameWriter) {
        let amounts =
            |load: &Load| [("events_per_s", load.events_per_s), ("bandwidth_gbps", load.gbps)].into_iter();
        writer.metrics(
            amounts(&self.total).chain([("remote_pct", self.remote_pct), ("latency_ns", self.latency_ns)]),
        );
        let served: f64 = self.nodes.iter().filter_map(|load| load.events_per_s).sum();
        for (node, load) in self.nodes.iter().enumerate() {
            writer.node(amounts(load).chain([
                ("share_pct", load.events_per_s.and_then(|events| ratio(100.0 * events, served))),
                ("busy_pct", load.busy_pct),
                ("remote_pct", self.remote_pcts.get(node).copied().flatten()),
            ]));
        }
        self.links.iter().for_each(|load| writer.link(amounts(load).chain([("busy_pct", load.busy_pct)])));
    }
}

pub fn result(moments: &[Moment], frame_s: f64, basis: Basis, floats: &mut Vec<f32>) -> RunResult {
    RunResult {
        duration_s: frame_s * moments.len() as f64,
        failure: None,
        metrics: Default::default(),
        basis,
        frames: Frames::pack(frame_s, moments.len(), floats, |writer, index| moments[index].write(writer)),
        events: Vec::new(),
    }
}
