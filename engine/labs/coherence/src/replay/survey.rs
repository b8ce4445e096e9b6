//! One pass over a trace, a slice at a time: it numbers the lines and puts each sample on a socket.

use crate::limits;
use crate::memory::LINE_BYTES;
use numalab_base::{Problem, Progress, Result, prose};
use numalab_model::trace::references::Numbering;
use numalab_model::trace::{Op, Trace};
use std::collections::BTreeMap;
use std::rc::Rc;

const SLICE: usize = 1 << 15;
const PAGE_SHIFT: u32 = 12;

#[derive(Default)]
pub struct Survey {
    /// By sample: `line << 1 | write`, and the socket.
    pub references: Vec<u32>,
    pub sockets: Vec<u8>,
    /// By line: the socket that touches it first.
    pub owners: Vec<u8>,
    pub pages: u32,
    pub loads: usize,
    pub stores: usize,
    /// Samples that went to the socket of their CPU's node.
    pub located: usize,
    /// Nodes with CPUs.
    pub nodes: usize,
    pub sockets_in_rack: usize,
    /// Reads of a line that another socket has written. No more than these can be stale.
    pub handovers: usize,
    /// The shortest time in which a slice's worth of samples comes.
    pub densest_ns: f64,
}

pub struct Surveyor {
    trace: Rc<Trace>,
    survey: Survey,
    lines: Numbering,
    pages: Numbering,
    nodes_by_cpu: BTreeMap<u32, usize>,
    /// By line: a bit for each socket that has written it.
    writers: Vec<u16>,
}

impl Surveyor {
    pub fn new(trace: Rc<Trace>, sockets: usize) -> Self {
        let nodes = trace.topology.iter().flat_map(|topology| &topology.nodes);
        let cpus: Vec<_> =
            nodes.filter_map(|node| node.cpus.as_ref()).filter(|cpus| !cpus.is_empty()).collect();
        let by_cpu =
            cpus.iter().enumerate().flat_map(|(node, cpus)| cpus.iter().map(move |&cpu| (cpu, node)));
        Self {
            survey: Survey {
                nodes: cpus.len(),
                sockets_in_rack: sockets,
                densest_ns: f64::INFINITY,
                ..Survey::default()
            },
            lines: Numbering::default(),
            pages: Numbering::default(),
            nodes_by_cpu: by_cpu.collect(),
            writers: Vec::new(),
            trace,
        }
    }

    pub fn advance(&mut self) -> Result<Progress<Survey>> {
        let (start, count) = (self.lines.count(), self.trace.samples.len());
        if start == count {
            self.survey.references = std::mem::take(&mut self.lines).finish().list;
            self.survey.pages = self.pages.so_far().pages.len() as u32;
            return Ok(Progress::Done(std::mem::take(&mut self.survey)));
        }
        let end = count.min(start + SLICE);
        self.lines.push_samples(&self.trace, start..end, LINE_BYTES.ilog2() as u8);
        if self.lines.so_far().pages.len() > limits::CACHE_LINES {
            let limit = prose::whole(limits::CACHE_LINES as f64);
            return Err(Problem::new(format!(
                "the trace touches more cache lines than the limit of {limit}"
            ))
            .hint("Record a shorter stretch, or keep one sample in every N with `numalab run --thin N`."));
        }
        (start..end).for_each(|index| self.visit(index));
        if end - start == SLICE {
            let span_ns = self.trace.samples[end - 1].time_ns - self.trace.samples[start].time_ns;
            self.survey.densest_ns = self.survey.densest_ns.min(span_ns as f64);
        }
        Ok(Progress::Working(end as f64 / count as f64))
    }

    fn visit(&mut self, index: usize) {
        let (sample, survey) = (&self.trace.samples[index], &mut self.survey);
        // One node tells nothing about how to spread the threads.
        let node = sample.cpu.and_then(|cpu| self.nodes_by_cpu.get(&cpu.into())).filter(|_| survey.nodes > 1);
        let socket = (node.copied().unwrap_or(sample.thread as usize) % survey.sockets_in_rack) as u8;
        let line = (self.lines.so_far().list[index] >> 1) as usize;
        if line == survey.owners.len() {
            let pid = self.trace.threads[sample.thread as usize].pid;
            self.pages.push(pid, std::iter::once((sample.address >> PAGE_SHIFT, sample.op)));
            survey.owners.push(socket);
            self.writers.push(0);
        }
        survey.sockets.push(socket);
        survey.located += usize::from(node.is_some());
        survey.loads += usize::from(sample.op == Op::Read);
        if sample.op == Op::Write {
            survey.stores += 1;
            // Under partitioned writers it is the owner that stores.
            self.writers[line] |= 1 << socket | 1 << survey.owners[line];
        } else {
            survey.handovers += usize::from(self.writers[line] & !(1 << socket) != 0);
        }
    }
}
