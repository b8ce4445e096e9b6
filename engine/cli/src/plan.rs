//! `plan`: ranks the ways to deploy a workload on a host.

use crate::failure::{Failure, Outcome};
use crate::{machines, output};
use numalab_advisor::plan::{self, Fit, Form, Plan, PlanOption, WorkloadKind};
use numalab_base::Problem;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    workload: Workload,
}

#[derive(clap::Subcommand)]
enum Workload {
    /// A language model that generates tokens on the CPUs, or partly on GPUs
    Llm {
        /// The size of the model's file, such as 40GB
        #[arg(long)]
        size: String,
        /// For a mixture of experts: the share of the weights that a token reads, such as 5.5% or 37/671
        #[arg(long, value_name = "SHARE")]
        active: Option<String>,
        /// How many users generate tokens at once [default: 1]
        #[arg(long, value_name = "N")]
        users: Option<String>,
        /// The size of the weights that GPUs hold. --active is then a share of the rest, such as 8/256 experts
        #[arg(long, value_name = "SIZE")]
        gpu: Option<String>,
        /// The milliseconds that the GPUs add to each token, if you have measured it
        #[arg(long, value_name = "MS", requires = "gpu")]
        gpu_ms: Option<String>,
        /// The number of threads [default: one for each core]
        #[arg(long, value_name = "N")]
        threads: Option<String>,
        /// The model's file, to put in the printed commands [default: model.gguf]
        #[arg(long, value_name = "FILE")]
        model: Option<String>,
        #[command(flatten)]
        shared: Shared,
    },
    /// A database whose workers share one buffer pool
    Database {
        /// The size of the buffer pool, such as 200GiB
        #[arg(long)]
        size: String,
        /// How many workers are busy at once [default: one for each CPU]
        #[arg(long, value_name = "N")]
        workers: Option<String>,
        #[command(flatten)]
        shared: Shared,
        /// The server's command, to put in the printed commands
        #[arg(last = true)]
        command: Vec<String>,
    },
    /// Several processes or VMs of the same size
    Instances {
        /// The memory of each instance, such as 32GiB
        #[arg(long)]
        size: String,
        /// The number of instances [default: one for each socket]
        #[arg(long, value_name = "N")]
        count: Option<String>,
        /// The number of CPUs of each instance [default: an even share of the host's]
        #[arg(long, value_name = "N")]
        threads: Option<String>,
        /// The instances are libvirt virtual machines
        #[arg(long, conflicts_with = "command")]
        vms: bool,
        #[command(flatten)]
        shared: Shared,
        /// An instance's command, to put in the printed commands
        #[arg(last = true)]
        command: Vec<String>,
    },
    /// An OpenMP program whose threads loop over large arrays
    Openmp {
        /// The total size of the arrays, such as 64GiB
        #[arg(long)]
        size: String,
        /// The share of the arrays that the loops write [default: 1/3]
        #[arg(long, value_name = "SHARE")]
        written: Option<String>,
        /// The number of threads [default: one for each core]
        #[arg(long, value_name = "N")]
        threads: Option<String>,
        #[command(flatten)]
        shared: Shared,
        /// The program's command, to put in the printed commands
        #[arg(last = true)]
        command: Vec<String>,
    },
}

#[derive(clap::Args)]
struct Shared {
    /// The host, in any form that `numalab machine` reads. Repeat it for several files of one host. By default, this host
    #[arg(long, value_name = "FILE", default_value = "/sys")]
    machine: Vec<String>,
    #[command(flatten)]
    cpu: machines::CpuOption,
    /// Plan as if nothing else held memory on the host
    #[arg(long)]
    empty_host: bool,
    /// Explain this option instead of the best one. Repeat it for several
    #[arg(long = "option", value_name = "ID")]
    options: Vec<String>,
    /// Print a placement scenario that runs those options, or the two best, side by side
    #[arg(long, conflicts_with = "json")]
    scenario: bool,
}

impl Workload {
    fn form(self) -> (Form, Shared) {
        let text = Option::unwrap_or_default;
        let of = |workload, size, threads| Form { workload, size, threads: text(threads), ..Form::default() };
        match self {
            Self::Llm { size, active, users, gpu, gpu_ms, threads, model, shared } => {
                let [active, users, gpu, gpu_ms, model] = [active, users, gpu, gpu_ms, model].map(text);
                (Form { active, users, gpu, gpu_ms, model, ..of(WorkloadKind::Llm, size, threads) }, shared)
            }
            Self::Database { size, workers, shared, command } => {
                (Form { command, ..of(WorkloadKind::Database, size, workers) }, shared)
            }
            Self::Instances { size, count, threads, vms, shared, command } => (
                Form { count: text(count), vms, command, ..of(WorkloadKind::Instances, size, threads) },
                shared,
            ),
            Self::Openmp { size, written, threads, shared, command } => {
                (Form { written: text(written), command, ..of(WorkloadKind::Openmp, size, threads) }, shared)
            }
        }
    }
}

pub fn plan(args: Args, json: bool) -> Outcome<()> {
    let (form, shared) = args.workload.form();
    let form = Form { empty_host: shared.empty_host, ..form };
    let machine = machines::spec(&shared.machine, &shared.cpu)?;
    let refusal = |problem: Problem| {
        let flag = match problem.key.as_deref() {
            Some("threads") if form.workload == WorkloadKind::Database => "workers",
            Some(key @ ("size" | "threads" | "active" | "users" | "gpu" | "model" | "count" | "written")) => {
                key
            }
            Some("gpu_ms") => "gpu-ms",
            _ => return Failure::from(problem),
        };
        Failure::of(&format!("--{flag}"), &Problem { key: None, ..problem.clone() })
    };
    if shared.scenario {
        return output::line(plan::scenario(machine, &form, &shared.options).map_err(refusal)?.trim_end());
    }
    let plan = plan::plan(machine, &form).map_err(refusal)?;
    let explained = shared.options.iter().map(|id| plan.option(id)).collect::<Result<Vec<_>, _>>()?;
    if json {
        return output::json(&plan);
    }
    ranking(&plan)?;
    // Whoever lacks what the best needs wants the best that needs nothing.
    let best = &plan.options[0];
    let plain = plan.options.iter().find(|option| option.needs.is_none() && option.fit == best.fit);
    let usual = [best].into_iter().chain(plain.filter(|plain| plain.id != best.id));
    match explained.is_empty() {
        true => usual
            .filter(|option| option.fit != Fit::TooLarge)
            .try_for_each(|option| explain(option, false))?,
        false => explained.into_iter().try_for_each(|option| explain(option, true))?,
    }
    output::line("")?;
    plan.notes.iter().try_for_each(|note| output::line(&output::wrapped(note, 0)))?;
    output::line("All speeds are modelled. To see the commands of another option, add --option ID.")
}

fn ranking(plan: &Plan) -> Outcome<()> {
    for text in [&plan.workload, &plan.host, "", &plan.title, &plan.text, ""] {
        output::line(&output::wrapped(text, 0))?;
    }
    let rows = plan.options.iter().map(|option| {
        let fit = match option.fit {
            Fit::Fits => "yes",
            Fit::Unknown => "unknown",
            Fit::Tight => "barely",
            Fit::FillsNode => "fills a node",
            Fit::TooLarge => "no",
        };
        let range = option.low.zip(option.high).map(|(low, high)| format!("{low} to {high}"));
        let [speed, range] =
            [option.speed.map(|speed| speed.to_string()), range].map(|own| own.unwrap_or("-".into()));
        vec![option.name.clone(), option.id.into(), fit.into(), speed, range]
    });
    output::headed_table(&["Option", "Id", "Fits", plan.options[0].unit, "Range"], rows, 3)
}

fn explain(option: &PlanOption, with_recipes: bool) -> Outcome<()> {
    let launch = &option.launch;
    let needs = option.needs.as_ref().map_or(String::new(), |needs| format!("It needs {needs}."));
    let text = format!("{} {} {} {needs}", option.summary, option.why, option.fit_text);
    output::lines(["", &option.name, &output::wrapped(&text, 2)])?;
    let lines = |title: &str, lines: &[String]| match lines {
        [] => Ok(()),
        _ => output::line(&format!("  {title}\n    {}", lines.join("\n    "))),
    };
    lines("Launch:", &launch.commands)?;
    lines("Undo:", &launch.undo)?;
    lines("Confirm:", launch.try_line.as_slice())?;
    launch.notes.iter().try_for_each(|note| output::line(&output::wrapped(note, 2)))?;
    launch.recipes.iter().filter(|_| with_recipes).try_for_each(|recipe| {
        lines(&format!("With {}:", recipe.launcher.name()), &recipe.commands())?;
        lines("Undo:", &recipe.undo)?;
        output::line(&output::wrapped(&recipe.note, 2))
    })
}
