//! Linked structures under the BI runtime: the list and the hash table.
//!
//! Both are sorted chains of items, worked on by the same code. They differ in who decides what runs next:
//! the user or a search in the list, and the sockets' clocks in the table.

mod bound;
mod call;
mod chains;
mod code;
mod fault;
mod heap;
mod list;
mod monitor;
mod rules;
mod runtime;
mod runtime_view;
mod slots;
mod table;
mod words;

pub use crate::spec::structures::StructureSpec;

use crate::spec::Kind;
use crate::work::Job;
use numalab_base::{Progress, Result, Task};
use std::rc::Rc;

pub fn prepare(kind: Kind, spec: &StructureSpec, sockets: usize, seed: u64) -> Result<Task<Rc<dyn Job>>> {
    let job: Rc<dyn Job> = match kind {
        Kind::List => Rc::new(list::List::new(spec, sockets, seed)?),
        _ => Rc::new(table::Table::new(spec, sockets, seed)?),
    };
    Ok(Box::new(move || Ok(Progress::Done(job.clone()))))
}
