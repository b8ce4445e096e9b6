//! Findings about where pages lie: on one node, on a full one, or away from their threads.

use super::Clues;
use crate::advice::{FULL_FREE_SHARE, ROOMY_FREE_SHARE};
use crate::code::SerialFill;
use crate::explore::survey::tally::{Tally, largest};
use crate::explore::views::{Finding, FindingKind, Focus, Sharing, Table};
use itertools::Itertools;
use numalab_base::{Basis, prose, ratio};
use numalab_model::trace::code::Frame;

const NEARLY_ALL_PCT: f64 = 80.0;
/// Pages spread evenly over many nodes are remote too, so a thread is away only if one other node serves this much.
const AWAY_PCT: f64 = 70.0;
const SAMPLES_PER_THREAD: u32 = 20;

impl Clues<'_> {
    pub(super) fn one_node_serves(&self) -> Option<Finding> {
        let (whole, index) = (self.whole, &self.whole.index);
        let ((node, served), asked) = (largest(&whole.total.by_home)?, whole.asked());
        let own = ratio(100.0 * asked[node], asked.iter().sum())?;
        if served < NEARLY_ALL_PCT || own > served - 25.0 || index.recording.is_faults() {
            return None;
        }
        let evidence = Focus::between(None, Some(node));
        Some(Finding {
            kind: FindingKind::OneNodeServes,
            title: format!("Node {} serves nearly all the traffic", self.id(node)),
            text: format!(
                "Its memory serves {served:.0}% of the traffic, but its own CPUs make only {own:.0}%. {}",
                self.culprits(evidence)
            ),
            basis: index.basis,
            evidence,
            table: Table::Mappings,
            place: Frame::default(),
        })
    }

    pub(super) fn full_node(&self) -> Option<Finding> {
        let index = &self.whole.index;
        let nodes = index.recording.trace.topology.iter().flat_map(|topology| &topology.nodes);
        let free = nodes.filter_map(|node| {
            let bytes = node.free_bytes? as f64;
            Some((node.id, bytes, ratio(bytes, node.memory_bytes? as f64)?))
        });
        let (id, bytes, share) = free.clone().min_by(|a, b| a.2.total_cmp(&b.2))?;
        let (other, room, room_share) = free.max_by(|a, b| a.2.total_cmp(&b.2))?;
        (share < FULL_FREE_SHARE && room_share > ROOMY_FREE_SHARE).then(|| Finding {
            kind: FindingKind::FullNode,
            title: format!("Node {id} is full"),
            text: format!(
                "At the end of the trace it had {} free, and node {other} had {}. The page cache counts as used here. New pages go to another node, or the kernel reclaims memory and swaps.",
                prose::bytes(bytes),
                prose::bytes(room)
            ),
            basis: Basis::Measured,
            evidence: Focus::between(None, index.machine.index_of(id).ok()),
            table: Table::Mappings, place: Frame::default(),
        })
    }

    pub(super) fn one_first_toucher(&self) -> Option<Finding> {
        let (index, threads) = (&self.whole.index, &self.labels.recording.trace.threads);
        let (at, bytes, pct) =
            index.recording.serial_first_toucher().filter(|_| index.fidelity.first_touches_known)?;
        let (thread, bytes) = (&threads[at], prose::bytes(bytes));
        let others = threads.iter().filter(|other| other.pid == thread.pid).count() - 1;
        let site = self.labels.code.usage().filling_site();
        let place = site.map_or(String::new(), |site| format!(", most of it at {}", self.labels.site(site)));
        Some(Finding {
            kind: FindingKind::OneFirstToucher,
            title: "One thread first touched nearly all the memory".into(),
            text: format!(
                "{pct:.0}% of the memory ({bytes}) was first touched by {}{place}. By default, Linux puts a page on the node of the thread that first touches it, wherever the {} run.",
                self.labels.thread(at),
                prose::counted(others as f64, "other thread")
            ),
            basis: Basis::Measured,
            evidence: Focus::on_thread(thread),
            table: if site.is_some() { Table::Objects } else { Table::Mappings },
            place: site.map(|site| self.labels.frame(site)).unwrap_or_default(),
        })
    }

    pub(super) fn serial_first_touch(&self, fill: &SerialFill) -> Finding {
        Finding {
            kind: FindingKind::SerialFirstTouch,
            title: fill.title(self.labels),
            text: fill.text(self.labels),
            basis: if self.labels.recording.trace.is_elsewhere { Basis::Modelled } else { Basis::Measured },
            evidence: Focus { object: fill.objects.iter().copied().exactly_one().ok(), ..Focus::default() },
            table: Table::Objects,
            place: fill.site.map(|site| self.labels.frame(site)).unwrap_or_default(),
        }
    }

    pub(super) fn threads_away(&self) -> Option<Finding> {
        let (whole, index) = (self.whole, &self.whole.index);
        let is_away = |tally: &Tally| {
            let from_one = largest(&tally.by_home).is_none_or(|(_, pct)| pct >= AWAY_PCT);
            tally.samples >= SAMPLES_PER_THREAD
                && from_one
                && tally.remote_pct().is_some_and(|pct| pct >= AWAY_PCT)
        };
        let away: Vec<usize> = (0..whole.threads.len()).filter(|&at| is_away(&whole.threads[at])).collect();
        let &worst =
            away.iter().max_by(|&&a, &&b| whole.threads[a].traffic.total_cmp(&whole.threads[b].traffic))?;
        let mut sum = Tally::default();
        away.iter().for_each(|&at| sum.merge(&whole.threads[at]));
        let share = ratio(100.0 * sum.traffic, whole.total.traffic).filter(|&pct| pct >= 10.0)?;
        let on_one_node = largest(&whole.asked()).is_some_and(|(_, pct)| pct >= NEARLY_ALL_PCT);
        let remedy = if on_one_node {
            " Nearly all accesses come from one node."
        } else if sum.sharing_pct(Sharing::Private) >= 50.0 {
            " Most of their pages are used by one thread only."
        } else {
            ""
        };
        let (thread, home) = (
            &index.recording.trace.threads[worst],
            largest(&sum.by_home).filter(|(_, pct)| *pct >= AWAY_PCT),
        );
        let asker = |home: usize| {
            let column = whole.matrix.iter().skip(home).step_by(index.machine.nodes.len()).enumerate();
            largest(&Vec::from_iter(column.map(|(node, &traffic)| if node == home { 0.0 } else { traffic })))
        };
        let evidence = match home.and_then(|(home, _)| Some((asker(home)?.0, home))) {
            Some((node, home)) => Focus::between(Some(node), Some(home)),
            None => Focus::on_thread(thread),
        };
        Some(Finding {
            kind: FindingKind::ThreadsAway,
            title: match away.len() {
                1 => "A thread runs on a different node from its memory".into(),
                count => format!("{count} threads run on a different node from their memory"),
            },
            text: format!(
                "{:.0}% of their {} are remote. Those are {share:.0}% of the whole trace. The busiest of these threads is {}.{remedy}",
                sum.remote_pct()?,
                if index.recording.is_faults() { "faults" } else { "accesses" },
                self.labels.thread(worst)
            ),
            basis: if index.basis == Basis::Unknown { Basis::Measured } else { index.basis },
            evidence,
            table: Table::Threads,
            place: Frame::default(),
        })
    }
}
