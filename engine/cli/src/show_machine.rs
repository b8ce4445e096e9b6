//! `machine`: the nodes that a file describes, and the speeds that a simulation would give them.

use crate::failure::{About, Outcome};
use crate::files::{self, ReadOptions};
use crate::machines::{self, CpuOption};
use crate::output;
use numalab_base::{Result, prose};
use numalab_model::machine::cpus::Cpu;
use numalab_model::machine::figures::SpeedFigure;
use numalab_model::machine::import::import;
use numalab_model::machine::spec::MachineSpec;
use numalab_model::machine::topology::Topology;
use numalab_model::machine::{Machine, cpu_list};
use numalab_readers::Content;
use serde_json::json;

#[derive(clap::Args)]
pub struct Args {
    /// The output of numactl -H, lscpu, hwloc or Intel MLC; a copy of sysfs; a perf.data; a machine file; or the name of a built-in machine. `-` is standard input
    file: String,
    #[command(flatten)]
    cpu: CpuOption,
    #[command(flatten)]
    read: ReadOptions,
}

/// A host may be shown though it cannot be simulated.
type Described = (Topology, Result<Machine>);

fn of_toml(text: &str, cpu: Option<&str>) -> Result<Described> {
    let mut json = machines::of_toml(text)?;
    cpu.inspect(|cpu| json["cpu"] = json!(cpu));
    let machine = Machine::new(MachineSpec::from_json(json)?)?;
    Ok((machine.topology(), Ok(machine)))
}

fn describe(args: &Args) -> Outcome<Described> {
    let cpu = args.cpu.checked()?;
    if let Some(text) = machines::built_in(&args.file)? {
        return Ok(of_toml(text, cpu)?);
    }
    let opened = files::open(&args.file, &args.read)?;
    machines::warn_of(&opened);
    let described = match (&opened.content, opened.topology()) {
        (Content::Toml(text), _) => of_toml(text, cpu),
        (content, Some(topology)) => {
            let topology = machines::with_cpu(topology, cpu);
            let host = import(&args.file, &topology, content.speeds(), None);
            Ok((topology, host.and_then(|host| Machine::new(host.spec))))
        }
        _ => Err(machines::none_in(&opened)),
    };
    described.about(&args.file)
}

pub fn machine(args: &Args, json: bool) -> Outcome<()> {
    let (topology, machine) = describe(args)?;
    let family = topology.cpu.as_deref().and_then(Cpu::named).map(|cpu| cpu.family());
    if json {
        let mut document = json!(topology);
        (document["cpu"], document["family"]) = (json!(topology.cpu), json!(family));
        document["speeds"] = json!(machine.ok().map(|machine| machine.figures()));
        return output::json(&document);
    }
    print_nodes(&topology)?;
    output::line(&match (&topology.cpu, family) {
        (Some(name), Some(family)) if name == family => format!("\nCPU: {name}"),
        (Some(name), Some(family)) => format!("\nCPU: {name}, of the family {family}"),
        (Some(name), None) => {
            format!(
                "\nCPU: {name}. numalab does not know its speeds. Choose a similar CPU from `numalab list` with --cpu NAME."
            )
        }
        (None, _) => "\nCPU: unknown. To look up its speeds, name it with --cpu NAME.".into(),
    })?;
    match machine {
        Ok(machine) => print_speeds(&machine.figures()),
        Err(problem) => {
            output::line(&format!("No speeds are shown, because this machine cannot be simulated: {problem}"))
        }
    }
}

fn print_speeds(figures: &[SpeedFigure]) -> Outcome<()> {
    let rows = figures.iter().map(|figure| {
        let [least, most] = [figure.least, figure.most].map(|value| output::number(Some(value)));
        let range = if least == most { most } else { format!("{least} to {most}") };
        vec![figure.label.into(), format!("{range} {}", figure.unit), figure.origin.words().into()]
    });
    output::line("")?;
    output::headed_table(&["Figure", "Value", "Source"], rows, 3)
}

fn print_nodes(topology: &Topology) -> Outcome<()> {
    let cpus = |cpus: &[u32]| if cpus.is_empty() { "none".into() } else { cpu_list::format(cpus) };
    let size = |bytes: u64| if bytes == 0 { "none".into() } else { prose::bytes(bytes as f64) };
    let distances = |row: &[u32]| row.iter().map(|distance| format!("{distance:<4}")).collect();
    let rows = topology.nodes.iter().enumerate().map(|(index, node)| {
        let distances = topology.distances.as_ref().map(|rows| distances(&rows[index]));
        let cells = [
            Some(node.id.to_string()),
            node.cpus.as_deref().map(cpus),
            node.memory_bytes.map(size),
            distances,
        ];
        cells.map(|cell| cell.unwrap_or("unknown".into())).into()
    });
    output::headed_table(&["Node", "CPUs", "Memory", "Distances"], rows, 4)
}
