//! `curve`: a machine's modelled latency under rising load.

use crate::failure::{About, Outcome};
use crate::{machines, output};
use numalab_model::machine::Machine;
use numalab_model::traffic::curve::loaded_latency;
use serde_json::json;

#[derive(clap::Args)]
pub struct Args {
    /// The machine, in any form that `numalab machine` reads. Several files may describe one host, such as numactl -H for the nodes and Intel MLC for the speeds
    #[arg(required = true)]
    machine: Vec<String>,
    #[command(flatten)]
    cpu: machines::CpuOption,
}

pub fn curve(args: &Args, json: bool) -> Outcome<()> {
    let machine = Machine::new(machines::spec(&args.machine, &args.cpu)?);
    let points = loaded_latency(&machine.about(&args.machine.join(", "))?);
    if json {
        return output::json(&json!({ "points": points }));
    }
    let figures = points.iter().map(|point| [point.bandwidth_mbps, point.latency_ns]);
    let rows = figures.map(|row| row.map(Some).map(output::number).into());
    output::headed_table(&["Bandwidth (MB/s)", "Latency (ns)"], rows, 0)?;
    output::line(
        "\nThese figures are modelled for the whole machine, with every node reading its own memory.",
    )
}
