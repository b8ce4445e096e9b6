//! `run` and `replay`: both build one scenario from their arguments.

use crate::failure::{Failure, Outcome};
use crate::files::{self, ReadOptions};
use crate::output;
use crate::report;
use numalab_core::api::library::Library;
use numalab_core::input::{Content, Inspection, Opened, RECORD_HINT};
use numalab_core::labs::Lab;
use numalab_core::labs::paging::{Paging, file_scenario};
use numalab_core::labs::placement::{Placement, fidelity, trace_scenario};
use numalab_core::limits;
use numalab_core::problem::Problem;
use numalab_core::scenario::document::{Document, locate, parse_value};
use numalab_core::scenario::spec::{self, LabKeys, MachineKeys};
use numalab_core::scenario::{self, Scenario};
use numalab_core::trace::Trace;
use serde_json::{Value, json};

#[derive(clap::Args)]
pub struct RunArgs {
    /// A scenario file, or a built-in's name (see `numalab list`)
    scenario: String,
    /// Replace the workload with this trace or, in a paging scenario, with PageRank on this edge list
    #[arg(long, value_name = "FILE")]
    input: Option<String>,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
pub struct ReplayArgs {
    /// A perf.data or a CSV of accesses; `-` is standard input
    trace: String,
    /// recorded, first-touch, interleave, weighted-interleave, bind:N, preferred:N, autonuma, tiering or
    /// carrefour. Repeat to compare; the first is the baseline
    #[arg(long = "policy", value_name = "P")]
    policies: Vec<String>,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
struct Common {
    /// `numactl -H` text, a perf.data, a machine's TOML file or a built-in's name
    #[arg(long, value_name = "FILE")]
    machine: Option<String>,
    /// 4K or 2M. Without it, a trace keeps the sizes that it shows
    #[arg(long, value_parser = ["4K", "2M"], ignore_case = true)]
    page_size: Option<String>,
    /// Set a key of the scenario, such as workload.mpki=5 or variants.carrefour.parameters.replication=false
    #[arg(long = "set", value_name = "KEY=VALUE")]
    settings: Vec<String>,
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Write the first variant's final placement as pid,address,node
    #[arg(long, value_name = "OUT")]
    pages_csv: Option<String>,
    #[command(flatten)]
    read: ReadOptions,
}

pub fn run(args: &RunArgs, json: bool) -> Outcome<()> {
    args.common.protect(&[Some(&args.scenario), args.input.as_ref()])?;
    let text = files::scenario_text(&args.scenario)?;
    let named = |problem| Failure::of(&args.scenario, &locate(problem, &text));
    let document = Document::parse(&text).map_err(named)?;
    match scenario::lab_of(&document).map_err(named)? {
        spec::Lab::Placement => run_placement(args, document, &named, json),
        spec::Lab::Paging => run_paging(args, document, &named, json),
    }
}

/// Places a problem in the scenario's file.
type Named<'a> = &'a dyn Fn(Problem) -> Failure;

fn run_placement(args: &RunArgs, mut document: Document, named: Named, json: bool) -> Outcome<()> {
    let mut library = Library::default();
    if let Some(path) = &args.input {
        let own = open_trace(path, &args.common.read, &mut library)?.0.to_json();
        let before = document.to_json();
        if before["trace"]["hash"] != own["trace"]["hash"] {
            document.set("workload", &Value::Null)?;
            document.set("claims", &Value::Null)?;
            document.set("trace", &json!({ "name": own["trace"]["name"], "hash": own["trace"]["hash"] }))?;
            // The scenario's machine stays, and CPU numbers from another host mean nothing on a built-in.
            trace_scenario::set_machine(&mut document, &before["machine"])?;
        }
    }
    let (experiment, names) = resolve::<Placement>(args, document, &library, named)?;
    report::placement::report(experiment, &names, args.common.pages_csv.as_deref(), json)
}

fn run_paging(args: &RunArgs, mut document: Document, named: Named, json: bool) -> Outcome<()> {
    let Common { machine, page_size, pages_csv, .. } = &args.common;
    let flags = [("--machine", machine), ("--page-size", page_size), ("--pages-csv", pages_csv)];
    if let Some((flag, _)) = flags.into_iter().find(|(_, value)| value.is_some()) {
        let problem =
            Problem::new("this is for placement scenarios; a paging one has a rack and pages of 4 KiB");
        return Err(Failure::of(flag, &problem.hint("Change it with --set, as in --set rack.servers=8.")));
    }
    let mut library = Library::default();
    if let Some(path) = &args.input {
        let Opened { inspection, hash, content, .. } = files::open(path, &args.common.read)?;
        output::warn(&inspection.warnings);
        let table = match content {
            Content::Graph(graph) => {
                library.add_graph(&hash, graph);
                "graph"
            }
            other => {
                let trace = trace_in(path, other, &inspection)?;
                library.add(&hash, inspection, trace);
                "trace"
            }
        };
        file_scenario::run_on(&mut document, table, &files::file_name(path), &hash)?;
    }
    let (experiment, names) = resolve::<Paging>(args, document, &library, named)?;
    report::paging::report(experiment, &names, &library, json)
}

/// Applies the command line to the scenario. Also returns the names of its variants.
fn resolve<L: Lab>(
    args: &RunArgs,
    mut document: Document,
    library: &Library,
    named: Named,
) -> Outcome<(L::Experiment, Vec<String>)> {
    args.common.apply::<L::Keys>(&mut document)?;
    let scenario =
        Scenario::<L::Keys>::read(document).map_err(|problem| args.common.blame(problem, named))?;
    if let Some((name, _)) = L::file(&scenario.spec).filter(|_| args.input.is_none()) {
        let problem = Problem::at_key("trace", format!("the scenario replays “{name}”"));
        return Err(named(problem.hint("Name that file with --input.")));
    }
    let names = scenario.spec.variants.iter().map(|variant| variant.name.clone()).collect();
    Ok((
        L::default().experiment(scenario, library).map_err(|problem| args.common.blame(problem, named))?,
        names,
    ))
}

pub fn replay(args: &ReplayArgs, json: bool) -> Outcome<()> {
    let mut library = Library::default();
    args.common.protect(&[Some(&args.trace)])?;
    let (mut document, today) = open_trace(&args.trace, &args.common.read, &mut library)?;
    if !args.policies.is_empty() {
        let repeated = |index: usize| args.policies[..index].contains(&args.policies[index]);
        let name = |index: usize, policy: &String| {
            if repeated(index) { format!("{policy}-{index}") } else { policy.clone() }
        };
        let variants = args
            .policies
            .iter()
            .enumerate()
            .map(|(index, policy)| json!({ "name": name(index, policy), "policy": policy }));
        // Advice is measured against the host as it is, whether or not that was asked for.
        let unasked = (!args.policies.iter().any(|policy| policy == today)).then(|| json!({ "name": today }));
        document.set(
            "variants",
            &variants.chain(unasked).take(limits::VARIANTS.max(args.policies.len())).collect(),
        )?;
    }
    document.set("show", &Value::Null)?;
    args.common.apply::<MachineKeys>(&mut document)?;
    let experiment =
        Scenario::new(document).and_then(|scenario| library.experiment(scenario)).map_err(|problem| {
            let about_policy =
                problem.key.as_ref().is_some_and(|key| key == "variants" || key.ends_with(".policy"));
            if about_policy {
                Failure::of("--policy", &Problem { key: None, ..problem })
            } else {
                args.common.blame(problem, Failure::from)
            }
        })?;
    let asked = if args.policies.is_empty() { usize::MAX } else { args.policies.len() };
    let names: Vec<_> = experiment
        .scenario
        .spec
        .variants
        .iter()
        .take(asked)
        .map(|variant| variant.policy().to_owned())
        .collect();
    report::placement::report(experiment, &names, args.common.pages_csv.as_deref(), json)
}

/// Adds the trace to the library, and returns the scenario that replays it and the policy in force when it
/// was recorded.
fn open_trace(path: &str, options: &ReadOptions, library: &mut Library) -> Outcome<(Document, &'static str)> {
    let Opened { inspection, hash, content, .. } = files::open(path, options)?;
    let trace = trace_in(path, content, &inspection)?;
    output::warn(&inspection.warnings);
    library.add(&hash, inspection, trace);
    let recording = library.recording(&hash, None)?;
    let document = trace_scenario::document(&files::file_name(path), &hash, &recording);
    Ok((document.map_err(|problem| Failure::of(path, &problem))?, fidelity::todays_policy(&recording)))
}

fn trace_in(path: &str, content: Content, inspection: &Inspection) -> Outcome<Trace> {
    let problem = match content {
        Content::Trace(trace) => return Ok(trace),
        Content::Unusable(problem, _) => problem,
        Content::Graph(_) => Problem::new("this is a graph, not a trace")
            .hint("Page through it with: numalab run policies --input FILE"),
        _ => Problem::new(format!("this is a {} file, not a trace", inspection.format)).hint(RECORD_HINT),
    };
    Err(Failure::of(path, &problem))
}

impl Common {
    fn protect(&self, inputs: &[Option<&String>]) -> Outcome<()> {
        let real = |path: &String| std::fs::canonicalize(path).ok();
        let out = self.pages_csv.as_ref().and_then(real);
        match inputs
            .iter()
            .copied()
            .flatten()
            .chain(&self.machine)
            .find(|input| out.is_some() && real(input) == out)
        {
            Some(input) => Err(Failure::Input(format!("--pages-csv would overwrite the input {input}"))),
            None => Ok(()),
        }
    }

    fn apply<K: LabKeys>(&self, document: &mut Document) -> Outcome<()> {
        if let Some(name) = &self.machine {
            trace_scenario::set_machine(document, &files::machine(name)?)?;
        }
        if let Some(size) = &self.page_size {
            document.set("page_size", &size.to_uppercase().into())?;
        }
        if let Some(seed) = self.seed {
            document.set("seed", &seed.into())?;
        }
        self.settings.iter().try_for_each(|setting| {
            let parts = setting
                .split_once('=')
                .ok_or_else(|| Problem::new(format!("expected KEY=VALUE, found `{setting}`")));
            parts
                .and_then(|(key, value)| scenario::set::<K>(document, key.trim(), &parse_value(value)))
                .map_err(|problem| Failure::of("--set", &problem))
        })
    }

    /// A value from the command line has no line in the scenario's file.
    fn blame(&self, problem: Problem, in_file: impl Fn(Problem) -> Failure) -> Failure {
        let leaf = problem.key.as_ref().and_then(|key| key.rsplit('.').next());
        let mut keys = self.settings.iter().filter_map(|setting| setting.split('=').next());
        match leaf {
            Some(leaf) if keys.any(|key| key.trim().split('.').any(|part| part == leaf)) => {
                Failure::of("--set", &problem)
            }
            Some("seed") if self.seed.is_some() => Failure::of("--seed", &problem),
            _ => in_file(problem),
        }
    }
}
