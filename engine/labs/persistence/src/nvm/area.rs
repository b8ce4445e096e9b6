//! What a page of the device is used for. That tells whose traffic it is, and whether recovery may trust it.

/// The three kinds of traffic, in the order of their counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Traffic {
    Data,
    Log,
    Index,
}

impl Traffic {
    pub fn name(self) -> &'static str {
        ["data", "log", "index"][self as usize]
    }
}

/// The four uses of time, in the order of their counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Duty {
    Storage,
    Recovery,
    Index,
    Other,
}

/// Those that recovery throws away come first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Area {
    HeapIndex,
    HeapTuples,
    Memtable,
    LogBuffer,
    DirtyBranches,
    DirtyLeaves,
    Root,
    FileTable,
    Wal,
    Checkpoint,
    Runs,
    FileBranches,
    FileLeaves,
    Undo,
    Redo,
    Manifest,
    Tables,
    Filters,
    Index,
    Directory,
    Tuples,
    Entries,
}

impl Area {
    pub const COUNT: usize = Self::Entries as usize + 1;

    pub fn is_trusted(self) -> bool {
        self >= Self::Root
    }

    pub fn is_file(self) -> bool {
        (Self::FileTable..=Self::FileLeaves).contains(&self)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::HeapIndex | Self::Index => "index",
            Self::HeapTuples | Self::Tuples => "table",
            Self::Memtable => "memtable",
            Self::LogBuffer => "log buffer",
            Self::DirtyBranches => "dirty branches",
            Self::DirtyLeaves => "dirty leaves",
            Self::Root => "root block",
            Self::FileTable => "file table",
            Self::Wal => "write-ahead log",
            Self::Checkpoint => "checkpoint",
            Self::Runs => "sorted runs",
            Self::FileBranches => "branch pages",
            Self::FileLeaves => "leaf pages",
            Self::Undo => "undo log",
            Self::Redo => "redo log",
            Self::Manifest => "manifest",
            Self::Tables => "memtable heads",
            Self::Filters => "Bloom filters",
            Self::Directory => "directory",
            Self::Entries => "memtable entries",
        }
    }

    pub fn traffic(self) -> Traffic {
        match self {
            Self::LogBuffer | Self::Root | Self::Wal | Self::Checkpoint | Self::Undo | Self::Redo => {
                Traffic::Log
            }
            Self::HeapTuples
            | Self::Memtable
            | Self::DirtyLeaves
            | Self::Runs
            | Self::FileLeaves
            | Self::Tuples
            | Self::Entries => Traffic::Data,
            _ => Traffic::Index,
        }
    }

    pub fn duty(self) -> Duty {
        match self.traffic() {
            _ if self == Self::FileTable => Duty::Storage,
            Traffic::Data => Duty::Storage,
            Traffic::Log => Duty::Recovery,
            Traffic::Index => Duty::Index,
        }
    }
}
