//! What a file about a host becomes: the scenario's machine, counters to play, or text to diagnose.

use crate::labs::{self, FirstLab};
use crate::protocol::{FileRole, OpenedFile};
use numalab_advisor::counters;
use numalab_advisor::diagnose::{Level, Notes, diagnose};
use numalab_base::{Problem, Result, limits};
use numalab_lab::scenario::own_machine;
use numalab_lab::{Document, InputStore, Lab as _};
use numalab_placement::{Placement, trace_scenario};
use numalab_readers::Content;
use numalab_readers::counter_log::Counters;
use numalab_readers::evidence::Evidence;

pub struct HostFile<'a> {
    pub name: &'a str,
    pub content: Content,
    pub pasted: Option<String>,
    pub warnings: Vec<String>,
}

impl HostFile<'_> {
    /// `awaiting` gives the scenario that a new machine would join.
    pub fn open(
        self,
        on_screen: Option<&Document>,
        awaiting: impl Fn() -> Result<Document>,
        inputs: &InputStore,
        floats: &mut Vec<f32>,
    ) -> Result<OpenedFile> {
        let Self { name, content, pasted, mut warnings } = self;
        let has_trace = on_screen.is_some_and(|own| own.to_json().get("trace").is_some());
        // One interval is a snapshot, and a question of its own. Several can be played.
        let is_played = |log: &Counters| {
            log.spans_s.len() > 1 || pasted.is_none() || has_trace && !log.holdings.is_empty()
        };
        let (log, is_machine) = match &content {
            Content::Counters(log) => (Some(&**log).filter(|log| is_played(log)), false),
            Content::Session(evidence) if has_trace && evidence.lists_every_node => (None, true),
            Content::Session(evidence) => (evidence.logs.iter().find(|log| is_played(log)), false),
            _ => (None, true),
        };
        let opened = match (log, content.topology().filter(|_| is_machine)) {
            (Some(log), _) => with_counters(log, on_screen, warnings, floats)?,
            (None, Some(topology)) => {
                let mut document = awaiting()?;
                inputs.check_listing(&document, topology)?;
                warnings.extend(own_machine::adopt_host(&mut document, name, topology, content.speeds())?);
                trace_scenario::adopt_snapshot(&mut document, &content.residents())?;
                warnings.extend(alarms(content));
                OpenedFile::new(FileRole::Machine, document.text(), warnings)
            }
            (None, None) if pasted.is_some() => OpenedFile::new(FileRole::Pasted, String::new(), warnings),
            (None, None) => {
                let message = format!("the app diagnoses at most {} MiB of output", limits::TEXT_BYTES >> 20);
                return Err(Problem::new(message).hint("Run `numalab diagnose FILE`."));
            }
        };
        Ok(OpenedFile { pasted, ..opened })
    }
}

/// Someone who brings a machine to a lab should still hear what is wrong with it.
fn alarms(content: Content) -> Vec<String> {
    let findings = diagnose(&Evidence::of(content), Vec::new(), Notes::default()).findings;
    let alarms = findings.iter().filter(|finding| finding.level > Level::Note);
    alarms.map(|finding| format!("{}. {}", finding.title, finding.text)).collect()
}

/// A snapshot of a process also tells the replay on screen how much memory must fit.
fn with_counters(
    counters: &Counters,
    on_screen: Option<&Document>,
    mut warnings: Vec<String>,
    floats: &mut Vec<f32>,
) -> Result<OpenedFile> {
    warnings.retain(|warning| *warning != counters.refusal().to_string());
    let mut document = on_screen.cloned().map_or_else(|| Document::parse(FirstLab::SCENARIOS[0].1), Ok)?;
    if labs::of(&document).is_ok_and(|lab| lab.id == Placement::ID)
        && trace_scenario::adopt_snapshot(&mut document, &counters.residents())?
    {
        warnings.push(
            "If this output is from the trace's processes, it now sets how much memory they use.".into(),
        );
    }
    let counters = Some(Box::new(counters::view(counters, floats)));
    Ok(OpenedFile { counters, ..OpenedFile::new(FileRole::Counters, document.text(), warnings) })
}
