//! `explore`: what a trace shows, what to do about it, and a report of both.

use super::{Common, add_trace, brief};
use crate::failure::{About, Failure, Outcome};
use crate::machines::CpuOption;
use crate::{advice, files, output, save};
use numalab_advisor::advice::Verdict;
use numalab_advisor::explore::report::cells::CommonBasis;
use numalab_advisor::explore::report::{cells, report};
use numalab_advisor::explore::views::{Exploration, Overview};
use numalab_advisor::explore::{Case, contrast};
use numalab_base::{Problem, Progress};
use numalab_lab::InputStore;
use numalab_placement::spec::PlacementKeys;
use numalab_readers::Opened;
use numalab_tuning::Launcher;
use serde_json::json;

const ROWS: usize = 5;

#[derive(clap::Args)]
pub struct ExploreArgs {
    /// A trace: a file from `numalab record` or perf, perf's text output, or a CSV of accesses. `-` is standard input
    trace: String,
    /// A trace recorded after a change, to compare with the first trace and with the prediction
    #[arg(long, value_name = "TRACE")]
    after: Option<String>,
    /// The policy that was in use for --after. By default, the advised one
    #[arg(long, value_name = "P", requires = "after")]
    policy: Option<String>,
    /// What starts the program. The printed commands are written for it
    #[arg(long, value_parser = Launcher::ALL.map(Launcher::name), default_value = "shell")]
    launcher: String,
    /// Always print the tables of evidence and every policy's prediction, instead of the short answer
    #[arg(long)]
    details: bool,
    /// Write a self-contained HTML report
    #[arg(long, value_name = "OUT")]
    report: Option<String>,
    /// Leave names, ids and addresses out of the report
    #[arg(long, requires = "report")]
    strip: bool,
    #[command(flatten)]
    common: Common,
}

/// A trace with its findings and its verdict.
pub struct Explored {
    case: Case,
    pub overview: Overview,
    pub verdict: Verdict,
}

impl Explored {
    /// `machine` are the files that describe the host to judge it on.
    pub fn new(path: &str, opened: Opened, machine: Vec<String>, cpu: &CpuOption) -> Outcome<Self> {
        let common = Common { machine, cpu: cpu.clone(), ..Common::default() };
        let mut case = prepared(path, opened, &common, &mut InputStore::default())?;
        let verdict = files::read(path, || Ok(case.verdict(&mut || false)))?;
        Ok(Self { overview: case.overview(false), case, verdict })
    }

    pub fn print(&self, details: bool) -> Outcome<()> {
        self.print_for(Launcher::Shell, &self.case.whole_view(false, &mut Vec::new()), details)
    }

    fn print_for(&self, launcher: Launcher, whole: &Exploration, details: bool) -> Outcome<()> {
        let Self { case, overview, verdict } = self;
        if case.is_too_brief() && !details {
            return output::line(&output::wrapped(&verdict.text, 0));
        }
        if case.is_portable() && !details {
            return brief::print(overview, whole, verdict, launcher);
        }
        print_evidence(overview, whole)?;
        // On one node every policy is the same, which the verdict says.
        if whole.traffic.names.len() > 1 {
            print_predictions(verdict)?;
        }
        advice::print(verdict, launcher)
    }
}

fn prepared(path: &str, opened: Opened, common: &Common, inputs: &mut InputStore) -> Outcome<Case> {
    let mut document = add_trace(path, opened, &common.read, inputs)?;
    common.apply::<PlacementKeys>(&mut document, inputs)?;
    let mut case = Case::new(document, inputs).map_err(|problem| common.blame(problem, Failure::from))?;
    files::read(path, || Ok(case.prepare(&mut || false).map_or(Progress::Done(()), Progress::Working)))?;
    Ok(case)
}

pub fn explore(args: &ExploreArgs, json: bool) -> Outcome<()> {
    let Common { machine, page_size, pages_csv, .. } = &args.common;
    if let Some((flag, _)) =
        [("--page-size", page_size), ("--pages-csv", pages_csv)].iter().find(|(_, value)| value.is_some())
    {
        return Err(Problem::new("only `numalab replay` and `numalab run` take this option")).about(flag);
    }
    save::protect("--report", &args.report, [&args.trace].into_iter().chain(&args.after).chain(machine))?;
    let mut inputs = InputStore::default();
    let mut open =
        |path: &String| prepared(path, files::open(path, &args.common.read)?, &args.common, &mut inputs);
    let mut case = open(&args.trace)?;
    let after = args.after.as_ref().map(open).transpose()?;
    let verdict = files::read(&args.trace, || Ok(case.verdict(&mut || false)))?;
    let policies = || verdict.predictions.iter().map(|prediction| prediction.policy.as_str());
    if let Some(policy) = args.policy.as_ref().filter(|policy| policies().all(|known| known != *policy)) {
        let unknown = Problem::new(format!("there is no prediction for `{policy}`"));
        return Err(unknown.suggest(policy, policies())).about("--policy");
    }
    let contrasted = |anonymous| {
        after.as_ref().map(|after| contrast(&case, after, &verdict, args.policy.as_deref(), anonymous))
    };
    let contrast = contrasted(false);
    if let Some(path) = &args.report {
        let html = report(&case, contrasted(args.strip).as_ref(), args.strip);
        crate::save::bytes("--report", path, html)?;
    }
    let (overview, whole) = (case.overview(false), case.whole_view(false, &mut Vec::new()));
    if json {
        return output::json(&json!({
            "overview": overview, "total": whole.total, "matrix": whole.matrix, "sources": whole.sources,
            "processes": whole.processes, "threads": whole.threads, "mappings": whole.mappings,
            "pages": whole.pages, "lines": whole.lines, "code": whole.code, "objects": whole.objects,
            "verdict": verdict, "contrast": contrast,
        }));
    }
    let launcher =
        Launcher::ALL.into_iter().find(|own| own.name() == args.launcher).unwrap_or(Launcher::Shell);
    // The short advice is for the earlier program, and would read as if the change had failed.
    if contrast.is_none() || args.details || case.is_too_brief() || !case.is_portable() {
        Explored { case, overview, verdict }.print_for(launcher, &whole, args.details)?;
    }
    let Some(contrast) = contrast else { return Ok(()) };
    output::line(&format!("\n{}", contrast.text))?;
    output::headed_table(&cells::CONTRAST_HEADS, contrast.rows.iter().map(cells::contrast), 1)
}

fn print_evidence(overview: &Overview, whole: &Exploration) -> Outcome<()> {
    let bases = CommonBasis::of(overview.facts.iter().map(|fact| fact.basis), overview.simulated);
    output::line(&format!("About this trace ({})", bases.note()))?;
    let facts =
        overview.facts.iter().map(|fact| vec![fact.label.into(), bases.marked(&fact.value, fact.basis)]);
    output::table(&Vec::from_iter(facts), 2)?;
    output::line("")?;
    let unable = overview.abilities.iter().filter(|ability| !ability.able);
    output::lines(unable.map(|ability| format!("- This trace cannot tell {}.", ability.text)))?;
    let cautions = overview.damage.iter().chain(&overview.assumptions).chain(&overview.unnamed_code);
    output::lines(cautions.map(|caution| format!("- {caution}")))?;
    let bases = CommonBasis::of(overview.findings.iter().map(|finding| finding.basis), overview.simulated);
    output::line(&match overview.findings.is_empty() {
        true => format!("\n{}", overview.no_findings),
        false => format!("\nFindings ({})", bases.note()),
    })?;
    for finding in &overview.findings {
        output::lines([
            "",
            &bases.marked(&finding.title, finding.basis),
            &output::wrapped(&finding.text, 2),
        ])?;
    }
    let (objects, code) = (whole.objects.clone().map(|own| own.row), whole.code.clone().map(|own| own.row));
    let of_data = match overview.has_code {
        true => vec![("Objects", &objects), ("Code", &code)],
        false => vec![("Mappings", &whole.mappings)],
    };
    for (title, listing) in [("Processes", &whole.processes)].into_iter().chain(of_data) {
        output::line(&format!("\n{title}"))?;
        output::headed_table(
            &cells::row_heads(overview.faults),
            listing.rows.iter().take(ROWS).map(cells::row),
            2,
        )?;
    }
    output::paragraph(&cells::row_key(overview.faults))?;
    brief::print_source(&whole.source)
}

fn print_predictions(verdict: &Verdict) -> Outcome<()> {
    output::line("\nWhat if you changed the policy? (modelled)")?;
    output::headed_table(&cells::PREDICTION_HEADS, verdict.predictions.iter().map(cells::prediction), 1)?;
    output::paragraph(&cells::prediction_key(verdict.cost))?;
    let mut remarks = verdict.predictions.iter().filter_map(|own| Some((&own.label, own.remark.as_ref()?)));
    remarks.try_for_each(|(label, remark)| output::line(&format!("- {label}: {remark}")))
}
