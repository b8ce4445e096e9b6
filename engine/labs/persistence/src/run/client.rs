//! Where a run's statements come from.

use crate::plan::{Plan, Work};
use crate::statement::Statement;
use crate::ycsb::Ycsb;
use std::rc::Rc;

#[derive(Clone)]
pub struct Client {
    source: Source,
    pub issued: usize,
    total: usize,
}

#[derive(Clone)]
enum Source {
    /// Every second statement is a commit.
    Ycsb(Ycsb),
    Typed(Rc<[Statement]>),
}

impl Client {
    pub fn new(plan: &Plan) -> Self {
        let (source, total) = match &plan.work {
            Work::Ycsb { transactions, mix, skew } => {
                (Source::Ycsb(Ycsb::new(*mix, *skew, plan.tuples, plan.seed)), 2 * *transactions as usize)
            }
            Work::Typed(statements) => (Source::Typed(statements.clone()), statements.len()),
        };
        Self { source, issued: 0, total }
    }

    pub fn issue(&mut self) -> Option<Statement> {
        let number = Some(self.issued).filter(|number| *number < self.total)?;
        self.issued += 1;
        Some(match &mut self.source {
            Source::Ycsb(ycsb) if number.is_multiple_of(2) => ycsb.statement(number as u64 / 2 + 1),
            Source::Ycsb(_) => Statement::Commit,
            Source::Typed(statements) => statements[number],
        })
    }

    /// After a crash that came once `begun` statements had begun, it gives up that transaction and goes on with the next.
    pub fn resume(&mut self, begun: usize) {
        let is_open = |issued: usize| match &self.source {
            Source::Ycsb(_) => !issued.is_multiple_of(2),
            Source::Typed(statements) => issued > 0 && statements[issued - 1].key().is_some(),
        };
        self.issued = (begun..self.total).find(|&issued| !is_open(issued)).unwrap_or(self.total);
    }

    pub fn progress(&self) -> f64 {
        self.issued as f64 / self.total.max(1) as f64
    }
}
