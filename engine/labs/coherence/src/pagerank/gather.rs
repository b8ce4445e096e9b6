//! The gather phase, where nearly all the time goes.

use super::cut::Edge;
use super::mail::Mail;
use super::phases::Worker;
use crate::memory::LINE_WORDS;
use std::ops::Range;

impl Worker<'_> {
    pub(super) fn update_copy(&mut self) {
        let (cut, source) = (&self.job.cut, self.cursor.outdated.start);
        let master = cut.source_masters[source as usize];
        let share = match &self.mail {
            Some(mail) if !cut.parts[self.socket].masters.contains(&master) => {
                Mail::unpack(&mut self.rack.memory, self.socket, mail.shares[master as usize])
            }
            _ => self.read(cut.share_address(master)),
        };
        self.write(cut.source_address(source), share);
        self.cursor.outdated.start += 1;
    }

    /// One line of sums, or as much of it as there is time for.
    pub(super) fn gather(&mut self, until_ns: f64) {
        let (cut, holds_copies) = (&self.job.cut, self.mail.is_some());
        let sums = self.cursor.items.start..self.cursor.items.end.min(self.cursor.items.start + LINE_WORDS);
        let edges = &cut.edges[self.cursor.edge as usize..cut.edge_ends[sums.end as usize - 1] as usize];
        let mut taken = 0;
        while taken < edges.len() && self.now_ns() < until_ns {
            taken += match holds_copies {
                true => self.gather_hits::<1>(&edges[taken..], until_ns),
                false => self.gather_hits::<2>(&edges[taken..], until_ns),
            };
            if let Some(edge) = edges.get(taken).filter(|_| self.now_ns() < until_ns) {
                let held = self.rack.read(self.socket, edge.source_address());
                let share = if holds_copies { f64::from_bits(held) } else { self.read(held as u32) };
                self.cursor.line[edge.sum_word()] += share;
                taken += 1;
            }
        }
        self.cursor.edge += taken as u32;
        self.cursor.edges_gathered += taken as u32;
        if taken == edges.len() {
            self.cursor.items.start = sums.end;
            self.save_sums(sums);
        }
    }

    /// Takes edges for as long as their loads hit, and says how many. A second load follows a reference.
    #[inline(never)]
    fn gather_hits<const LOADS: u32>(&mut self, edges: &[Edge], until_ns: f64) -> usize {
        let (line, mut taken) = (&mut self.cursor.line, 0);
        self.rack.read_hits(self.socket, |hits| {
            let in_time = edges.len().min(hits.rounds_until(until_ns, LOADS));
            for edge in &edges[..in_time] {
                if LOADS == 2 && !hits.reaches(edge.source_address()) {
                    break;
                }
                let address = if LOADS == 2 { edge.share_address } else { edge.source_address() };
                let Some(share) = hits.find(address) else { break };
                line[edge.sum_word()] += f64::from_bits(share);
                taken += 1;
            }
            hits.count(LOADS * taken as u32);
        });
        taken
    }

    fn save_sums(&mut self, sums: Range<u32>) {
        let (cut, values) = (&self.job.cut, std::mem::take(&mut self.cursor.line).map(f64::to_bits));
        let address = cut.sum_address(sums.start);
        match &mut self.mail {
            None => self.rack.write_words(self.socket, address, &values[..sums.len()]),
            Some(mail) => {
                for (sum, value) in sums.zip(values) {
                    let owner = usize::from(cut.sum_owners[sum as usize]);
                    if owner == self.socket {
                        self.rack.write(owner, cut.sum_address(sum), value);
                    } else {
                        mail.sums[sum as usize] = f64::from_bits(value);
                        mail.pack(&mut self.rack.memory, self.socket, owner);
                    }
                }
            }
        }
        self.publish(address);
    }
}
