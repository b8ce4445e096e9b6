//! The tables of code and of objects, and the source beside its shares.

use super::Survey;
use crate::code::Kind;
use crate::explore::views::{CodeRow, Listing, ObjectRow, SourceFile, SourceLine};
use crate::labels::Labels;
use itertools::Itertools;
use numalab_base::{Order, prose, ratio};
use numalab_model::trace::code::Frame;
use numalab_model::trace::part::Part;
use std::collections::{BTreeMap, BTreeSet};

const FILES: usize = 4;
/// Of one file: the lines with a share or a first touch that are shown, and the lines around each.
const MARKED_LINES: usize = 24;
const CONTEXT_LINES: u32 = 3;
const LEAST_SHOWN_PCT: f64 = 0.5;
const LINE_CHARS: usize = 200;

impl Survey {
    pub fn code(&self, labels: Labels) -> Listing<CodeRow> {
        let listing = self.ranked((0..).zip(&self.sites));
        listing.map(|(site, tally)| {
            let frame = labels.frame(site);
            let detail = frame.function.clone().filter(|_| frame.line.is_some()).unwrap_or_default();
            CodeRow {
                row: tally.row([labels.site(site), detail], Part::default(), &self.total, &self.index),
                site,
                frame,
            }
        })
    }

    pub fn objects(&self, labels: Labels) -> Listing<ObjectRow> {
        self.ranked((0..).zip(&self.objects)).map(|(number, tally)| {
            let object = &labels.code.objects[number as usize];
            let (usage, bytes) = (&object.usage, labels.code.bytes(object));
            let (filled_at, used_at) = (usage.filling_site(), usage.main_site());
            let clause = |verb: &str, threads: usize, site: Option<u32>| {
                let counted = prose::counted(threads as f64, "thread");
                (threads > 0).then(|| format!("{verb} by {counted}{}", labels.at_site(site)))
            };
            // The name of heap memory says where it was filled.
            let filling = filled_at.filter(|_| !matches!(object.kind, Kind::Filled { .. }));
            let users = if labels.recording.is_faults() { 0 } else { usage.by_user.len() };
            let touchers =
                usage.main_toucher().filter(|(_, share)| *share >= 0.99).map_or(usage.touchers(), |_| 1);
            let clauses = [clause("filled", touchers, filling), clause("used", users, used_at)];
            let detail = bytes.map(prose::bytes).into_iter().chain(clauses.into_iter().flatten()).join(", ");
            ObjectRow {
                row: tally.row([labels.object(number), detail], Part::default(), &self.total, &self.index),
                object: number,
                bytes,
                first_touch: filled_at.map(|site| labels.frame(site)),
                first_touch_threads: (touchers > 0).then_some(touchers as u32),
                used_at: used_at.map(|site| labels.frame(site)),
                threads: (users > 0).then_some(users as u32),
            }
        })
    }

    /// The busiest files first. One that is not at hand has only its marked lines, without text.
    pub fn source(&self, labels: Labels) -> Vec<SourceFile> {
        let mut files = BTreeMap::new();
        let share = |traffic: f64| ratio(100.0 * traffic, self.total.traffic).unwrap_or(0.0);
        for (site, tally) in self.ranked((0..).zip(&self.sites)).rows {
            let Some(line) = line_of(&mut files, labels.frame(site)) else { continue };
            *line.share_pct.get_or_insert(0.0) += share(tally.traffic);
            line.site.get_or_insert(site);
        }
        for (object, tally) in self.ranked(labels.code.objects.iter().zip(&self.objects)).rows {
            let site = object.usage.filling_site().filter(|_| share(tally.traffic) >= LEAST_SHOWN_PCT);
            let Some(line) = site.and_then(|site| line_of(&mut files, labels.frame(site))) else { continue };
            *line.fills_pct.get_or_insert(0.0) += share(tally.traffic);
        }
        let mut files = Vec::from_iter(
            files.into_iter().map(|(path, lines)| (lines.values().map(weight).sum::<f64>(), path, lines)),
        );
        files.order_by(|a, b| b.0.total_cmp(&a.0));
        let shown = files.into_iter().map(|(_, path, marked)| excerpt(labels, path, marked));
        shown.filter(|file| !file.lines.is_empty()).take(FILES).collect()
    }
}

/// By their numbers.
type MarkedLines = BTreeMap<u32, SourceLine>;

fn line_of(files: &mut BTreeMap<String, MarkedLines>, frame: Frame) -> Option<&mut SourceLine> {
    let (file, number) = frame.file.zip(frame.line)?;
    Some(
        files
            .entry(file)
            .or_default()
            .entry(number)
            .or_insert(SourceLine { number, ..SourceLine::default() }),
    )
}

fn weight(line: &SourceLine) -> f64 {
    line.share_pct.unwrap_or(0.0).max(line.fills_pct.unwrap_or(0.0))
}

/// The busiest of a file's marked lines, with the lines around them.
fn excerpt(labels: Labels, path: String, mut marked: MarkedLines) -> SourceFile {
    let whole = labels.recording.trace.code.texts.get(&path);
    let text = Vec::from_iter(whole.into_iter().flat_map(|text| text.lines()));
    let mut busy = Vec::from_iter(marked.values().filter(|line| weight(line) >= LEAST_SHOWN_PCT));
    busy.order_by(|a, b| weight(b).total_cmp(&weight(a)));
    let context = if text.is_empty() { 0 } else { CONTEXT_LINES };
    let around =
        |line: &&SourceLine| line.number.saturating_sub(context).max(1)..=line.number.saturating_add(context);
    let numbers = BTreeSet::from_iter(busy.iter().take(MARKED_LINES).flat_map(around));
    let line = |number: u32| {
        let text = text.get(number as usize - 1).map(|text| text.chars().take(LINE_CHARS).collect());
        let unmarked = text.is_some().then(|| SourceLine { number, ..SourceLine::default() });
        Some(SourceLine { text, ..marked.remove(&number).or(unmarked)? })
    };
    SourceFile { lines: numbers.into_iter().filter_map(line).collect(), is_at_hand: !text.is_empty(), path }
}
