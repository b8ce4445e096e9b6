//! `calibrate`: this host's measured speeds, as tables and as a machine file.

use crate::failure::{Failure, Outcome};
use crate::progress::ProgressLine;
use crate::{output, save};
use numalab_base::{Result, prose};
use numalab_host::calibration::{self, Calibration, Plan};
use numalab_host::draft::Existing;
use numalab_host::root::Root;
use numalab_lab::{Document, scenario};
use numalab_model::machine::import::import;
use numalab_model::machine::speeds::{Matrix, Speeds};
use serde_json::{Map, json};
use std::io::Write;
use std::time::Duration;

const HEADER: &str =
    "# Measured by `numalab calibrate`. Give it to a command with --machine, or drop it on the app.\n";

#[derive(clap::Args)]
pub struct Args {
    /// The machine file to write. An existing file is renamed to FILE.old
    #[arg(short, long, value_name = "MACHINE.toml")]
    output: Option<String>,
    /// Finish within about this many seconds. A host with few nodes finishes sooner
    #[arg(long, value_name = "SECONDS", value_parser = super::seconds, default_value = "45")]
    seconds: Duration,
    /// Use at most this many MiB of memory on each node
    #[arg(long, value_name = "MIB", value_parser = clap::value_parser!(u32).range(1..))]
    memory: Option<u32>,
}

pub fn calibrate(args: &Args, json: bool) -> Outcome<()> {
    let most_bytes = args.memory.map(|mib| u64::from(mib) << 20);
    let plan = Plan::new(&Root::default(), args.seconds, most_bytes).map_err(Failure::of_host)?;
    args.output.iter().try_for_each(|path| save::check("--output", path, Existing::KeepAsOld))?;
    output::note(&format!(
        "This keeps {} and their memory busy for up to {}, and uses {} of memory. Other programs will slow down. Press Ctrl+C to stop.",
        prose::counted(plan.askers.iter().map(|asker| asker.cores.len() as f64).sum(), "core"),
        prose::duration(args.seconds.as_secs_f64()),
        prose::bytes(plan.homes.iter().map(|home| home.bytes as f64).sum())
    ));
    output::warn(&plan.warnings);
    let mut progress = ProgressLine::start();
    let measured = calibration::calibrate(&plan, |share| progress.show("Measuring", share));
    drop(progress);
    let measured = measured.map_err(Failure::of_host)?;
    output::warn(&measured.warnings);
    if measured.speeds.latencies_ns.is_empty() {
        return Err(Failure::Host("no node could be measured".into()));
    }
    // The file comes first, so that a closed pipe does not lose it. The figures are printed even if it fails.
    let saved = args.output.as_ref().map(|path| write_machine(path, &plan, &measured)).transpose();
    let printed = match json {
        true => output::json(&as_json(&plan, &measured, args.output.as_deref())),
        false => print(&plan, &measured.speeds),
    };
    saved?;
    output::note(&match &args.output {
        Some(path) => format!("Wrote {path}. Use it with --machine, or drop it on the app."),
        None => "To keep these figures as a machine file, add -o machine.toml.".into(),
    });
    printed
}

fn write_machine(path: &str, plan: &Plan, measured: &Calibration) -> Outcome<()> {
    let mut speeds = measured.speeds.clone();
    speeds.loaded.retain(|_| measured.is_curve_sound);
    // The cost of a write is the ratio of two figures, which a disturbance can move either way.
    speeds.updates_mbps.retain(|_, _| !measured.is_disturbed);
    // One core's figure would cap every thread of the model.
    speeds.core_mbps.take_if(|_| measured.is_disturbed);
    let name = if measured.is_disturbed { "Host calibrated while busy" } else { "Calibrated host" };
    let text = machine_file(name, plan, &speeds).map_err(Failure::of_host)?;
    save::with("--output", path, Existing::KeepAsOld, |out| out.write_all(text.as_bytes()))
}

fn machine_file(name: &str, plan: &Plan, speeds: &Speeds) -> Result<String> {
    let mut topology = plan.topology.clone();
    // The file is kept for months, and advice must not count on what was free today.
    topology.nodes.iter_mut().for_each(|node| node.free_bytes = None);
    let imported = import(name, &topology, Some(speeds), None)?;
    imported.notes.iter().for_each(|note| output::note(note));
    let mut fields = Map::from_iter([("version".into(), json!(scenario::spec::VERSION))]);
    fields.extend(imported.spec.to_brief_json().as_object().cloned().unwrap_or_default());
    let document = Document::from_json(&fields.into());
    scenario::machine_file(&document)?;
    Ok(format!("{HEADER}{}", document.text()))
}

fn as_json(plan: &Plan, measured: &Calibration, path: Option<&str>) -> serde_json::Value {
    let (speeds, nodes) = (&measured.speeds, &plan.topology.nodes);
    let rows = |matrix: &Matrix, per: f64| {
        let row = |from| Vec::from_iter(nodes.iter().map(|home| Some(matrix.get(&(from, home.id))? / per)));
        Vec::from_iter(nodes.iter().map(|node| row(node.id)))
    };
    let about = |id: u32| {
        json!({
            "id": id,
            "cpus": plan.askers.iter().find(|asker| asker.id == id).map_or(&[][..], |asker| &asker.cores),
            "test_bytes": plan.homes.iter().find(|home| home.id == id).map(|home| home.bytes),
            "on_node_pct": measured.on_node_pct.get(&id),
        })
    };
    let point = |&(mbps, ns): &(f64, f64)| json!({ "bandwidth_gbps": mbps / 1e3, "latency_ns": ns });
    json!({
        "nodes": Vec::from_iter(nodes.iter().map(|node| about(node.id))),
        "latency_ns": rows(&speeds.latencies_ns, 1.0),
        "bandwidth_gbps": rows(&speeds.bandwidths_mbps, 1e3),
        "update_gbps": rows(&speeds.updates_mbps, 1e3),
        "core_gbps": speeds.core_mbps.map(|mbps| mbps / 1e3),
        "loaded": Vec::from_iter(speeds.loaded.iter().map(point)),
        "file": path,
        "warnings": ([&plan.warnings[..], &measured.warnings].concat()),
    })
}

fn print(plan: &Plan, speeds: &Speeds) -> Outcome<()> {
    let tables = [
        ("Idle latency, ns", &speeds.latencies_ns, 1.0),
        ("Reads, GB/s", &speeds.bandwidths_mbps, 1e3),
        ("Read+write, GB/s", &speeds.updates_mbps, 1e3),
    ];
    output::line(
        "All figures are measured. Each row is the node whose CPUs run the test. Each column is the node that holds the memory.",
    )?;
    for (title, matrix, per) in tables {
        let row = |label: String, cell: &dyn Fn(u32) -> String| {
            Vec::from_iter(
                [format!("{label:16}")].into_iter().chain(plan.homes.iter().map(|home| cell(home.id))),
            )
        };
        let mut rows = vec![row(title.into(), &|home| format!("Node {home}"))];
        rows.extend(plan.askers.iter().map(|asker| {
            let figure = |home| output::number(matrix.get(&(asker.id, home)).map(|figure| figure / per));
            row(format!("  Node {}", asker.id), &figure)
        }));
        output::line("")?;
        output::table(&rows, 1)?;
    }
    if let Some(mbps) = speeds.core_mbps {
        output::line(&format!("\nOne core reads {} GB/s.", output::number(Some(mbps / 1e3))))?;
    }
    if speeds.loaded.is_empty() {
        return Ok(());
    }
    let row = |label: &str, figure: fn(&(f64, f64)) -> f64| {
        let cells = speeds.loaded.iter().map(|point| output::number(Some(figure(point))));
        Vec::from_iter([label.to_owned()].into_iter().chain(cells))
    };
    output::line("\nLatency under rising load, with every core reading its own node's memory")?;
    output::table(&[row("  Reads, GB/s", |point| point.0 / 1e3), row("  Latency, ns", |point| point.1)], 1)
}
