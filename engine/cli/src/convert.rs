//! `convert`: any trace as CSV, Parquet or a recording.

use crate::failure::{Failure, Outcome};
use crate::files::{self, ReadOptions};
use crate::{output, parquet, save};
use numalab_base::warning::Warning;
use numalab_base::{Problem, prose};
use numalab_host::draft::Existing;
use numalab_model::trace::Trace;
use numalab_model::trace::export::{self, table};
use numalab_readers::Opened;
use serde_json::json;
use std::fs;
use std::io::{self, Write};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Form {
    Csv,
    Parquet,
    /// Compact, and keeps everything
    Numalab,
}

#[derive(clap::Args)]
pub struct Args {
    /// The trace to convert. `-` is standard input
    trace: String,
    /// The file to write, ending in .csv, .parquet or .numalab; `-` is standard output
    #[arg(required_unless_present = "output", conflicts_with = "output")]
    out: Option<String>,
    /// The same as OUT
    #[arg(short, long, value_name = "OUT")]
    output: Option<String>,
    /// Replace OUT if it exists
    #[arg(short, long)]
    force: bool,
    /// The format to write, if the name of OUT does not say
    #[arg(long, value_name = "FORM", ignore_case = true)]
    to: Option<Form>,
    /// Leave out names and the command line, and renumber ids and addresses
    #[arg(long)]
    strip: bool,
    #[command(flatten)]
    read: ReadOptions,
}

pub fn convert(args: &Args, json: bool) -> Outcome<()> {
    let out = args.out.as_deref().or(args.output.as_deref()).unwrap_or("-");
    let form = args.to.map_or_else(|| form_of(out), Ok)?;
    let existing = if args.force { Existing::Replace } else { Existing::Refuse };
    if out != "-" {
        save::note_input(&args.trace);
        save::check("OUT", out, existing)?;
    }
    let Opened { inspection, content, .. } = files::open(&args.trace, &args.read)?;
    let mut trace = files::trace_in(&args.trace, content, &inspection)?;
    output::warn(&inspection.warnings);
    args.read.name_code(&mut trace);
    let mut warnings = inspection.warnings;
    if args.strip {
        export::strip(&mut trace);
        warnings = warnings.iter().map(Warning::anonymous).collect();
    }
    if form != Form::Numalab {
        output::warn(&table::losses(&trace));
    }
    if out == "-" {
        return Ok(write(&trace, &warnings, form, io::stdout())?);
    }
    save::with("OUT", out, existing, |file| write(&trace, &warnings, form, file))?;
    let (samples, bytes) = (trace.samples.len(), fs::metadata(out)?.len());
    if json {
        return output::json(&json!({ "output": out, "format": form, "samples": samples, "bytes": bytes }));
    }
    output::line(&format!(
        "{out}: {}, {}",
        prose::counted(samples as f64, "sample"),
        prose::bytes(bytes as f64)
    ))
}

fn form_of(out: &str) -> Outcome<Form> {
    let ending = if out == "-" { "csv" } else { out.rsplit('.').next().unwrap_or_default() };
    clap::ValueEnum::from_str(ending, true).map_err(|_| {
        let problem = Problem::new("the file name does not say which format to write");
        Failure::of(out, &problem.hint("End it in .csv, .parquet or .numalab, or give --to."))
    })
}

fn write(trace: &Trace, warnings: &[Warning], form: Form, out: impl Write + Send) -> io::Result<()> {
    match form {
        Form::Csv => table::write_csv(trace, warnings, out),
        Form::Parquet => parquet::write(trace, warnings, out).map_err(io::Error::other),
        Form::Numalab => export::write_recording(trace, warnings, out),
    }
}
