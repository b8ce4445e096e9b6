//! The screen of Intel's `pcm-memory`: a column for each socket, with its channels and their sum, in MB a second.

use super::{Lines, id_after, number, read};
use crate::counter_log::{Counters, Meaning};
use crate::registry::{Format, Open};
use itertools::Itertools;
use numalab_base::Result;
use numalab_base::warning::Warning;
use std::collections::BTreeSet;

pub const FORMAT: Format = Format {
    id: "pcm-memory",
    summary: "",
    sniff: |head| head.mentions(&["mem ch ", "reads (mb/s)"]) || head.mentions(&["mem read (mb/s) :"]),
    open: Open::AtOnce(|file, _| {
        read(file, "the screen of Intel's `pcm-memory`, which counts traffic", parse)
    }),
};

/// The screen shows rates and no times, so each counts as a second.
fn parse(lines: Lines, counters: &mut Counters, warnings: &mut Vec<Warning>) -> Result<()> {
    let (mut sockets, mut channels, mut seen) = (Vec::new(), Vec::new(), BTreeSet::new());
    let mut is_open = false;
    for (_, line) in lines {
        let line = line.split_whitespace().join(" ").to_lowercase();
        let cells = Vec::from_iter(
            line.split('|').map(|cell| cell.trim_matches(['-', ' '])).filter(|cell| !cell.is_empty()),
        );
        let named = Vec::from_iter(
            cells.iter().filter_map(|cell| id_after(cell, &["socket"]).filter(|(_, rest)| rest.is_empty())),
        );
        if !named.is_empty() {
            sockets = named.into_iter().map(|(id, _)| id).collect();
            channels = vec![None; sockets.len()];
        }
        // A line without its closing bar may end in a part of a number.
        let whole =
            cells.len() - usize::from(line.starts_with('|') && !line.ends_with('|') && !cells.is_empty());
        for (column, cell) in cells[..whole].iter().enumerate() {
            let Some((label, value)) = cell.rsplit_once(':') else { continue };
            if let Some((channel, (id, _))) = channels.get_mut(column).zip(id_after(label, &["mem ch"])) {
                *channel = Some(id);
            }
            let in_channel = sockets.get(column).copied().zip(channels.get(column).copied().flatten());
            let (socket, name, meaning) = match (id_after(label, &["node", "skt"]), in_channel) {
                (Some((id, rest)), _) if rest.contains("mem read") => {
                    (id, "Memory read".into(), Meaning::MemoryRead)
                }
                (Some((id, rest)), _) if rest.contains("mem write") => {
                    (id, "Memory written".into(), Meaning::MemoryWrite)
                }
                (None, Some((id, channel))) if label.starts_with("mem ch") => {
                    (id, format!("Per channel: Ch{channel}Read"), Meaning::ChannelRead)
                }
                (None, Some((id, channel))) if label.starts_with("writes") => {
                    (id, format!("Per channel: Ch{channel}Write"), Meaning::OtherBytes)
                }
                _ => continue,
            };
            is_open = meaning != Meaning::MemoryWrite;
            if counters.spans_s.is_empty() || seen.contains(&(socket, name.clone())) {
                counters.spans_s.push(Some(1.0));
                seen.clear();
            }
            seen.insert((socket, name.clone()));
            // An empty channel reads -1.
            if let Some(mbps) = number(value.trim(), false) {
                counters.add((name, Some(socket)), (meaning, ""), Some(1e6 * mbps))?;
            }
        }
    }
    warnings.extend(is_open.then(|| Warning::damage("The last screen is cut off before its totals.")));
    Ok(())
}
