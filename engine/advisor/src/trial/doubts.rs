//! What may have spoiled a trial.

use super::{Candidate, Footprint, Runs, Timings};
use numalab_base::{prose, ratio};
use numalab_readers::snapshot::total;
use numalab_readers::trial::{TrialWarning, TrialWarningKind as Kind};
use numalab_tuning::{Mode, command_line};

/// Less than this is start-up, libraries and noise.
const NOTABLE_BYTES: u64 = 8 << 20;
/// A cached file matters from this share of the program's memory on.
const NOTABLE_SHARE: f64 = 0.2;
/// A policy was followed if this share of the anonymous memory is where it sends it.
const FOLLOWED_SHARE: f64 = 0.75;

pub fn about(timings: &Timings) -> Vec<TrialWarning> {
    let all = || timings.candidates.iter().zip(&timings.runs);
    let failures = all().filter_map(|(candidate, runs)| {
        Some((Kind::Failed, format!("`{}` failed: {}", candidate.name, runs.failure.as_ref()?)))
    });
    let mut doubts = Vec::from_iter(failures);
    let working = || all().filter(|(_, runs)| runs.failure.is_none());
    if timings.nodes.len() > 1 {
        doubts
            .extend(working().find_map(|(_, runs)| cached_file(runs)).map(|text| (Kind::CachedFiles, text)));
        let strayed = working().filter_map(|(candidate, runs)| strayed(candidate, runs.footprint.as_ref()?));
        doubts.extend(strayed.map(|text| (Kind::PolicyNotFollowed, text)));
    }
    let disk_bytes = Vec::from_iter(working().flat_map(|(_, runs)| runs.disk_bytes.iter().copied()));
    doubts.extend(cold_runs(&disk_bytes).map(|text| (Kind::ColdRuns, text)));
    if working().any(|(_, runs)| runs.footprint.is_none() && !runs.times_s.is_empty()) {
        let text = "The nodes of the program's memory are unknown. The command ended too soon, or its numa_maps file cannot be read.";
        doubts.push((Kind::MemoryUnseen, text.into()));
    }
    doubts.into_iter().map(|(kind, text)| TrialWarning { kind, text }).collect()
}

/// A file's pages are placed by whoever reads them from storage, and stay there for all later runs.
fn cached_file(runs: &Runs) -> Option<String> {
    let footprint = runs.footprint.as_ref()?;
    let from_disk = runs.disk_bytes.iter().copied().min()?;
    let matters = |bytes: u64| {
        bytes >= NOTABLE_BYTES
            && bytes as f64 >= NOTABLE_SHARE * footprint.bytes() as f64
            && from_disk < bytes / 2
    };
    let mapped_bytes = footprint.old_files.values().map(total).sum();
    let (path, fact) = match footprint.old_files.iter().max_by_key(|(_, bytes)| total(bytes)) {
        Some((path, bytes)) if matters(mapped_bytes) => {
            let (size, nodes) = (prose::bytes(total(bytes) as f64), Vec::from_iter(bytes.keys().copied()));
            let place = prose::nodes(&nodes);
            (path, format!("The program maps {size} of {path}, which was already cached on {place}."))
        }
        _ => {
            let (path, bytes) = footprint.read.as_ref().filter(|(_, bytes)| matters(*bytes))?;
            let size = prose::bytes(*bytes as f64);
            (path, format!("The program reads {size} from cached files, such as {path}."))
        }
    };
    Some(format!(
        "{fact} No policy moves cached pages. To drop the file from the cache before each run, add:\n    --prepare {}",
        command_line(&[numalab_tuning::evict_line(path)])
    ))
}

fn cold_runs(disk_bytes: &[u64]) -> Option<String> {
    let (least, most) = (*disk_bytes.iter().min()?, *disk_bytes.iter().max()?);
    (most - least >= NOTABLE_BYTES.max(most / 2)).then(|| {
        format!(
            "One run read {} from storage and another {}, so different files were in the page cache. Use --warmup, or empty the cache with --prepare.",
            prose::bytes(most as f64),
            prose::bytes(least as f64)
        )
    })
}

fn strayed(Candidate { name, placement }: &Candidate, footprint: &Footprint) -> Option<String> {
    let (nodes, all) = (&placement.nodes, total(&footprint.anonymous));
    let held = |node| footprint.anonymous.get(node).copied().unwrap_or(0);
    let in_place: u64 = match placement.mode {
        Mode::Default | Mode::Local => return None,
        Mode::Interleave => nodes.iter().map(|node| held(node).min(all / nodes.len() as u64)).sum(),
        Mode::WeightedInterleave | Mode::Bind | Mode::Preferred => nodes.iter().map(held).sum(),
    };
    // A few huge pages cannot be spread evenly.
    let is_large = all >= NOTABLE_BYTES * nodes.len() as u64;
    let share = ratio(in_place as f64, all as f64).filter(|&share| share < FOLLOWED_SHARE && is_large)?;
    Some(format!(
        "Under `{name}`, only {} of the memory went where the policy sends it. A node was full, or the program sets a policy of its own.",
        prose::percent(100.0 * share)
    ))
}
