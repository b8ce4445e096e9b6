//! Opening a user's file: detection by content, then reading in slices.

mod cells;
mod clock;
pub mod counter_log;
mod counters;
mod detection;
pub mod evidence;
mod file;
mod guess;
mod how_to_record;
mod lines;
mod listing;
mod machines;
mod number;
mod opener;
mod packed;
pub mod perf;
mod prompt;
mod registry;
mod scan;
mod small;
pub mod snapshot;
mod summaries;
mod text;
pub mod trial;
mod unpack;
mod vendor_tables;
mod zstd;

pub use counters::numa_maps::MapsLine;
pub use csv::ROLES as COLUMN_ROLES;
pub use detection::formats;
pub use how_to_record::{
    IBS_ADDRESSES_SINCE, Recorded, RecordingCommand, better_recording, own_recording_command, record_hint,
    recording_command,
};
pub use listing::{Access, Accesses, nothing_listed};
pub use machines::sysfs::{PCI_FILES, Tree as SysfsTree, is_wanted as is_sysfs_file};
pub use opener::{InOrder, Opener};
pub use paste::SessionReader;
pub use registry::Picks;
pub use small::{table_rows, whole_text};

use crate::counter_log::Counters;
use file::File;
use numalab_base::{Problem, Result};
use numalab_model::graph::Graph;
use numalab_model::machine::speeds::Speeds;
use numalab_model::machine::topology::Topology;
use numalab_model::trace::{Inspection, Trace};
use registry::Head;
use serde::Serialize;

/// `FORMATS`, of the `FORMAT` of each `mod`, and of each `use` from a module that has several.
macro_rules! file_formats {
    ($($(mod $module:ident)? $(use $format:path)?;)*) => {
        $($(mod $module;)?)*
        static FORMATS: &[registry::Format] = &[$($($module::FORMAT)? $($format)?),*];
    };
}

// In order of detection: a scenario may quote `numactl -H`, a traced program may print anything, almost any
// text could be a CSV, and bare numbers say least about themselves.
file_formats! {
    use perf::FORMAT;
    mod recording;
    mod paste;
    use machines::sysfs::FORMAT;
    use vendor_tables::ibs::FORMAT;
    use vendor_tables::spe_parser::FORMAT;
    use perf::text::DUMP;
    use perf::text::SCRIPT;
    use listing::oracle::FORMAT;
    use trial::FORMAT;
    mod toml;
    use summaries::TICKS;
    use listing::lackey::FORMAT;
    use machines::hwloc::FORMAT;
    use machines::virsh::FORMAT;
    use machines::lstopo::FORMAT;
    use machines::likwid::FORMAT;
    use machines::mlc::FORMAT;
    use machines::numactl::FORMAT;
    use listing::pin::FORMAT;
    mod mitos;
    use summaries::PERF_REPORT;
    use counters::uprof::FORMAT;
    use counters::pcm_memory::FORMAT;
    use counters::perf_stat::FORMAT;
    use counters::pcm::FORMAT;
    use counters::numastat::FORMAT;
    use counters::vmstat::FORMAT;
    use counters::numa_maps::FORMAT;
    mod csv;
    use machines::lscpu::FORMAT;
    use listing::plain::ADDRESSES;
    use listing::plain::DECIMAL_ADDRESSES;
    use listing::plain::PAGES;
    use listing::dinero::FORMAT;
    mod edges;
}

/// Random access to a file's bytes, supplied by the host.
pub trait ByteSource {
    fn size(&self) -> u64;
    /// Fills all of `buffer`; callers stay within [`ByteSource::size`].
    fn read_at(&mut self, offset: u64, buffer: &mut [u8]) -> Result<()>;
}

impl ByteSource for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_at(&mut self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let bytes = usize::try_from(offset).ok().and_then(|at| self.get(at..)?.get(..buffer.len()));
        buffer.copy_from_slice(bytes.ok_or_else(|| Problem::new("read beyond the end of the file"))?);
        Ok(())
    }
}

#[allow(clippy::large_enum_variant, reason = "a file has one, and most are traces")]
pub enum Content {
    Trace(Trace),
    Graph(Graph),
    Machine(Topology),
    /// A machine with the speeds that a benchmark found.
    Measured(Topology, Speeds),
    /// Sums, which can be shown but not replayed.
    Counters(Box<Counters>),
    /// The outputs of several commands about one host.
    Session(Box<evidence::Evidence>),
    /// A command's timings under several placements.
    Trial(Box<trial::Trial>),
    /// A scenario or a machine file, not yet checked.
    Toml(String),
    /// Recognised, but no trace: the problem says why, and how to get one. It may still show a machine.
    Unusable(Problem, Option<Topology>),
}

impl Content {
    pub fn speeds(&self) -> Option<&Speeds> {
        match self {
            Self::Measured(_, speeds) => Some(speeds),
            Self::Session(evidence) => evidence.speeds.as_ref(),
            _ => None,
        }
    }

    pub fn topology(&self) -> Option<&Topology> {
        match self {
            Self::Machine(topology) | Self::Measured(topology, _) => Some(topology),
            Self::Trace(trace) => trace.topology.as_ref(),
            Self::Unusable(_, topology) => topology.as_ref(),
            Self::Session(evidence) => evidence.topology.as_ref(),
            Self::Graph(_) | Self::Toml(_) | Self::Counters(_) | Self::Trial(_) => None,
        }
    }

    /// `nvidia-smi` names only the nodes of the GPUs that it may use. Nodes from 0 on, without a gap, pass for all.
    pub fn check_has_every_node(&self) -> Result<()> {
        let Self::Session(evidence) = self else { return Ok(()) };
        let ids = Vec::from_iter(evidence.nodes().iter().map(|node| node.id));
        let has_gpus = evidence.topology.as_ref().is_some_and(|own| !own.devices.is_empty());
        if evidence.lists_every_node
            || !has_gpus
            || ids.len() != 1 && ids.iter().copied().eq(0..ids.len() as u32)
        {
            return Ok(());
        }
        let message =
            format!("this names only {}, and the host may have more", numalab_base::prose::nodes(&ids));
        Err(Problem::new(message).hint("Add the output of `numactl -H`."))
    }

    /// The bytes that each process of a snapshot holds, with its id if that is named.
    pub fn residents(&self) -> Vec<(Option<u32>, f64)> {
        match self {
            Self::Counters(counters) => counters.residents(),
            Self::Session(evidence) => evidence.residents(),
            _ => Vec::new(),
        }
    }
}

pub struct Opened {
    pub inspection: Inspection,
    /// Names the file's bytes in a scenario or a link.
    pub hash: String,
    pub content: Content,
}

impl Opened {
    pub fn topology(&self) -> Option<&Topology> {
        self.content.topology()
    }
}

/// The start of a table whose columns the user is to name.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct TablePreview {
    pub names: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// The roles whose columns are clear from their names.
    pub guesses: std::collections::BTreeMap<&'static str, String>,
}

/// The start of a file that looks like a table with a header, and like nothing else that is read.
pub fn preview(source: Box<dyn ByteSource>) -> Result<Option<TablePreview>> {
    let head = Head::read(&mut File::new(source), false)?;
    let may_be_table = detection::detect(&head)
        .ok()
        .is_none_or(|format| [csv::FORMAT.id, edges::FORMAT.id].contains(&format.id));
    Ok(csv::preview(&head.text).filter(|_| may_be_table))
}
