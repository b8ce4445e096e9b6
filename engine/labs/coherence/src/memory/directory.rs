//! Hardware coherence: MESI, with a directory beside global memory.

use super::{LineState, Memory, others};

impl Memory {
    /// Before a load's miss is filled. A socket that owns the line gives up its right to write.
    pub(super) fn share(&mut self, socket: usize, line: u32) -> LineState {
        self.tell_directory(socket);
        let mut state = LineState::Exclusive;
        for other in others(self.global[line as usize].holders, socket) {
            state = LineState::Shared;
            if self.state(other, line) != Some(LineState::Shared) {
                self.write_back(other, line);
                self.sockets[other].cache.change(line, |entry| entry.state = LineState::Shared);
                self.tell_directory(other);
                self.spend(socket, self.costs.directory_ns);
            }
        }
        state
    }

    /// Before a store to a line that the socket does not own. All other copies go, in one round.
    pub(super) fn own(&mut self, socket: usize, line: u32) {
        self.tell_directory(socket);
        let holders = self.global[line as usize].holders;
        let rounds = u8::from(holders >> socket & 1 == 1) + u8::from(holders & !(1 << socket) != 0);
        self.spend(socket, f64::from(rounds) * self.costs.directory_ns);
        for other in others(holders, socket) {
            self.tell_directory(other);
            self.drop_line(other, line);
        }
    }

    /// A message between the socket and the directory, and its answer.
    pub(super) fn tell_directory(&mut self, socket: usize) {
        let counts = &mut self.sockets[socket].counts;
        counts.messages_out += 1;
        counts.messages_in += 1;
        self.directory_messages += 1;
    }
}
