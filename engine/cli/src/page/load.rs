//! From a file to its page references, and what must be said about counts made from them.

use super::Args;
use crate::failure::{About, Failure, Outcome};
use crate::files;
use numalab_base::warning::Warning;
use numalab_base::{Problem, Result, limits, prose};
use numalab_model::machine::BASE_SHIFT;
use numalab_model::trace::references::{Numbering, References};
use numalab_paging::{caveats, work};
use numalab_readers::{Accesses, ByteSource, Content, InOrder, Opened, nothing_listed};

/// Nobody types more.
const TYPED_BYTES: u64 = 16 << 10;
const NO_FETCHES: &str = "The file lists no instruction fetches, so --instructions changes nothing.";

pub fn references(path: &str, args: &Args) -> Outcome<(References, Vec<Warning>)> {
    let mut source = files::source(path)?;
    let (references, mut warnings) = match typed(&mut *source, args) {
        Some(references) => (
            references.about(path)?,
            vec!["The file is read as a reference string: a list of page names.".into()],
        ),
        None => match files::opener_of(source, path, &args.read)?.in_order().about(path)? {
            InOrder::Listed(accesses) => listed(path, accesses, args)?,
            InOrder::Other(mut opener) => {
                recorded(files::read(path, || opener.advance())?, args).about(path)?
            }
        },
    };
    if !references.knows_writes {
        warnings.push("The file does not say which accesses are writes, so write-backs are unknown.".into());
    }
    Ok((references, warnings))
}

fn typed(source: &mut dyn ByteSource, args: &Args) -> Option<Result<References>> {
    if args.read.format.is_some() || source.size() > TYPED_BYTES {
        return None;
    }
    let mut bytes = vec![0; source.size() as usize];
    source.read_at(0, &mut bytes).ok()?;
    work::references_if_typed(str::from_utf8(&bytes).ok()?.trim_start_matches('\u{feff}'))
}

fn listed(path: &str, mut accesses: Accesses, args: &Args) -> Outcome<(References, Vec<Warning>)> {
    let shift = if accesses.names_pages() { BASE_SHIFT } else { args.page_shift };
    let (mut numbering, mut slice, mut fetches) = (Numbering::default(), Vec::new(), 0);
    let mut warnings = files::read(path, || {
        let step = accesses.advance(&mut slice)?;
        fetches += slice.iter().filter(|access| access.is_fetch).count() as u64;
        let counted = slice.iter().filter(|access| args.instructions || !access.is_fetch);
        numbering.push(0, counted.map(|access| (access.address >> shift, access.op)));
        match limits::foreseen_excess(numbering.count() as u64, limits::SAMPLES, step.share()) {
            Some(expected) => Err(too_long(expected)),
            None => Ok(step),
        }
    })?;
    if numbering.count() == 0 {
        return Err(Failure::of(path, &nothing_listed(fetches)));
    }
    match (args.instructions, fetches) {
        (true, 0) => warnings.push(NO_FETCHES.into()),
        (false, 1..) => warnings.push(Warning::note(format!(
            "Instruction fetches left out: {}. To count them, add --instructions.",
            prose::whole(fetches as f64)
        ))),
        _ => {}
    }
    if shift != args.page_shift {
        warnings.push("The file names pages and not addresses, so --page-size changes nothing.".into());
    }
    Ok((numbering.finish(), warnings))
}

fn too_long(expected: f64) -> Problem {
    let (expected, limit) = (expected / 1e6, limits::SAMPLES / 1_000_000);
    Problem::new(format!(
        "this file holds about {expected:.0} million accesses, and the limit is {limit} million"
    ))
    .hint("Replay a part of it, such as its first lines. --thin would change the fault counts.")
}

fn recorded(opened: Opened, args: &Args) -> Result<(References, Vec<Warning>)> {
    let Opened { inspection, content, .. } = opened;
    let mut warnings = inspection.warnings;
    let trace = match content {
        Content::Trace(trace) if !args.instructions => trace,
        Content::Trace(trace) if trace.fetches.is_empty() => {
            warnings.push(NO_FETCHES.into());
            trace
        }
        Content::Trace(trace) => trace.with_fetches(),
        Content::Unusable(problem, _) => return Err(problem),
        Content::Counters(counters) => return Err(counters.refusal()),
        Content::Graph(_) => {
            let hint = "To run PageRank on it in the paging lab, give it to `numalab run` with --input. If its lines are accesses, name their format with --format.";
            return Err(Problem::new("this is a graph, not a trace").hint(hint));
        }
        _ => return Err(Problem::new(format!("this is a {} file, not a trace", inspection.format))),
    };
    warnings.extend(trace.is_sampled().then(|| caveats::SAMPLED.into()));
    Ok((References::of(&trace, args.page_shift), warnings))
}
