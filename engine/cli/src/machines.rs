//! The machine that one or more arguments describe.

use crate::failure::{About, Outcome};
use crate::files::{self, ReadOptions};
use crate::output;
use numalab_base::{Problem, Result};
use numalab_lab::scenario::document::locate;
use numalab_lab::scenario::{self, builtin, own_machine};
use numalab_lab::{Document, InputStore};
use numalab_model::machine::cpus::Cpu;
use numalab_model::machine::spec::MachineSpec;
use numalab_model::machine::topology::Topology;
use numalab_placement::spec::Scenario;
use numalab_placement::trace_scenario;
use numalab_readers::{Content, Opened};
use serde_json::Value;

#[derive(clap::Args, Clone, Default)]
pub struct CpuOption {
    /// The machine's CPU, such as "EPYC 9354" or "Xeon Gold 6140". Its typical speeds fill in any that the files lack
    #[arg(long = "cpu", id = "cpu", value_name = "NAME")]
    pub name: Option<String>,
}

impl CpuOption {
    pub fn checked(&self) -> Outcome<Option<&str>> {
        let name = self.name.as_deref();
        name.map(Cpu::asked_for).transpose().about("--cpu")?;
        Ok(name)
    }
}

pub fn with_cpu(topology: &Topology, cpu: Option<&str>) -> Topology {
    Topology { cpu: cpu.map(str::to_owned).or(topology.cpu.clone()), ..topology.clone() }
}

/// Makes them the scenario's machine. Each file adds to what the ones before it said of the same host.
pub fn adopt(document: &mut Document, names: &[String], cpu: &CpuOption, inputs: &InputStore) -> Outcome<()> {
    let cpu = cpu.checked()?;
    let mut hosts = Vec::new();
    for name in names {
        match built_in(name)? {
            Some(_) => own_machine::set_machine(document, &name.as_str().into())?,
            None => hosts.push((name, files::open(name, &ReadOptions::default())?)),
        }
    }
    if let ([_], [(name, only)]) = (names, &hosts[..]) {
        only.content.check_has_every_node().about(name)?;
    }
    // Speeds are fitted to the nodes, so those come first.
    hosts.sort_by_key(|(_, opened)| matches!(opened.content, Content::Measured(..)));
    for (name, opened) in hosts {
        warn_of(&opened);
        let notes = adopt_file(document, &files::file_name(name), &opened, cpu, inputs);
        output::warn(&notes.about(name)?);
    }
    if let Some(cpu) = cpu {
        document.set("machine.cpu", &cpu.into())?;
        if !document.to_json()["machine"]["memory"]["bandwidth_gbps"].is_null() {
            output::warn(&[
                "This machine already has a bandwidth. --cpu sets only the speeds that it lacks.",
            ]);
        }
    }
    Ok(())
}

fn adopt_file(
    document: &mut Document,
    name: &str,
    opened: &Opened,
    cpu: Option<&str>,
    inputs: &InputStore,
) -> Result<Vec<String>> {
    match (&opened.content, opened.topology()) {
        (Content::Toml(text), _) => own_machine::set_machine(document, &of_toml(text)?).map(|()| Vec::new()),
        (content, topology) => {
            let mut notes = Vec::new();
            // A process's table names nodes too, but describes no machine.
            let topology = topology.filter(|own| {
                !matches!(content, Content::Session(_)) || own.nodes.iter().any(|node| node.cpus.is_some())
            });
            if let Some(topology) = topology {
                inputs.check_listing(document, topology)?;
                notes = own_machine::adopt_host(document, name, &with_cpu(topology, cpu), content.speeds())?;
            }
            let is_snapshot = trace_scenario::adopt_snapshot(document, &content.residents())?;
            if topology.is_some() || is_snapshot { Ok(notes) } else { Err(none_in(opened)) }
        }
    }
}

pub fn spec(names: &[String], cpu: &CpuOption) -> Outcome<MachineSpec> {
    let mut document = Document::parse("")?;
    adopt(&mut document, names, cpu, &InputStore::default())?;
    let machine = match document.machine_id().map(built_in).transpose()?.flatten() {
        Some(text) => of_toml(text)?,
        None => document.to_json()["machine"].take(),
    };
    Ok(MachineSpec::from_json(machine)?)
}

/// A trace's warnings are not about its machine.
pub fn warn_of(opened: &Opened) {
    if matches!(opened.content, Content::Machine(_) | Content::Measured(..) | Content::Session(_)) {
        output::warn(&opened.inspection.warnings);
    }
}

pub fn built_in(name: &str) -> Outcome<Option<&'static str>> {
    files::built_in(name, builtin::MACHINES)
}

pub fn none_in(opened: &Opened) -> Problem {
    match &opened.content {
        Content::Unusable(problem, _) if opened.inspection.samples.is_none() => problem.clone(),
        Content::Counters(counters) => counters.refusal(),
        _ => Problem::new("the file describes no machine").hint("Save one with: numactl -H > machine.txt"),
    }
}

/// A machine file, or the machine of a scenario.
pub fn of_toml(text: &str) -> Result<Value> {
    let document = Document::parse(text)?;
    let machine = match scenario::is_machine_file(&document) {
        true => scenario::machine_file(&document),
        false => Scenario::read(document).map(|scenario| scenario.spec.machine.to_brief_json()),
    };
    machine.map_err(|problem| locate(problem, text))
}
