//! `run`: a scenario of any lab, changed by the command line.

use super::record::RecordOptions;
use super::{Common, open_trace, trace_in};
use crate::failure::{Failure, Outcome};
use crate::{files, output, report, scripts};
use numalab_base::Problem;
use numalab_coherence::Coherence;
use numalab_lab::scenario::document::locate;
use numalab_lab::scenario::file_keys::File;
use numalab_lab::scenario::own_machine;
use numalab_lab::{Document, ExperimentOf, InputStore, Lab, LabKeys, Scenario};
use numalab_paging::Paging;
use numalab_persistence::Persistence;
use numalab_placement::Placement;
use numalab_readers::{Content, Opened};
use numalab_session::labs::{self, LabTask};
use numalab_vm::VmMapping;
use serde_json::{Value, json};

#[derive(clap::Args)]
pub struct RunArgs {
    /// A scenario file, or the name of a built-in scenario (see `numalab list`)
    scenario: String,
    /// Replace the workload with this trace or, in a paging or coherence scenario, with PageRank on this edge list
    #[arg(long, value_name = "FILE")]
    input: Option<String>,
    /// Add a variant whose policy is this Rhai script. Repeat it for several
    #[arg(long = "script", value_name = "FILE")]
    scripts: Vec<String>,
    /// Search for a bug: in a coherence scenario, the shortest order of steps that fails; in a persistence scenario, a crash that loses data
    #[arg(long)]
    find_bug: bool,
    /// In a VM scenario, print where this variant puts each VM, as libvirt XML
    #[arg(long, value_name = "VARIANT")]
    libvirt: Option<String>,
    #[command(flatten)]
    recording: RecordOptions,
    #[command(flatten)]
    common: Common,
}

pub fn run(args: &RunArgs, json: bool) -> Outcome<()> {
    args.common.protect(&[Some(&args.scenario), args.input.as_ref()])?;
    let text = files::scenario_text(&args.scenario)?;
    let own_variants =
        Document::parse(&text).ok().and_then(|own| Some(own.to_json()["variants"].as_array()?.len()));
    let named = |problem| {
        scripts::blame(&problem, own_variants.unwrap_or(0), &args.scripts)
            .unwrap_or_else(|| Failure::of(&args.scenario, &locate(problem, &text)))
    };
    let mut document = Document::parse(&text).map_err(named)?;
    let lab = labs::of(&document).map_err(named)?;
    refuse_options_of_other_labs(args, lab.id)?;
    scripts::join(&mut document, &args.scripts)?;
    let mut order = Order { args, document, named: &named, json };
    match lab.id {
        Placement::ID => order.run_placement(),
        Paging::ID => {
            let inputs = order.input_without_machine("a rack and pages of 4 KiB", "rack.servers=8")?;
            report::paging::report(order.resolve::<Paging>(&inputs)?, &inputs, json)
        }
        Coherence::ID => {
            let inputs = order.input_without_machine("a rack of sockets and no pages", "rack.sockets=8")?;
            let experiment = order.resolve::<Coherence>(&inputs)?;
            match args.find_bug {
                true => report::coherence::search(&experiment, json),
                false => report::coherence::report(&experiment, &inputs, json),
            }
        }
        Persistence::ID => {
            let experiment = order.resolve::<Persistence>(&no_input(args)?)?;
            match args.find_bug {
                true => report::persistence::search(&experiment, json),
                false => report::persistence::report(experiment, json),
            }
        }
        VmMapping::ID => {
            let inputs = no_input(args)?;
            let experiment = order.resolve::<VmMapping>(&inputs)?;
            match &args.libvirt {
                Some(variant) => report::vm::export(&experiment, variant, json),
                None => report::vm::report(experiment, &inputs, json),
            }
        }
        _ => lab.run(order),
    }
}

fn refuse_options_of_other_labs(args: &RunArgs, lab: &str) -> Outcome<()> {
    let only = |place| Problem::new(format!("this option works only {place}"));
    let (flag, problem) = if args.find_bug && !matches!(lab, Coherence::ID | Persistence::ID) {
        let problem = only("in the coherence lab and the persistence lab");
        ("--find-bug", problem.hint("Try `numalab run list --find-bug`."))
    } else if args.libvirt.is_some() && lab != VmMapping::ID {
        ("--libvirt", only("in the VM mapping lab").hint("Try `numalab run cloud --libvirt sm-ipc`."))
    } else if args.recording.perf_data.is_some() && lab != Placement::ID {
        ("--perf-data", only("with placement scenarios"))
    } else if !args.scripts.is_empty() && !matches!(lab, Placement::ID | Paging::ID) {
        ("--script", only("with placement and paging scenarios"))
    } else {
        return Ok(());
    };
    Err(Failure::of(flag, &problem))
}

/// A scenario, and what the command line asks of it.
struct Order<'a> {
    args: &'a RunArgs,
    document: Document,
    /// Places a problem in the scenario's file.
    named: &'a dyn Fn(Problem) -> Failure,
    json: bool,
}

/// For a lab that has no report of its own.
impl LabTask for Order<'_> {
    type Output = Outcome<()>;

    fn run<L: Lab>(mut self) -> Outcome<()> {
        let inputs = match L::Keys::schema()["properties"].get("trace") {
            Some(_) => self.input_without_machine("neither nodes nor pages", "seed=2")?,
            None => no_input(self.args)?,
        };
        report::plain::<L>(&self.resolve::<L>(&inputs)?, &inputs, self.json)
    }
}

impl Order<'_> {
    fn run_placement(mut self) -> Outcome<()> {
        let (args, document) = (self.args, &mut self.document);
        let mut inputs = InputStore::default();
        if let Some(path) = &args.input {
            let own = open_trace(path, &args.common.read, &mut inputs)?.to_json();
            let before = document.to_json();
            if before["trace"]["hash"] != own["trace"]["hash"] {
                document.set("workload", &Value::Null)?;
                document.set("claims", &Value::Null)?;
                document
                    .set("trace", &json!({ "name": own["trace"]["name"], "hash": own["trace"]["hash"] }))?;
                // The scenario's machine stays, and CPU numbers from another host mean nothing on a built-in.
                own_machine::set_machine(document, &before["machine"])?;
            }
        }
        let experiment = self.resolve::<Placement>(&inputs)?;
        args.recording.write(&experiment, &args.scenario)?;
        let names = report::names(&experiment);
        report::placement::report(experiment, names, &inputs, args.common.pages_csv.as_deref(), self.json)
    }

    /// Opens `--input` for a lab that has no NUMA machine. `has` and `example` explain that.
    fn input_without_machine(&mut self, has: &str, example: &str) -> Outcome<InputStore> {
        let (args, document) = (self.args, &mut self.document);
        let Common { machine, cpu, page_size, pages_csv, .. } = &args.common;
        let flags = [
            ("--machine", machine.first()),
            ("--cpu", cpu.name.as_ref()),
            ("--page-size", page_size.as_ref()),
            ("--pages-csv", pages_csv.as_ref()),
        ];
        let problem =
            Problem::new(format!("this option works only with placement scenarios; this one has {has}"));
        refuse(&flags, problem.hint(format!("Change it with --set, as in --set {example}.")))?;
        let mut inputs = InputStore::default();
        if let Some(path) = &args.input {
            let Opened { inspection, hash, content, .. } = files::open(path, &args.common.read)?;
            if !matches!(content, Content::Unusable(..) | Content::Counters(_)) {
                output::warn(&inspection.warnings);
            }
            let is_graph = match content {
                Content::Graph(graph) if labs::of(document)?.has_key("graph") => {
                    inputs.add_graph(&hash, graph);
                    true
                }
                other => {
                    let trace = trace_in(path, other, &inspection)?;
                    inputs.add(&hash, inspection, trace);
                    false
                }
            };
            File { name: &files::file_name(path), hash: &hash, is_graph }.replace_work(document)?;
        }
        Ok(inputs)
    }

    /// Applies the command line to the scenario.
    fn resolve<L: Lab>(&self, inputs: &InputStore) -> Outcome<ExperimentOf<L>> {
        let (args, named, mut document) = (self.args, self.named, self.document.clone());
        args.common.apply::<L::Keys>(&mut document, inputs)?;
        let scenario =
            Scenario::<L::Keys>::read(document).map_err(|problem| args.common.blame(problem, named))?;
        if let Some((name, _)) = L::file(&scenario.spec).filter(|_| args.input.is_none()) {
            let problem = Problem::at_key("trace", format!("the scenario replays “{name}”"));
            return Err(named(problem.hint("Name that file with --input.")));
        }
        for key in args.common.settings.iter().filter_map(|setting| setting.split('=').next()) {
            let names = scenario.overriders(key.trim());
            if !names.is_empty() {
                output::warn(&[format!(
                    "--set {key} does not apply to the variants that have their own value: {}.",
                    names.join(", ")
                )]);
            }
        }
        L::default().experiment(scenario, inputs).map_err(|problem| args.common.blame(problem, named))
    }
}

/// For a lab that has neither traces nor pages.
fn no_input(args: &RunArgs) -> Outcome<InputStore> {
    let Common { page_size, pages_csv, .. } = &args.common;
    let flags = [
        ("--input", args.input.as_ref()),
        ("--page-size", page_size.as_ref()),
        ("--pages-csv", pages_csv.as_ref()),
    ];
    refuse(&flags, Problem::new("this scenario has neither a trace nor pages, so leave this option out"))?;
    Ok(InputStore::default())
}

/// Fails on the first of the flags that was given.
fn refuse(flags: &[(&str, Option<&String>)], problem: Problem) -> Outcome<()> {
    flags
        .iter()
        .find(|(_, value)| value.is_some())
        .map_or(Ok(()), |(flag, _)| Err(Failure::of(flag, &problem)))
}
