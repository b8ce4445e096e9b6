//! Synthetic programs: which lines each asks for, and after how many instructions.

use crate::request::{LINE_BYTES, Request};
use crate::spec::{CoreSpec, MOST_PROGRAMS, ProgramKind, ProgramSpec};
use numalab_base::{Problem, Random, Result};

/// Each program has 512 MiB of addresses: its data, and then its log.
const SPACE_LINES: u64 = (512 << 20) / LINE_BYTES;
/// Otherwise all programs would start in one bank, and in one set of the cache.
const STAGGER_LINES: u64 = 128;
/// The ordinary requests with which a transaction finds its data, before it writes its log.
const TRANSACTION_REQUESTS: u32 = 8;
/// Instructions that copy one line to the log.
const LOG_LINE_INSTRUCTIONS: u64 = 8;

#[derive(Debug, Clone)]
pub struct Program {
    pub name: String,
    /// The mean number of instructions from one request to the next.
    pub gap: f64,
    pub write_share: f64,
    pub run_lines: u64,
    pub data_lines: u64,
    /// 0 for a program without a log.
    pub log_lines: u32,
    pub core: CoreSpec,
}

pub fn resolve(specs: &[ProgramSpec], core: &CoreSpec) -> Result<Vec<Program>> {
    let all = Vec::from_iter(specs.iter().flat_map(|spec| std::iter::repeat_n(spec, spec.copies as usize)));
    if all.len() > MOST_PROGRAMS {
        let message =
            format!("that makes {} programs, and at most {MOST_PROGRAMS} can be simulated", all.len());
        return Err(Problem::at_key("workload.programs", message));
    }
    let program = |(index, spec): (usize, &&ProgramSpec)| {
        let (name, mpki, run_lines) = match spec.kind {
            ProgramKind::Streaming => ("Streaming", 100.0, u32::MAX),
            ProgramKind::Random => ("Random", 10.0, 1),
            ProgramKind::Light => ("Light", 0.5, 1),
            ProgramKind::PersistentLog => ("Log", 10.0, 1),
        };
        let alike = |others: &[&ProgramSpec]| others.iter().filter(|other| other.kind == spec.kind).count();
        Program {
            name: if alike(&all) > 1 { format!("{name} {}", alike(&all[..=index])) } else { name.into() },
            gap: 1e3 / spec.mpki.unwrap_or(mpki),
            write_share: spec.write_pct.unwrap_or(0.0) / 100.0,
            run_lines: spec.run_lines.unwrap_or(run_lines).into(),
            data_lines: u64::from(spec.data_kib) * 1024 / LINE_BYTES,
            log_lines: if spec.kind == ProgramKind::PersistentLog { spec.log_lines } else { 0 },
            core: core.clone(),
        }
    };
    Ok(all.iter().enumerate().map(program).collect())
}

/// A place in an array, and how many more lines follow it in sequence.
#[derive(Clone, Copy, Default)]
struct Cursor {
    line: u64,
    left: u64,
}

/// A program's requests in turn. They are the same whatever the memory does.
#[derive(Clone)]
pub struct Requests {
    pub program: Program,
    source: u8,
    random: Random,
    instructions: f64,
    /// It reads the first half of its data, and writes the second.
    cursors: [Cursor; 2],
    /// Requests of this transaction so far.
    position: u32,
    logged: u64,
}

impl Requests {
    pub fn new(program: &Program, source: usize, seed: u64) -> Self {
        let (program, random) = (program.clone(), Random::new(seed, &format!("program {source}")));
        Self {
            program,
            source: source as u8,
            random,
            instructions: 0.0,
            cursors: Default::default(),
            position: 0,
            logged: 0,
        }
    }

    pub fn draw(&mut self) -> Request {
        let Program { gap, write_share, run_lines, data_lines, log_lines, .. } = self.program;
        let is_persistent = self.position >= TRANSACTION_REQUESTS;
        self.position = (self.position + 1) % (TRANSACTION_REQUESTS + log_lines);
        let is_write = is_persistent || self.random.chance(write_share);
        let line = if is_persistent {
            self.instructions += LOG_LINE_INSTRUCTIONS as f64;
            self.logged += 1;
            SPACE_LINES / 2 + (self.logged - 1) % (SPACE_LINES / 2)
        } else {
            self.instructions += self.random.exponential(gap);
            let (cursor, half) = (&mut self.cursors[usize::from(is_write)], data_lines / 2);
            *cursor = match cursor.left {
                0 => Cursor { line: self.random.below(half as usize) as u64, left: run_lines - 1 },
                left => Cursor { line: (cursor.line + 1) % half, left: left - 1 },
            };
            u64::from(is_write) * half + cursor.line
        };
        let (source, instruction) = (self.source, self.instructions as u64);
        Request {
            line: u64::from(source) * (SPACE_LINES + STAGGER_LINES) + line,
            instruction,
            source,
            is_write,
            is_persistent,
        }
    }
}
