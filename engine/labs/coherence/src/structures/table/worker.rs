//! One socket's thread: its operation, and the messages that wait for it.

use crate::structures::call::Call;
use crate::structures::code::{Line, Operation, Verb};
use std::collections::VecDeque;

#[derive(Clone, Default)]
pub struct Worker {
    /// With the socket that asked for it.
    pub under_way: Option<(Call, usize)>,
    /// With the times that they were sent.
    pub inbox: VecDeque<(f64, Message)>,
    /// Until then it only serves others.
    pub awaits_reply: bool,
    /// Some work comes between two quiescences, even if one takes longer than a period.
    pub has_just_quiesced: bool,
}

#[derive(Clone, Copy)]
pub enum Message {
    Request { operation: Operation, from: usize },
    Reply,
}

impl Worker {
    /// When it can next do something, if nothing more arrives.
    pub fn ready_ns(&self, now_ns: f64, has_demand: bool) -> Option<f64> {
        match self.under_way.is_some() || (has_demand && !self.awaits_reply) {
            true => Some(now_ns),
            false => self.inbox.front().map(|(sent_ns, _)| sent_ns.max(now_ns)),
        }
    }

    /// Text takes whatever object is free, and does not wait for one that is held back.
    pub fn begin(&mut self, operation: Operation, socket: usize, client: usize) {
        let mut call = Call::new(operation, socket, socket);
        if operation.verb == Verb::Reuse {
            call.line = Some(Line::Alloc);
        }
        self.under_way = Some((call, client));
    }
}
