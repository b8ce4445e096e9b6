//! The operations on a chain, as lines of code. Every scheme has the same lines.

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Verb {
    Find,
    Insert,
    Remove,
    /// Puts a new copy of an item in the old one's place.
    Replace,
    /// Borrows the object that was freed last, for text.
    Reuse,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Operation {
    pub verb: Verb,
    pub key: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Line {
    Enter,
    ReadHead,
    /// Visits one item, and runs again for the next.
    Walk,
    /// Runs only after a miss.
    Retry,
    /// A writer's whole walk.
    Lookup,
    Alloc,
    Initialise,
    WriteBack,
    Assign,
    Free,
    Exit,
    Reclaim,
    AwaitReclaim,
    WriteText,
    FreeText,
}

impl Verb {
    pub const ALL: [Self; 5] = [Self::Find, Self::Insert, Self::Remove, Self::Replace, Self::Reuse];

    pub fn name(self) -> &'static str {
        match self {
            Self::Find => "find",
            Self::Insert => "insert",
            Self::Remove => "remove",
            Self::Replace => "replace",
            Self::Reuse => "reuse",
        }
    }

    pub fn lines(self) -> &'static [Line] {
        use Line::*;
        match self {
            Self::Find => &[Enter, ReadHead, Walk, Retry, Exit],
            Self::Insert => &[Alloc, Enter, Lookup, Initialise, WriteBack, Assign, Exit],
            Self::Remove => &[Enter, Lookup, Assign, Free, Exit, Reclaim],
            Self::Replace => &[Alloc, Enter, Lookup, Initialise, WriteBack, Assign, Free, Exit, Reclaim],
            Self::Reuse => &[AwaitReclaim, Alloc, WriteText, FreeText],
        }
    }
}

impl Operation {
    pub fn updates(self) -> bool {
        self.verb != Verb::Find
    }

    pub fn in_words(self) -> String {
        match self.verb {
            Verb::Reuse => self.verb.name().into(),
            verb => format!("{} {}", verb.name(), self.key),
        }
    }
}
