//! Which node and CPUs go with each GPU and network card, and the line that starts a program there.

use super::{Case, DiagnosisKind, HostFinding, Level, Notes};
use crate::advice::program::Program;
use numalab_base::prose;
use numalab_model::machine::cpu_list;
use numalab_model::machine::device::{Device, DeviceKind};
use numalab_tuning::{Mode, Placement};
use serde::Serialize;
use std::collections::BTreeSet;

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct PlacedDevice {
    #[serde(flatten)]
    pub device: Device,
    /// Those near it, as a list.
    pub cpus: Option<String>,
    /// What goes before a program that uses it. `null` if its node is unknown, or the only one.
    pub command: Option<String>,
}

pub fn place(case: &Case, programs: &[Program], notes: &mut Notes) -> Vec<PlacedDevice> {
    let listed =
        case.evidence.topology.as_ref().map_or(&case.evidence.unplaced_devices, |topology| &topology.devices);
    let devices = Vec::from_iter(listed.iter().map(|device| placed(case, device)));
    let of_kind = |kind| devices.iter().filter(move |own| own.device.kind == kind);
    let kind = if of_kind(DeviceKind::Gpu).next().is_some() { DeviceKind::Gpu } else { DeviceKind::Network };
    let commands = Vec::from_iter(of_kind(kind).filter_map(|own| own.command.clone()));
    if commands.is_empty() {
        if kind == DeviceKind::Gpu && !case.has_one_node() {
            notes.unseen.push(
                "The output gives no node for any GPU. That is usual in a VM, and on a host with one node."
                    .into(),
            );
        }
        return devices;
    }
    let nodes = Vec::from_iter(BTreeSet::from_iter(of_kind(kind).filter_map(|own| own.device.node)));
    let (noun, choice) = match kind {
        DeviceKind::Gpu => (
            "GPU",
            " To choose NVIDIA GPU number N of this list, set `CUDA_DEVICE_ORDER=PCI_BUS_ID CUDA_VISIBLE_DEVICES=N`.",
        ),
        DeviceKind::Network => ("network card", ""),
    };
    let title = match (&nodes[..], commands.len()) {
        ([], _) => format!("Each {noun} has CPUs near it"),
        (_, 1) => format!("The {noun} is on {}", prose::nodes(&nodes)),
        (_, count) => format!("The {count} {noun}s are on {}", prose::nodes(&nodes)),
    };
    let is_away = |program: &&Program| {
        let running = program.running_on();
        !running.is_empty() && running.iter().all(|id| !nodes.contains(id))
    };
    let away = programs.iter().find(is_away).filter(|_| kind == DeviceKind::Gpu && !nodes.is_empty());
    let away = away.map_or(String::new(), |program| {
        format!("No GPU is on {}, where {} runs. ", prose::nodes(&program.running_on()), program.name)
    });
    let strict = match commands.iter().any(|line| line.contains("--membind")) {
        true => " `--membind` is strict. If the program may outgrow the node, use `--preferred` instead.",
        false => "",
    };
    let text = format!(
        "{away}To run a program near a device, put that device's command in front of the program's own.{choice}{strict}"
    );
    notes.findings.push(
        HostFinding::new(DiagnosisKind::DeviceLocality, Level::Note, nodes, &title, text)
            .with_commands(commands),
    );
    devices
}

fn placed(case: &Case, device: &Device) -> PlacedDevice {
    let node = case.evidence.nodes().iter().find(|node| Some(node.id) == device.node);
    let cpus = node.and_then(|node| node.cpus.as_ref()).or(case.evidence.device_cpus.get(&device.name));
    let cpus = cpus.filter(|cpus| !cpus.is_empty()).map(|cpus| cpu_list::format(cpus));
    let command = match node {
        Some(node) => {
            // Linux refuses to bind memory to a node that has none, or threads to one without CPUs.
            let mode = if node.may_have_memory() { Mode::Bind } else { Mode::Default };
            let threads = node.may_have_cpus().then(|| vec![node.id]);
            Placement { mode, nodes: vec![node.id], is_everywhere: false, threads }.numactl()
        }
        None => cpus.as_ref().map(|cpus| format!("numactl --physcpubind={cpus} --localalloc")),
    };
    PlacedDevice { device: device.clone(), cpus, command: command.filter(|_| !case.has_one_node()) }
}
