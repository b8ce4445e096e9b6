//! Judges a log of commands against the standard's rules. It uses nothing of the lab, and has its own tables.
//!
//! The controller keeps, for each command, the first clock at which it is allowed. This instead sets every command
//! against each earlier one.

use std::collections::BTreeMap;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Act,
    Pre,
    Rd,
    Wr,
    Ref,
}

#[derive(Debug, Clone, Copy)]
pub struct Entry {
    pub at: i64,
    pub kind: Kind,
    pub rank: usize,
    pub group: usize,
    pub bank: usize,
    pub row: u64,
}

const COLUMNS: &str =
    "B CL CWL RCD RP RAS RC RTP WR CCD_S CCD_L CCD_LW RRD_S RRD_L WTR_S WTR_L FAW RFC REFI RTRS REST PPD CMD";

pub struct Rules(BTreeMap<&'static str, i64>);

impl Rules {
    pub fn of(standard: &str) -> Self {
        let values = match standard {
            "ddr4-2400" => "4 17 12 17 17 39 56 9 18 4 6 6 4 6 3 9 26 420 9360 2 2 1 1",
            "ddr4-3200" => "4 22 16 22 22 52 74 12 24 4 8 8 4 8 4 12 34 560 12480 2 2 1 1",
            "ddr5-4800" => "8 34 32 34 34 77 111 18 72 8 12 48 8 12 6 24 48 708 9360 2 4 2 2",
            other => panic!("no table for {other}"),
        };
        Self(COLUMNS.split(' ').zip(values.split(' ').map(|value| value.parse().unwrap())).collect())
    }

    pub fn with(mut self, name: &'static str, clocks: i64) -> Self {
        self.0.insert(name, clocks);
        self
    }

    /// The first and the last clock of a command's data.
    fn burst(&self, entry: &Entry) -> Option<(i64, i64)> {
        let start = entry.at
            + self.0[[(Kind::Rd, "CL"), (Kind::Wr, "CWL")].iter().find(|(kind, _)| *kind == entry.kind)?.1];
        Some((start, start + self.0["B"]))
    }

    /// The rule that two commands break, if any.
    fn between(&self, first: &Entry, then: &Entry) -> Option<&'static str> {
        use Kind::*;
        let in_rank = first.rank == then.rank;
        let in_group = in_rank && first.group == then.group;
        let in_bank = in_group && first.bank == then.bank;
        let rules: &[(bool, &'static str, &[&str])] = match (first.kind, then.kind) {
            (Act, Rd | Wr) => &[(in_bank, "tRCD", &["RCD"])],
            (Act, Pre) => &[(in_bank, "tRAS", &["RAS"])],
            (Act, Act) => &[
                (in_bank, "tRC", &["RC"]),
                (in_rank, "tRRD_S", &["RRD_S"]),
                (in_group, "tRRD_L", &["RRD_L"]),
            ],
            (Pre, Act) => &[(in_bank, "tRP", &["RP"])],
            (Pre, Ref) => &[(in_rank, "tRP", &["RP"])],
            (Pre, Pre) => &[(in_rank, "tPPD", &["PPD"])],
            (Rd, Pre) => &[(in_bank, "tRTP", &["RTP"])],
            (Wr, Pre) => &[(in_bank, "tWR", &["CWL", "B", "WR"])],
            (Rd, Rd) => &[(in_rank, "tCCD_S", &["CCD_S"]), (in_group, "tCCD_L", &["CCD_L"])],
            (Wr, Wr) => &[(in_rank, "tCCD_S", &["CCD_S"]), (in_group, "tCCD_L", &["CCD_LW"])],
            (Wr, Rd) => {
                &[(in_rank, "tWTR_S", &["CWL", "B", "WTR_S"]), (in_group, "tWTR_L", &["CWL", "B", "WTR_L"])]
            }
            (Ref, Act | Ref) => &[(in_rank, "tRFC", &["RFC"])],
            _ => &[],
        };
        let gap = then.at - first.at;
        let is_broken = |(applies, _, parts): &&(bool, _, &[&str])| {
            *applies && gap < parts.iter().map(|part| self.0[part]).sum()
        };
        if let Some((_, name, _)) = rules.iter().find(is_broken) {
            return Some(name);
        }
        if let Some(((_, end), (start, _))) = self.burst(first).zip(self.burst(then)) {
            if (first.kind, then.kind) == (Rd, Wr) && in_rank && start < end + self.0["REST"] {
                return Some("read to write");
            }
            if !in_rank && start < end + self.0["RTRS"] {
                return Some("tRTRS");
            }
            if start < end {
                return Some("bursts overlap");
            }
        }
        (gap < if matches!(first.kind, Pre | Ref) { 1 } else { self.0["CMD"] }).then_some("command bus")
    }

    /// Phase-change cells are sensed after an activate, and programmed after the precharge of a row that was written.
    pub fn cell_violation(log: &[Entry], sense: i64, program: i64) -> Option<&'static str> {
        let mut latest = BTreeMap::new();
        log.iter().find_map(|entry| {
            let (sensed, programmed, is_dirty) =
                latest.entry((entry.rank, entry.group, entry.bank)).or_insert((0, 0, false));
            match entry.kind {
                Kind::Act if entry.at < *programmed => return Some("programming"),
                Kind::Act => *sensed = entry.at + sense,
                Kind::Pre if std::mem::take(is_dirty) => *programmed = entry.at + program,
                Kind::Rd | Kind::Wr if entry.at < *sensed => return Some("sensing"),
                kind => *is_dirty |= kind == Kind::Wr,
            }
            None
        })
    }

    /// Each broken rule, with the clock at which it was first broken.
    pub fn violations(&self, log: &[Entry], ranks: usize) -> BTreeMap<&'static str, i64> {
        let (mut found, mut open, mut refreshes) = (BTreeMap::new(), BTreeMap::new(), vec![0; ranks]);
        for (index, entry) in log.iter().enumerate() {
            let within = |clocks: i64| {
                log[..index].iter().rev().take_while(move |earlier| entry.at - earlier.at < clocks)
            };
            // Only a refresh holds anything back for longer than a row's whole cycle and a write.
            let reach =
                if matches!(entry.kind, Kind::Act | Kind::Ref) { self.0["RFC"] } else { 2 * self.0["RC"] };
            let near = within(reach)
                .filter(|earlier| earlier.kind == Kind::Ref || entry.at - earlier.at < 2 * self.0["RC"]);
            let mut broken = Vec::from_iter(near.filter_map(|earlier| self.between(earlier, entry)));
            let activates = within(self.0["FAW"])
                .filter(|earlier| earlier.kind == Kind::Act && earlier.rank == entry.rank);
            broken.extend((entry.kind == Kind::Act && activates.count() >= 4).then_some("tFAW"));
            let bank = (entry.rank, entry.group, entry.bank);
            let is_in_order = match entry.kind {
                Kind::Act => open.insert(bank, entry.row).is_none(),
                Kind::Pre => open.remove(&bank).is_some(),
                Kind::Rd | Kind::Wr => open.get(&bank) == Some(&entry.row),
                Kind::Ref => open.keys().all(|(rank, ..)| *rank != entry.rank),
            };
            broken.extend((!is_in_order).then_some("state of the bank"));
            refreshes[entry.rank] += i64::from(entry.kind == Kind::Ref);
            broken.extend(
                refreshes.iter().any(|done| (entry.at / self.0["REFI"] - done).abs() > 1).then_some("tREFI"),
            );
            for rule in broken {
                found.entry(rule).or_insert(entry.at);
            }
        }
        found
    }
}
