//! `run`: a scenario of any lab, changed by the command line.

use super::record::RecordOptions;
use super::{Common, open_trace, trace_in};
use crate::failure::{Failure, Outcome};
use crate::{files, output, report, scripts};
use numalab_base::Problem;
use numalab_coherence::Coherence;
use numalab_lab::scenario::document::locate;
use numalab_lab::scenario::{file_keys, own_machine};
use numalab_lab::{Document, InputStore, Lab, LabKeys, Scenario};
use numalab_paging::Paging;
use numalab_persistence::Persistence;
use numalab_placement::Placement;
use numalab_readers::{Content, Opened};
use numalab_session::labs;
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
    let lab = labs::of(&document).map_err(named)?.id;
    if args.find_bug && !matches!(lab, "coherence" | "persistence") {
        let problem = Problem::new("this option works only in the coherence lab and the persistence lab")
            .hint("Try `numalab run list --find-bug`.");
        return Err(Failure::of("--find-bug", &problem));
    }
    if args.libvirt.is_some() && lab != "vm" {
        let problem = Problem::new("this option works only in the VM mapping lab")
            .hint("Try `numalab run cloud --libvirt sm-ipc`.");
        return Err(Failure::of("--libvirt", &problem));
    }
    if args.recording.perf_data.is_some() && lab != "placement" {
        return Err(Failure::of(
            "--perf-data",
            &Problem::new("this option works only with placement scenarios"),
        ));
    }
    if !args.scripts.is_empty() && !matches!(lab, "placement" | "paging") {
        return Err(Failure::of(
            "--script",
            &Problem::new("this option works only with placement and paging scenarios"),
        ));
    }
    scripts::join(&mut document, &args.scripts)?;
    match lab {
        "placement" => run_placement(args, document, &named, json),
        "paging" => {
            let inputs =
                input_without_machine(args, &mut document, "a rack and pages of 4 KiB", "rack.servers=8")?;
            let (experiment, names) = resolve::<Paging>(args, document, &inputs, &named)?;
            report::paging::report(experiment, &names, &inputs, json)
        }
        "coherence" => {
            let inputs = input_without_machine(
                args,
                &mut document,
                "a rack of sockets and no pages",
                "rack.sockets=8",
            )?;
            let (experiment, names) = resolve::<Coherence>(args, document, &inputs, &named)?;
            match args.find_bug {
                true => report::coherence::search(&experiment, &names, json),
                false => report::coherence::report(experiment, &names, json),
            }
        }
        "persistence" => {
            refuse_traces_and_pages(args)?;
            let (experiment, names) = resolve::<Persistence>(args, document, &InputStore::default(), &named)?;
            match args.find_bug {
                true => report::persistence::search(&experiment, &names, json),
                false => report::persistence::report(experiment, &names, json),
            }
        }
        "vm" => {
            refuse_traces_and_pages(args)?;
            let (experiment, names) = resolve::<VmMapping>(args, document, &InputStore::default(), &named)?;
            match &args.libvirt {
                Some(variant) => report::vm::export(&experiment, variant, json),
                None => report::vm::report(experiment, &names, json),
            }
        }
        _ => {
            let mut run = PlainRun { lab, args, document, named: &named, json, outcome: Ok(()) };
            labs::for_each_lab(&mut run);
            run.outcome
        }
    }
}

/// Runs a scenario of a lab that has no report of its own, when it meets that lab.
struct PlainRun<'a> {
    lab: &'a str,
    args: &'a RunArgs,
    document: Document,
    named: Named<'a>,
    json: bool,
    outcome: Outcome<()>,
}

impl labs::LabVisitor for PlainRun<'_> {
    fn visit<L: Lab>(&mut self) {
        if L::Keys::LAB == self.lab {
            let mut document = self.document.clone();
            let inputs = match L::Keys::schema()["properties"].get("trace") {
                Some(_) => {
                    input_without_machine(self.args, &mut document, "neither nodes nor pages", "seed=2")
                }
                None => refuse_traces_and_pages(self.args).map(|()| InputStore::default()),
            };
            let resolved = inputs.and_then(|inputs| resolve::<L>(self.args, document, &inputs, self.named));
            self.outcome =
                resolved.and_then(|(experiment, names)| report::plain::<L>(&experiment, &names, self.json));
        }
    }
}

/// Places a problem in the scenario's file.
type Named<'a> = &'a dyn Fn(Problem) -> Failure;

fn run_placement(args: &RunArgs, mut document: Document, named: Named, json: bool) -> Outcome<()> {
    let mut inputs = InputStore::default();
    if let Some(path) = &args.input {
        let own = open_trace(path, &args.common.read, &mut inputs)?.to_json();
        let before = document.to_json();
        if before["trace"]["hash"] != own["trace"]["hash"] {
            document.set("workload", &Value::Null)?;
            document.set("claims", &Value::Null)?;
            document.set("trace", &json!({ "name": own["trace"]["name"], "hash": own["trace"]["hash"] }))?;
            // The scenario's machine stays, and CPU numbers from another host mean nothing on a built-in.
            own_machine::set_machine(&mut document, &before["machine"])?;
        }
    }
    let (experiment, names) = resolve::<Placement>(args, document, &inputs, named)?;
    args.recording.write(&experiment, &args.scenario)?;
    report::placement::report(experiment, &names, &inputs, args.common.pages_csv.as_deref(), json)
}

fn refuse_traces_and_pages(args: &RunArgs) -> Outcome<()> {
    let Common { page_size, pages_csv, .. } = &args.common;
    let flags = [
        ("--input", args.input.as_ref()),
        ("--page-size", page_size.as_ref()),
        ("--pages-csv", pages_csv.as_ref()),
    ];
    refuse(&flags, Problem::new("this scenario has neither a trace nor pages, so leave this option out"))
}

/// Fails on the first of the flags that was given.
fn refuse(flags: &[(&str, Option<&String>)], problem: Problem) -> Outcome<()> {
    flags
        .iter()
        .find(|(_, value)| value.is_some())
        .map_or(Ok(()), |(flag, _)| Err(Failure::of(flag, &problem)))
}

/// Opens `--input` for a lab that has no NUMA machine. `has` and `example` explain that.
fn input_without_machine(
    args: &RunArgs,
    document: &mut Document,
    has: &str,
    example: &str,
) -> Outcome<InputStore> {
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
        let table = match content {
            Content::Graph(graph) if labs::of(document)?.has_key("graph") => {
                inputs.add_graph(&hash, graph);
                "graph"
            }
            other => {
                let trace = trace_in(path, other, &inspection)?;
                inputs.add(&hash, inspection, trace);
                "trace"
            }
        };
        file_keys::run_on(document, table, &files::file_name(path), &hash)?;
    }
    Ok(inputs)
}

/// Applies the command line to the scenario. Also returns the names of its variants.
fn resolve<L: Lab>(
    args: &RunArgs,
    mut document: Document,
    inputs: &InputStore,
    named: Named,
) -> Outcome<(L::Experiment, Vec<String>)> {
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
    let names = scenario.spec.variants.iter().map(|variant| variant.name.clone()).collect();
    Ok((
        L::default().experiment(scenario, inputs).map_err(|problem| args.common.blame(problem, named))?,
        names,
    ))
}
