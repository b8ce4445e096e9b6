//! What a trace shows, in plain words. Each finding carries the selection that is its evidence.

mod load;
mod placement;

use super::survey::Survey;
use crate::code::SerialFill;
use crate::explore::views::{Finding, Focus, ObjectRow, Row};
use crate::labels::Labels;
use crate::traffic::Moment;
use numalab_base::prose;

/// Fewer samples are an anecdote.
const ENOUGH_SAMPLES: u32 = 100;

struct Clues<'a> {
    /// Of the whole trace.
    whole: &'a Survey,
    moments: Vec<Moment>,
    labels: Labels<'a>,
}

/// Why the samples are not searched.
fn obstacle(whole: &Survey) -> Option<&'static str> {
    if whole.total.samples < ENOUGH_SAMPLES {
        Some("There are too few samples to find anything. Record for longer.")
    } else if whole.index.recording.trace.capture.timer.as_ref().is_some_and(|timer| timer.fits_in_cache()) {
        Some("The program's data fits in the cache, so placement hardly matters.")
    } else if !whole.index.has_traffic {
        Some("Every sampled access was served by a cache, so placement hardly matters.")
    } else {
        None
    }
}

pub fn none_found(whole: &Survey) -> &'static str {
    obstacle(whole).unwrap_or("No problem was found in this trace.")
}

pub fn findings(whole: &Survey, serial_fills: &[SerialFill], labels: Labels) -> Vec<Finding> {
    let clues = Clues { whole, moments: whole.timeline.moments(&whole.index), labels };
    if obstacle(whole).is_some() {
        return Vec::from_iter(clues.full_node());
    }
    // The cause comes before its effects.
    let causes = serial_fills.iter().map(|fill| clues.serial_first_touch(fill));
    // On another machine, first touches are all that is known of where pages lie.
    if whole.index.recording.trace.is_elsewhere && !whole.index.fidelity.first_touches_known {
        return causes.chain(clues.contended_lines()).collect();
    }
    let found = [
        clues.swamped_controller().or_else(|| clues.one_node_serves()),
        clues.swamped_link(),
        clues.full_node(),
        clues.one_first_toucher(),
        clues.threads_away(),
        clues.contended_lines(),
        clues.slow_period(),
    ];
    causes.chain(found.into_iter().flatten()).collect()
}

impl Clues<'_> {
    /// A sentence that names the mapping and the process behind a selection's traffic.
    fn culprits(&self, focus: Focus) -> String {
        let survey = Survey::rough(self.whole.index.clone(), focus);
        let sized =
            |own: ObjectRow| Row { detail: own.bytes.map_or("size unknown".into(), prose::bytes), ..own.row };
        let mappings = match self.labels.recording.trace.has_first_touches() {
            true => survey.objects(self.labels).map(sized),
            false => survey.mappings(self.labels),
        };
        let processes = survey.processes(self.labels);
        let (Some(mapping), Some(process)) = (mappings.rows.first(), processes.rows.first()) else {
            return String::new();
        };
        let users = match process.share_pct.unwrap_or(0.0) {
            pct if pct >= 90.0 => format!("The accesses come from {}.", process.name),
            pct => format!(
                "Of the {} processes, {} makes the most accesses ({pct:.0}%).",
                processes.count, process.name
            ),
        };
        format!(
            "{:.0}% of that traffic goes to “{}” ({}). {users}",
            mapping.share_pct.unwrap_or(0.0),
            mapping.name,
            mapping.detail
        )
    }

    fn id(&self, node: usize) -> u32 {
        self.whole.index.machine.nodes[node].id
    }
}
