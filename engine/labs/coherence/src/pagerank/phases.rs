//! What one socket does in each phase. No phase reads what another socket writes in the same phase.

use super::Pagerank;
use super::cut::{Part, sockets_in};
use super::mail::Mail;
use crate::memory::LINE_WORDS;
use crate::rack::Rack;
use crate::schemes::{Quiescing, Sharing};
use std::ops::Range;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// Each replica sums the shares that its edges bring.
    Gather,
    /// Each master totals its replicas' sums.
    Combine,
    /// Each master works out its new rank.
    Apply,
    /// Each master puts out the share that its edges will carry.
    Scatter,
}

/// How far a socket has got in a phase.
#[derive(Clone)]
pub struct Cursor {
    /// The sums or masters that are left.
    pub items: Range<u32>,
    /// The copies that are yet to take their new shares.
    pub outdated: Range<u32>,
    pub edge: u32,
    /// The sums of the line under way. They are stored together, so that none waits long for its write-back.
    pub line: [f64; LINE_WORDS as usize],
    pub finished_ns: Option<f64>,
    pub edges_gathered: u32,
    /// What the barrier adds up: the totals when combining, and the changes when applying.
    pub subtotal: f64,
    /// The monitor's, when applying.
    pub error: f64,
}

impl Cursor {
    pub fn new(part: &Part, phase: Phase, shares_arrive: bool) -> Self {
        Self {
            items: if phase == Phase::Gather { part.sums.clone() } else { part.masters.clone() },
            outdated: if shares_arrive { part.sources.clone() } else { 0..0 },
            edge: part.edges.start,
            line: Default::default(),
            finished_ns: None,
            edges_gathered: 0,
            subtotal: 0.0,
            error: 0.0,
        }
    }
}

pub struct Worker<'a> {
    pub job: &'a Pagerank,
    pub rack: &'a mut Rack,
    pub mail: Option<&'a mut Mail>,
    pub cursor: &'a mut Cursor,
    pub socket: usize,
    /// What every vertex gets of the rank that no edge delivered.
    pub even_rank: f64,
}

impl Worker<'_> {
    pub fn work(&mut self, phase: Phase, until_ns: f64) {
        while self.now_ns() < until_ns && !self.cursor.items.is_empty() {
            match phase {
                Phase::Gather if !self.cursor.outdated.is_empty() => self.update_copy(),
                Phase::Gather => self.gather(until_ns),
                Phase::Combine => self.combine(),
                Phase::Apply => self.apply(),
                Phase::Scatter => self.scatter(),
            }
        }
        if self.cursor.items.is_empty() {
            let writes_back = self.rack.setting().scheme.sharing == Sharing::Cached;
            match &mut self.mail {
                Some(mail) => mail.send_rest(&mut self.rack.memory, self.socket),
                None if writes_back && matches!(phase, Phase::Gather | Phase::Scatter) => {
                    self.rack.memory.fence(self.socket);
                }
                None => {}
            }
            self.cursor.finished_ns = Some(self.now_ns());
        }
    }

    #[inline]
    pub fn now_ns(&self) -> f64 {
        self.rack.memory.sockets[self.socket].now_ns
    }

    #[inline(always)]
    pub fn read(&mut self, address: u32) -> f64 {
        f64::from_bits(self.rack.read(self.socket, address))
    }

    pub fn write(&mut self, address: u32, value: f64) {
        self.rack.write(self.socket, address, value.to_bits());
    }

    fn take_item(&mut self) -> u32 {
        self.cursor.items.start += 1;
        self.cursor.items.start - 1
    }

    /// On demand the program knows what it has changed, and keeps no queue.
    pub fn publish(&mut self, address: u32) {
        self.rack.write_back(self.socket, address / LINE_WORDS);
        if self.rack.setting().scheme.quiescing == Quiescing::Periodic {
            self.rack.record(self.socket, address / LINE_WORDS);
        }
    }

    fn combine(&mut self) {
        let (cut, master, mut total) = (&self.job.cut, self.take_item(), 0.0);
        let record = &cut.masters[master as usize];
        for (replica, &sum) in sockets_in(record.sums).zip(&cut.sums_by_master[record.first_sum as usize..]) {
            total += match &self.mail {
                Some(mail) if replica != self.socket => {
                    Mail::unpack(&mut self.rack.memory, self.socket, mail.sums[sum as usize])
                }
                _ => self.read(cut.sum_address(sum)),
            };
        }
        self.write(cut.total_address(master), total);
        self.cursor.subtotal += total;
    }

    fn apply(&mut self) {
        let (Pagerank { cut, spec, exact, .. }, master) = (self.job, self.take_item());
        let rank = self.even_rank + spec.damping * self.read(cut.total_address(master));
        self.cursor.subtotal += (rank - self.read(cut.rank_address(master))).abs();
        self.write(cut.rank_address(master), rank);
        self.cursor.error += (rank - exact[cut.masters[master as usize].vertex as usize]).abs();
    }

    /// One line of shares.
    fn scatter(&mut self) {
        let (cut, first) = (&self.job.cut, self.cursor.items.start);
        self.cursor.items.start = self.cursor.items.end.min(first + LINE_WORDS);
        let (masters, mut shares) = (first..self.cursor.items.start, [0; LINE_WORDS as usize]);
        for (master, word) in masters.clone().zip(&mut shares) {
            let record = &cut.masters[master as usize];
            let share = self.read(cut.rank_address(master)) / f64::from(record.out_degree.max(1));
            *word = share.to_bits();
            if let Some(mail) = &mut self.mail {
                mail.shares[master as usize] = share;
                for replica in sockets_in(record.sources & !(1 << self.socket)) {
                    mail.pack(&mut self.rack.memory, self.socket, replica);
                }
            }
        }
        self.rack.write_words(self.socket, cut.share_address(first), &shares[..masters.len()]);
        self.publish(cut.share_address(first));
    }
}
