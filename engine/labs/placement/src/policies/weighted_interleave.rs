//! `MPOL_WEIGHTED_INTERLEAVE`: like interleave, but each node takes its weight in pages per turn.

use super::{Entry, Policy, Settings, fixed};
use crate::kernel::Wish;
use crate::memory::NodeSet;
use numalab_base::{Problem, Result};
use numalab_lab::{ParameterInfo, ParameterKind, PolicyInfo};
use numalab_model::machine::Machine;
use numalab_tuning::Command;

/// Weights derived from bandwidth add up to about this.
const DERIVED_TOTAL: f64 = 32.0;

const WEIGHTS: ParameterInfo = ParameterInfo {
    name: "weights",
    label: "Weights",
    help: "One from 1 to 255 for each node with memory, such as 4,4,1. If empty, in proportion to bandwidth.",
    kind: ParameterKind::Text { default: "" },
};

pub const ENTRY: Entry = Entry {
    info: PolicyInfo {
        id: "weighted-interleave",
        label: "Weighted interleave",
        summary: "Spreads pages in proportion to each node's weight, to use slow memory's bandwidth too.",
        research: false,
        takes_node: false,
        needs_trace: false,
        parameters: &[WEIGHTS, fixed::MOVE_RATE],
    },
    accepts_nodes: true,
    adaptive: false,
    build,
    commands: &[Command::WeightedInterleave],
};

/// One for each of the policy's nodes.
pub fn weights(settings: &Settings, machine: &Machine) -> Result<Vec<usize>> {
    match settings.parameters.text(&WEIGHTS).trim() {
        "" => Ok(by_bandwidth(&settings.nodes, machine)),
        typed => parse(typed, settings.nodes.len()),
    }
}

fn build(settings: &Settings, machine: &Machine) -> Result<Box<dyn Policy>> {
    let weights = weights(settings, machine)?;
    let turns =
        settings.nodes.iter().zip(weights).flat_map(|(&node, weight)| std::iter::repeat_n(node, weight));
    let turns: Vec<usize> = turns.collect();
    // A model page stands for many turns' worth of real ones, so model pages hop through the turn evenly.
    let total = turns.len() as u64;
    let coprime = |stride: &u64| {
        (2..=*stride).all(|divisor| !stride.is_multiple_of(divisor) || !total.is_multiple_of(divisor))
    };
    let stride = (total * 618 / 1000 + 1..).find(coprime).unwrap_or(1);
    fixed::policy(settings, move |page, _| Wish {
        near: turns[(page.ordinal % total * if page.count > 1 { stride } else { 1 } % total) as usize],
        among: NodeSet::ALL,
        strict: false,
        rule: "Weighted interleaving picks the node from the page's number.",
    })
}

fn parse(typed: &str, nodes: usize) -> Result<Vec<usize>> {
    let words = typed.split([',', ':', ' ']).filter(|word| !word.is_empty());
    let weights: Option<Vec<usize>> =
        words.map(|word| word.parse().ok().filter(|weight| (1..=255).contains(weight))).collect();
    let refusal =
        || Problem::at_key(WEIGHTS.name, format!("expected {nodes} weights from 1 to 255, found `{typed}`"));
    weights.filter(|weights| weights.len() == nodes).ok_or_else(refusal)
}

fn by_bandwidth(nodes: &[usize], machine: &Machine) -> Vec<usize> {
    let bandwidths = nodes.iter().map(|&node| machine.nodes[node].bandwidth_gbps);
    let total: f64 = bandwidths.clone().sum();
    let weights: Vec<usize> =
        bandwidths.map(|own| (DERIVED_TOTAL * own / total).round().max(1.0) as usize).collect();
    let divides_all = |divisor: &usize| weights.iter().all(|weight| weight.is_multiple_of(*divisor));
    let divisor = (1..=weights[0]).rev().find(divides_all).unwrap_or(1);
    weights.iter().map(|weight| weight / divisor).collect()
}
