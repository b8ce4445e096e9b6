//! What processes, threads, mappings and pages are called: by their own names, or by numbers that give nothing away.

mod serial;

use crate::code::{CodeMap, Kind, Object};
use numalab_base::prose;
use numalab_model::trace::Backing;
use numalab_model::trace::code::Frame;
use numalab_model::workload::recording::Recording;

const NAME_CHARS: usize = 60;
const SMALLEST_ARRAY_BYTES: u64 = 64 << 10;

#[derive(Clone, Copy)]
pub struct Labels<'a> {
    pub recording: &'a Recording,
    pub code: &'a CodeMap,
    pub anonymous: bool,
}

/// Backticks and line ends mean something in the engine's prose.
fn plain(name: &str) -> String {
    let shown =
        name.chars().take(NAME_CHARS).map(|c| if c.is_control() || c == '`' { '\u{fffd}' } else { c });
    shown.chain(name.chars().nth(NAME_CHARS).map(|_| '…')).collect()
}

impl<'a> Labels<'a> {
    pub fn new(code: &'a CodeMap, anonymous: bool) -> Self {
        Self { recording: &code.recording, code, anonymous }
    }

    /// The machine that the trace is judged on, within a sentence.
    pub fn machine(&self) -> String {
        let machine = &self.code.machine;
        let nodes = prose::counted(machine.nodes.len() as f64, "node");
        match self.code.machine_is_built_in {
            true => format!("the built-in machine “{}”", machine.spec.name),
            false if self.anonymous => format!("your machine with {nodes}"),
            false => format!("{} ({nodes})", plain(&machine.spec.name)),
        }
    }

    pub fn site(&self, site: u32) -> String {
        if self.anonymous {
            format!("site {}", site + 1)
        } else {
            plain(&self.code.sites[site as usize].label())
        }
    }

    /// ` at solver.c:16`, or nothing.
    pub fn at_site(&self, site: Option<u32>) -> String {
        site.map_or(String::new(), |site| format!(" at {}", self.site(site)))
    }

    pub fn frame(&self, site: u32) -> Frame {
        if self.anonymous { Frame::default() } else { self.code.sites[site as usize].frame.clone() }
    }

    /// Its name, if it is a global variable.
    pub fn variable(&self, object: &Object) -> Option<String> {
        let Kind::Variable(at) = object.kind else { return None };
        Some(if self.anonymous {
            format!("variable {}", at + 1)
        } else {
            plain(&self.recording.trace.code.variables[at].name)
        })
    }

    pub fn object(&self, number: u32) -> String {
        let object = &self.code.objects[number as usize];
        match object.kind {
            Kind::Region(region) => self.region(region),
            Kind::Variable(_) => self.variable(object).unwrap_or_default(),
            Kind::Filled { site, allocation: None, .. } => format!("heap filled at {}", self.site(site)),
            // Such as the little that is used of a thread's stack.
            Kind::Filled { site, .. } if object.filled_bytes < SMALLEST_ARRAY_BYTES => {
                format!("memory filled at {}", self.site(site))
            }
            Kind::Filled { site, .. } if object.ordinal > 1 => {
                format!("array {} filled at {}", object.ordinal, self.site(site))
            }
            Kind::Filled { site, .. } => format!("array filled at {}", self.site(site)),
        }
    }

    pub fn process(&self, pid: u32) -> String {
        let threads = &self.recording.trace.threads;
        let first = threads.partition_point(|thread| thread.pid < pid);
        let own = || threads[first.min(threads.len())..].iter().take_while(|thread| thread.pid == pid);
        match own().find(|thread| thread.tid == pid).or(own().next()).and_then(|thread| thread.name.as_ref())
        {
            _ if pid == 0 => "the program".into(),
            _ if self.anonymous => format!("process {}", first + 1),
            // It will have another id there.
            Some(name) if self.recording.trace.is_elsewhere && threads.iter().all(|own| own.pid == pid) => {
                plain(name)
            }
            Some(name) => format!("{} ({pid})", plain(name)),
            None => format!("process {pid}"),
        }
    }

    pub fn thread(&self, index: usize) -> String {
        let thread = &self.recording.trace.threads[index];
        match &thread.name {
            _ if self.anonymous => format!("thread {}", index + 1),
            Some(name) => format!("{} ({})", plain(name), thread.tid),
            None => format!("thread {}", thread.tid),
        }
    }

    pub fn region(&self, index: usize) -> String {
        let region = &self.recording.layout.regions[index];
        match region.mapping.map(|mapping| &self.recording.trace.mappings[mapping]) {
            _ if self.anonymous => format!("mapping {}", index + 1),
            Some(mapping) if mapping.name.is_empty() => format!("anonymous memory at {:#x}", mapping.start),
            _ => plain(&region.name),
        }
    }

    /// Its size and its kind.
    pub fn about_region(&self, index: usize) -> String {
        let (layout, region) = (&self.recording.layout, &self.recording.layout.regions[index]);
        let Some(mapping) = region.mapping.map(|mapping| &self.recording.trace.mappings[mapping]) else {
            return format!("{} sampled", prose::counted(region.pages.len() as f64, "page"));
        };
        let owner = || format!("of {}", self.process(layout.processes[region.process].pid));
        let kind = match (mapping.segment, mapping.backing) {
            (Some(_), Backing::Hugetlb) => "shared hugetlb".into(),
            (Some(_), _) => "shared segment".into(),
            (None, Backing::Hugetlb) => format!("hugetlb {}", owner()),
            (None, _) => owner(),
        };
        format!("{} {kind}", prose::bytes((mapping.end - mapping.start) as f64))
    }

    pub fn address(&self, page: usize, offset: u64) -> String {
        match self.anonymous {
            true if offset == 0 => format!("page {page}"),
            true => format!("page {page} + {offset:#x}"),
            false => format!("{:#x}", self.recording.layout.pages[page].address + offset),
        }
    }
}
