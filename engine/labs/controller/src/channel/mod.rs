//! One channel's ranks and banks: which rows are open, and when each command is next allowed.

pub(crate) mod buffer;
pub(crate) mod geometry;
pub mod timing;

use crate::request::Clock;
use crate::spec::Keys;
use buffer::{Cells, Part, RowBuffer};
use geometry::Geometry;
use numalab_base::Result;
use serde::Serialize;
use timing::{Constraint, Timing};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ts_rs::TS)]
#[ts(rename = "DramCommand")]
#[serde(rename_all = "snake_case")]
pub enum Command {
    Activate,
    Precharge,
    Read,
    Write,
    Refresh,
}

impl Command {
    pub fn moves_data(self) -> bool {
        matches!(self, Self::Read | Self::Write)
    }
}

/// The first clock at which a command is allowed, and the constraint that says so. Both share one word, so
/// that the later of two gates is their maximum.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gate(u64);

impl Gate {
    pub fn opens(self) -> Clock {
        self.0 >> 8
    }

    pub fn constraint(self) -> Constraint {
        Constraint::ALL[(self.0 & 0xff) as usize]
    }
}

/// By [`Command`].
type Gates = [Gate; 5];

#[derive(Debug, Clone)]
pub struct Channel {
    pub geometry: Geometry,
    pub timing: Timing,
    pub cells: Cells,
    pub buffers: Vec<RowBuffer>,
    banks: Vec<Gates>,
    /// They hold the constraints of their rank and of the data bus too.
    groups: Vec<Gates>,
    /// By rank, the gates that its last four activates set for the fourth activate after each. The oldest is first.
    windows: Vec<[Gate; 4]>,
    command_bus: Gate,
}

impl Channel {
    pub fn new(keys: &Keys) -> Result<Self> {
        let geometry = Geometry::new(&keys.channel)?;
        Ok(Self {
            geometry,
            timing: Timing::new(keys)?,
            cells: Cells::new(keys)?,
            buffers: vec![RowBuffer::default(); geometry.banks()],
            banks: vec![Gates::default(); geometry.banks()],
            groups: vec![Gates::default(); geometry.ranks * geometry.groups],
            windows: vec![Default::default(); geometry.ranks],
            command_bus: Gate::default(),
        })
    }

    /// A line's bank, and what that bank's buffer must hold.
    pub fn locate(&self, line: u64) -> (usize, Part) {
        let (bank, row) = self.geometry.locate(line);
        let is_low = self.cells.has_halves() && line & (self.geometry.row_lines() / 2) != 0;
        (bank, row << 1 | u64::from(is_low))
    }

    pub(crate) fn next_command(&self, bank: usize, part: Part, is_write: bool) -> Command {
        match &self.buffers[bank] {
            buffer if buffer.holds(part) && is_write => Command::Write,
            buffer if buffer.holds(part) => Command::Read,
            buffer if buffer.has_room(self.cells) => Command::Activate,
            _ => Command::Precharge,
        }
    }

    pub fn banks_of(&self, rank: usize) -> std::ops::Range<usize> {
        rank * self.geometry.banks_per_rank..(rank + 1) * self.geometry.banks_per_rank
    }

    #[inline]
    pub fn gate(&self, command: Command, bank: usize) -> Gate {
        let of_group = self.groups[self.geometry.group_of(bank)][command as usize];
        self.banks[bank][command as usize].max(of_group).max(self.command_bus)
    }

    /// A refresh is for the rank of `bank`. The caller has waited for the command's gate. Returns the clock
    /// at which the command is done: its row is open or closed, or its data has passed.
    pub fn issue(&mut self, command: Command, bank: usize, part: Part, now: Clock) -> Clock {
        use Command::{Activate, Precharge, Read, Refresh, Write};
        use Constraint as C;
        let after = |constraint: C| Gate((now + self.timing.gap(constraint)) << 8 | constraint as u64);
        let hold = |gates: &mut Gates, command: Command, constraint: C| {
            gates[command as usize] = gates[command as usize].max(after(constraint));
        };
        let (rank, group, per_rank) =
            (self.geometry.rank_of(bank), self.geometry.group_of(bank), self.geometry.groups);
        let (own, buffer) = (&mut self.banks[bank], &mut self.buffers[bank]);
        let (before, rest) = self.groups.split_at_mut(rank * per_rank);
        let (in_rank, behind) = rest.split_at_mut(per_rank);
        let (other_ranks, group) = (before.iter_mut().chain(behind), group - rank * per_rank);
        let takes = match command {
            Activate => {
                let sensing = buffer.fill(part, self.cells);
                for (next, constraint) in
                    [(Read, sensing), (Write, sensing), (Precharge, C::Ras), (Activate, C::Rc)]
                {
                    hold(own, next, constraint);
                }
                let [_, second, third, fourth] = self.windows[rank];
                self.windows[rank] = [second, third, fourth, after(C::Faw)];
                for gates in &mut *in_rank {
                    hold(gates, Activate, C::RrdS);
                    hold(gates, Refresh, C::Rc);
                    gates[Activate as usize] = gates[Activate as usize].max(second);
                }
                hold(&mut in_rank[group], Activate, C::RrdL);
                self.timing.gap(sensing)
            }
            Precharge => {
                let closing = buffer.make_room(self.cells);
                hold(own, Activate, closing);
                for gates in in_rank {
                    hold(gates, Precharge, C::Ppd);
                    hold(gates, Refresh, C::Rp);
                }
                self.timing.gap(closing)
            }
            Read | Write => {
                buffer.access(part, command == Write);
                // What holds back the next read and the next write: in this group, this rank and other ranks.
                let (closing, [in_group, near, far]) = match command {
                    Read => (
                        C::Rtp,
                        [
                            [C::CcdL, C::ReadToWrite],
                            [C::CcdS, C::ReadToWrite],
                            [C::OtherRank, C::OtherRankWrite],
                        ],
                    ),
                    _ => (
                        C::Wr,
                        [[C::WtrL, C::CcdLWrite], [C::WtrS, C::CcdS], [C::OtherRankRead, C::OtherRank]],
                    ),
                };
                let hold_both = |gates: &mut Gates, [read, write]: [C; 2]| {
                    hold(gates, Read, read);
                    hold(gates, Write, write);
                };
                hold(own, Precharge, closing);
                hold_both(&mut in_rank[group], in_group);
                in_rank.iter_mut().for_each(|gates| hold_both(gates, near));
                other_ranks.for_each(|gates| hold_both(gates, far));
                self.timing.data_delay[usize::from(command == Write)] + self.timing.burst
            }
            Refresh => {
                for gates in in_rank {
                    hold(gates, Activate, C::Rfc);
                    hold(gates, Refresh, C::Rfc);
                }
                self.timing.gap(C::Rfc)
            }
        };
        self.command_bus =
            after(if matches!(command, Precharge | Refresh) { C::CommandBus } else { C::LongCommand });
        now + takes
    }
}
