//! The action that changes the program: filling its data in parallel.

use crate::advice::action::ActionKind;
use crate::advice::search::WORTHWHILE_GAIN_PCT;
use crate::advice::{Action, Gain, Outcome, Target, Verdict};
use crate::code::SerialFill;
use crate::labels::Labels;
use itertools::Itertools;
use numalab_base::prose;

/// The verdict spells out so many places, and counts the rest.
const PLACES_IN_TEXT: usize = 3;
const PIN_OPENMP: &str = "OMP_PROC_BIND=spread OMP_PLACES=cores";

pub struct CodeFix<'a> {
    pub fills: &'a [SerialFill],
    pub labels: Labels<'a>,
    pub target: &'a Target,
    pub gain: Gain,
    /// What the gain is of.
    pub cost: &'static str,
}

impl CodeFix<'_> {
    /// Among several processes, it is not known which one has loaded the library.
    fn is_openmp(&self) -> bool {
        let trace = &self.labels.recording.trace;
        let is_runtime =
            |name: &str| ["libgomp", "libomp", "libiomp"].iter().any(|own| name.starts_with(own));
        trace.code.binaries.iter().any(|own| is_runtime(own.name()))
            && trace.threads.iter().all(|own| own.pid == trace.threads[0].pid)
    }

    /// ` at solver.c:16`, or nothing. An offset in a binary is no place that anyone could edit.
    fn places(&self) -> String {
        let sites = self.fills.iter().filter_map(|fill| fill.site);
        let named = sites.filter(|&site| self.labels.code.sites[site as usize].place.is_none());
        let places = Vec::from_iter(named.map(|site| self.labels.site(site)).dedup().take(PLACES_IN_TEXT));
        if places.is_empty() { String::new() } else { format!(" at {}", prose::and(&places)) }
    }

    fn action(&self) -> Action {
        let (labels, is_openmp, places) = (self.labels, self.is_openmp(), self.places());
        let is_one = self.fills.len() == 1 && self.fills[0].subject(labels).1;
        let is_sliced = self.fills.iter().any(|fill| fill.is_sliced);
        let is_cpp = |file: &String| [".cpp", ".cc", ".cxx", ".hpp"].iter().any(|end| file.ends_with(end));
        let in_cpp = self.fills[0].site.and_then(|site| labels.frame(site).file).as_ref().is_some_and(is_cpp);
        let is_by_one = self.fills.iter().any(|fill| fill.is_by_one);
        let how = if is_by_one { "in parallel" } else { "in the same slices as they are used" };
        let remedy = match (is_sliced, is_openmp) {
            _ if self.fills[0].has_fleeting_users(labels) => {
                "Keep the threads in a pool, pin them, and let each thread fill the data that it will use."
            }
            (true, true) => "Let each thread fill the slice that it will use, and set `OMP_PROC_BIND`.",
            (true, false) => "Let each thread fill the slice that it will use, and pin the threads.",
            (false, _) => "That spreads the pages over the nodes.",
        };
        let policy = if self.target.has_policy { " Then start it without its memory policy." } else { "" };
        let mut text = format!("{remedy}{policy} That should cut its {} by {}.", self.cost, self.gain.text());
        if in_cpp && self.fills[0].is_by_one {
            text += " A `std::vector` is filled by the thread that creates it. `new T[n]` leaves the memory untouched.";
        }
        let program = &self.target.subject.invocation;
        let commands =
            Vec::from_iter((is_openmp && is_sliced).then(|| format!("{PIN_OPENMP} {}", program.line)));
        Action {
            kind: ActionKind::FixCode,
            target: self.target.name.clone(),
            pids: self.target.subject.pids.clone(),
            // Linux's default then does the rest.
            policy: "first-touch".into(),
            title: format!("Fill {} {how}{places}.", if is_one { "it" } else { "them" }),
            text,
            gain: Some(self.gain),
            worse_off: Vec::new(),
            recipes: Vec::new(),
            start_commands: commands.clone(),
            confirm: Some(numalab_tuning::try_line(&[], program)),
            commands,
        }
    }

    /// Whether a setting for the unchanged program does as well as the fix.
    ///
    /// Data that all threads use can only be spread, which interleaving does too. The two gains then differ by chance.
    fn is_matched_by(&self, meanwhile: &Verdict) -> bool {
        let is_shared =
            self.fills.iter().all(|fill| !fill.is_sliced && !fill.has_fleeting_users(self.labels));
        let least_pct = self.gain.pct - if is_shared { WORTHWHILE_GAIN_PCT } else { 0.0 };
        let own = meanwhile.actions.iter().filter(|action| action.pids == self.target.subject.pids);
        own.filter_map(|action| action.gain).any(|gain| gain.pct > least_pct)
    }

    /// Puts the fix before whatever `meanwhile` advises for the program as it is, unless that does as well.
    pub fn before(&self, meanwhile: Verdict) -> Verdict {
        let mut story =
            Vec::from_iter(self.fills.iter().take(PLACES_IN_TEXT).map(|fill| fill.text(self.labels)));
        if let more @ 1.. = self.fills.len().saturating_sub(PLACES_IN_TEXT) {
            story.push(format!(
                "The same holds in {} more, which the findings list.",
                prose::counted(more as f64, "place")
            ));
        }
        let cause = story.join(" ");
        if self.is_matched_by(&meanwhile) {
            let mut verdict =
                Verdict { text: format!("{cause} {}", meanwhile.text), cause: Some(cause), ..meanwhile };
            verdict.add(
                "Filling the data in parallel would gain no more than that, so the code can stay as it is.",
            );
            return verdict;
        }
        let action = self.action();
        let mut verdict = Verdict::with_actions(vec![action.clone()]);
        (verdict.text, verdict.cause) = (format!("{cause} {}", verdict.text), Some(cause));
        if meanwhile.outcome != Outcome::Change {
            verdict.add("Without that change to the code, no setting is sure to help.");
            return verdict;
        }
        let (first, rest) = meanwhile.text.split_at(1);
        Verdict {
            text: format!("{} Until then, {}{rest}", verdict.text, first.to_lowercase()),
            cause: verdict.cause,
            actions: [vec![action], meanwhile.actions].concat(),
            ..meanwhile
        }
    }
}
