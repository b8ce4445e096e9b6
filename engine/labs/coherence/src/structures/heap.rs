//! The allocator: a stack of free objects for each socket, and the lines that nobody has used yet.

use crate::views::Life;

#[derive(Debug, Clone, Hash)]
pub struct Heap {
    /// So many lines come before the objects.
    pub heads: u32,
    /// By line, as far as the heap has grown.
    objects: Vec<Object>,
    free: Vec<Vec<u32>>,
    lines: u32,
}

#[derive(Debug, Clone, Copy, Hash)]
struct Object {
    life: Life,
    tracked: bool,
}

impl Heap {
    pub fn new(heads: u32, objects: u32, sockets: usize) -> Self {
        let head = Object { life: Life::Live, tracked: true };
        Self {
            heads,
            objects: vec![head; heads as usize],
            free: vec![Vec::new(); sockets],
            lines: heads + objects,
        }
    }

    pub fn lines(&self) -> u32 {
        self.lines
    }

    pub fn lines_in_use(&self) -> u32 {
        self.objects.len() as u32
    }

    pub fn life(&self, line: u32) -> Life {
        self.objects.get(line as usize).map_or(Life::Free, |object| object.life)
    }

    pub fn is_tracked(&self, line: u32) -> bool {
        self.objects[line as usize].tracked
    }

    pub fn has_room(&self) -> bool {
        self.lines_in_use() < self.lines || self.free.iter().any(|stack| !stack.is_empty())
    }

    /// The object that the socket freed last, or else a new one, or else one that another socket freed.
    pub fn take(&mut self, socket: usize, tracked: bool) -> Option<u32> {
        let object = Object { life: Life::Live, tracked };
        if self.free[socket].is_empty() && self.lines_in_use() < self.lines {
            self.objects.push(object);
            return Some(self.lines_in_use() - 1);
        }
        let line = self.free[socket].pop().or_else(|| self.free.iter_mut().find_map(Vec::pop))?;
        self.objects[line as usize] = object;
        Some(line)
    }

    pub fn hold_back(&mut self, line: u32) {
        self.objects[line as usize].life = Life::Waiting;
    }

    pub fn give_back(&mut self, socket: usize, line: u32) {
        self.objects[line as usize].life = Life::Free;
        self.free[socket].push(line);
    }

    /// Letters where they suffice.
    pub fn name(&self, line: u32) -> String {
        match line.checked_sub(self.heads) {
            None if self.heads == 1 => "head".into(),
            None => format!("head {line}"),
            Some(object) if self.lines - self.heads <= 26 => char::from(b'A' + object as u8).into(),
            Some(object) => format!("#{object}"),
        }
    }
}
