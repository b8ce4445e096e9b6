//! Reads the list's program from the scenario's keys.

use crate::structures::StructureSpec;
use crate::structures::chains::Layout;
use crate::structures::code::{Operation, Verb};
use numalab_base::{Problem, Result};
use std::collections::BTreeSet;

const GREATEST_KEY: u32 = 99;
const MOST_OPERATIONS: usize = 12;

pub struct Program {
    pub keys: BTreeSet<u32>,
    /// Writers first. Thread i runs on socket i, or round again if the sockets are fewer.
    pub threads: Vec<Thread>,
    pub repeats: usize,
    pub layout: Layout,
    pub step_ns: f64,
}

pub struct Thread {
    /// Its key in the scenario, and its name among the steps.
    pub token: &'static str,
    pub label: &'static str,
    pub operations: Vec<Operation>,
}

impl Program {
    pub fn read(spec: &StructureSpec) -> Result<Self> {
        let keys = initial_keys(spec).map_err(|problem| problem.under("initial_keys"))?;
        let texts = [
            ("writer", "Writer", &spec.writer, true),
            ("writer2", "Writer 2", &spec.writer2, true),
            ("writer3", "Writer 3", &spec.writer3, true),
            ("reader", "Reader", &spec.reader, false),
            ("reader2", "Reader 2", &spec.reader2, false),
            ("reader3", "Reader 3", &spec.reader3, false),
        ];
        let mut threads = Vec::new();
        for (token, label, text, writes) in texts {
            let operations = operations(text, writes).map_err(|problem| problem.under(token))?;
            threads.extend((!operations.is_empty()).then_some(Thread { token, label, operations }));
        }
        if threads.is_empty() {
            return Err(Problem::at_key("reader", "no thread has anything to do").hint("Try `find 10`."));
        }
        let all = threads.iter().flat_map(|thread| &thread.operations);
        let inserted = all.filter(|operation| operation.verb == Verb::Insert).map(|operation| operation.key);
        let ever: BTreeSet<u32> = inserted.chain(keys.iter().copied()).collect();
        let layout = Layout {
            chains: 1,
            objects: spec.objects,
            greatest_key: GREATEST_KEY,
            longest_chain: ever.len() as u32,
            threads: threads.len(),
            self_managed: spec.self_managed,
        };
        Ok(Self { keys, threads, repeats: spec.repeats as usize, layout, step_ns: 1e3 * spec.step_us })
    }

    /// The one that follows so many others.
    pub fn operation(&self, thread: usize, done: usize) -> Option<Operation> {
        let operations = &self.threads[thread].operations;
        (done < self.repeats * operations.len()).then(|| operations[done % operations.len()])
    }

    pub fn operation_count(&self) -> usize {
        self.repeats * self.threads.iter().map(|thread| thread.operations.len()).sum::<usize>()
    }

    /// No operation takes more: a lookup may walk the whole list twice.
    pub fn longest_operation_steps(&self) -> usize {
        (2 * self.layout.longest_chain as usize + 5).max(Verb::Replace.lines().len())
    }

    /// While all threads take turns.
    pub fn longest_section_ns(&self) -> f64 {
        (self.longest_operation_steps() * self.threads.len()) as f64 * self.step_ns
    }
}

fn initial_keys(spec: &StructureSpec) -> Result<BTreeSet<u32>> {
    let mut keys = BTreeSet::new();
    for word in spec.initial_keys.split([' ', ',', '\t', '\n']).filter(|word| !word.is_empty()) {
        if !keys.insert(key(word)?) {
            return Err(Problem::new(format!("key {word} is there twice")));
        }
    }
    if keys.len() > spec.objects as usize {
        let message = format!("{} keys do not fit into {} objects", keys.len(), spec.objects);
        return Err(
            Problem::new(message).hint("Use fewer keys, or allow more objects in the workload's settings.")
        );
    }
    Ok(keys)
}

fn key(word: &str) -> Result<u32> {
    let key = word.parse().ok().filter(|key| (1..=GREATEST_KEY).contains(key));
    key.ok_or_else(|| Problem::new(format!("`{word}` is not a key from 1 to {GREATEST_KEY}")))
}

fn operations(text: &str, writes: bool) -> Result<Vec<Operation>> {
    let parts = text.split([';', '\n']).map(str::trim).filter(|part| !part.is_empty());
    let operations = parts.map(|part| operation(part, writes)).collect::<Result<Vec<_>>>()?;
    if operations.len() > MOST_OPERATIONS {
        let message = format!("a thread has at most {MOST_OPERATIONS} operations, not {}", operations.len());
        return Err(Problem::new(message).hint("To run them several times, raise the workload's repeats."));
    }
    Ok(operations)
}

fn operation(text: &str, writes: bool) -> Result<Operation> {
    let words: Vec<&str> = text.split_whitespace().collect();
    let verb = Verb::ALL.into_iter().find(|verb| verb.name() == words[0]).ok_or_else(|| {
        Problem::new(format!("there is no operation `{}`", words[0]))
            .suggest(words[0], Verb::ALL.map(Verb::name))
    })?;
    if !writes && verb != Verb::Find {
        return Err(Problem::new(format!("a reader cannot `{}`", verb.name())).hint("Give that to a writer."));
    }
    let refusal = |form: &str| {
        Err(Problem::new(format!("`{text}` should {form}")).hint("Put a semicolon between two operations."))
    };
    match (verb, &words[1..]) {
        (Verb::Reuse, []) => Ok(Operation { verb, key: 0 }),
        (Verb::Reuse, _) => refusal("have no key"),
        (_, [word]) => Ok(Operation { verb, key: key(word)? }),
        _ => refusal(&format!("have one key, as in `{} 20`", verb.name())),
    }
}
