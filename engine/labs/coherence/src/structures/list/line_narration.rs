//! Says what a line of code read or wrote.

use super::world::World;
use crate::schemes::Reuse;
use crate::structures::call::Call;
use crate::structures::code::{Line, Verb};
use crate::structures::words::{BLANK, Link, TEXT};
use crate::views::Life;
use numalab_base::prose;

struct Scene<'a> {
    before: &'a World,
    after: &'a World,
    was: &'a Call,
    is: Call,
}

pub fn narrate(call: &Call, before: &World, after: &World) -> String {
    let scene = Scene { before, after, was: call, is: after.threads[call.thread].under_way.unwrap_or(*call) };
    call.line.map(|line| scene.line(line)).unwrap_or_default()
}

impl Scene<'_> {
    fn name(&self, link: Link) -> String {
        link.map_or("null".into(), |pointer| self.after.chains.runtime.heap.name(pointer.line))
    }

    fn source(&self) -> &'static str {
        let misses = |world: &World| world.chains.runtime.rack.memory.sockets[self.was.socket].counts.misses;
        if misses(self.after) > misses(self.before) { "from memory" } else { "from its cache" }
    }

    fn line(&self, line: Line) -> String {
        let (rules, key) = (self.after.chains.runtime.rules(), self.was.operation.key);
        let (p, x, n) = (self.name(self.is.p), self.name(self.is.x), self.name(self.is.n));
        match line {
            Line::Enter => self.enter(),
            Line::Exit => self.exit(),
            Line::ReadHead => format!("Reads the head {}: it points to {p}.", self.source()),
            Line::Walk => self.walk(),
            Line::Retry if self.is.is_retrying && !self.was.is_retrying => {
                format!("Did not find {key}, so it flushes the head and reads it again: it points to {p}.")
            }
            Line::Retry => format!("Concludes that {key} is not in the list."),
            Line::Lookup => self.lookup(),
            Line::Alloc if self.was.operation.verb == Verb::Reuse => format!("Allocates {n} for text."),
            Line::Alloc => format!("Allocates {n} for key {key}."),
            Line::Initialise => {
                format!("Writes key {key} and a link to {} into {n}.", self.name(self.is.rest()))
            }
            Line::WriteBack if rules.writes_back_contents() => format!("Writes {n} back to memory."),
            Line::WriteBack if rules.needs_write_back() => {
                format!("Skips the write-back, so {n} is only in its cache.")
            }
            Line::WriteBack => "Needs no write-back under this scheme.".into(),
            Line::Assign => {
                let fate = match rules.needs_write_back() {
                    true if rules.writes_back_pointer() => ", and writes that back to memory",
                    true => ", but only in its cache",
                    false => "",
                };
                format!("Links {p} to {}{fate}.", self.name(self.is.n.or(self.is.rest())))
            }
            Line::Free => self.free(&x),
            Line::Reclaim | Line::AwaitReclaim => self.reclaim(),
            Line::WriteText => format!("Overwrites {n} with text, which is another type."),
            Line::FreeText => format!("Is done with the text, and frees {n}."),
        }
    }

    fn enter(&self) -> String {
        let (chains, operation) = (&self.after.chains, self.was.operation);
        let (rules, mut deeds) = (chains.runtime.rules(), Vec::new());
        if rules.takes_lock(operation.updates()) {
            deeds.push("takes the lock".to_owned());
        } else if self.was.socket != self.after.socket_of(self.was.thread) {
            deeds.push(format!("has socket {} run it", self.was.socket));
        }
        if chains.setting().scheme.reuse != Reuse::AtOnce {
            deeds.push("enters its critical section".into());
        }
        let colon = if deeds.is_empty() { "" } else { ": " };
        format!("Starts to {}{colon}{}.", operation.in_words(), prose::and(&deeds))
    }

    fn exit(&self) -> String {
        let chains = &self.after.chains;
        let has_lock = chains.runtime.rules().takes_lock(self.was.operation.updates());
        match (chains.setting().scheme.reuse != Reuse::AtOnce, has_lock) {
            (true, true) => "Leaves its critical section, and releases the lock.",
            (true, false) => "Leaves its critical section.",
            (false, true) => "Releases the lock.",
            (false, false) => "Is done with the list.",
        }
        .into()
    }

    fn walk(&self) -> String {
        let (item, key) = (self.name(self.was.p), self.was.operation.key);
        let read = match self.was.is_retrying {
            true => format!("Flushes {item} and reads it from memory"),
            false => format!("Reads {item} {}", self.source()),
        };
        let seen = match self.is.key_read.unwrap_or(BLANK) {
            BLANK => "no key".into(),
            TEXT => "text where a key should be".into(),
            found => format!("key {found}"),
        };
        let sequel = match (self.is.line, self.is.p) {
            (Some(Line::Exit), _) => "which it wanted".into(),
            (Some(Line::Walk), next) => format!("and a link to {}", self.name(next)),
            (_, None) => "and the end of the list".into(),
            _ if self.is.key_read > Some(key) => format!("which is past {key}"),
            _ => "and it gives up, since it is going in a circle".into(),
        };
        let safe = match self.was.p.map(|item| self.after.chains.runtime.heap.life(item.line)) {
            Some(Life::Waiting) => format!(" {item} is freed but held back, so it is still intact."),
            _ => String::new(),
        };
        format!("{read}: {seen}, {sequel}.{safe}")
    }

    fn lookup(&self) -> String {
        let (key, p) = (self.was.operation.key, self.name(self.is.p));
        let manner = match self.after.chains.runtime.rules().writers_invalidate() {
            true => ", flushing each line first",
            false if self.source() == "from its cache" => " in its cache",
            false => "",
        };
        let result = match (self.is.x, self.is.line == Some(Line::Exit)) {
            (Some(_), true) => "is there already".into(),
            (None, true) => "is not there".into(),
            (Some(_), false) => format!("is in {}, after {p}", self.name(self.is.x)),
            (None, false) => format!("belongs after {p}"),
        };
        format!("Walks the list{manner}: {key} {result}.")
    }

    fn free(&self, x: &str) -> String {
        let runtime = &self.before.chains.runtime;
        if self.was.x.is_some_and(|x| runtime.heap.life(x.line) != Life::Live) {
            return format!("Frees {x} a second time, which the allocator ignores.");
        }
        match runtime.rules().reuse() {
            Reuse::AtOnce => format!("Frees {x}, which may be reused at once."),
            Reuse::AfterReaders => {
                format!("Frees {x}, which is held back until the current readers have finished.")
            }
            Reuse::AfterQuiescence => {
                format!("Frees {x}, which is held back until every cache has dropped it.")
            }
        }
    }

    fn reclaim(&self) -> String {
        let (before, after, socket) =
            (&self.before.chains.runtime, &self.after.chains.runtime, self.was.socket);
        let taken = before.queues[socket].iter().take(before.reusable(socket));
        let names: Vec<String> = taken.map(|freed| after.heap.name(freed.line)).collect();
        match after.queues[socket].front() {
            _ if !names.is_empty() => format!("Reclaims {} for reuse.", prose::and(&names)),
            Some(freed) => format!("Reclaims nothing: {} is still held back.", after.heap.name(freed.line)),
            None => "Has nothing to reclaim.".into(),
        }
    }
}
