//! Workloads that take long to prepare, kept so that a change of policy or cost does not prepare them again.

use numalab_base::{KeepGoing, Progress, Result, Task, limits, progress};
use std::rc::{Rc, Weak};

/// A workload lives for as long as a plan has it, or the latest scenario needs it.
pub struct Preparations<T> {
    /// By identity, which is all that the workload depends on.
    known: Vec<(String, Weak<T>)>,
    /// Those asked for lately, which may have no plan yet. Latest last.
    held: Vec<Rc<T>>,
    under_way: Option<(String, Task<Rc<T>>)>,
}

impl<T> Default for Preparations<T> {
    fn default() -> Self {
        Self { known: Vec::new(), held: Vec::new(), under_way: None }
    }
}

impl<T> Preparations<T> {
    pub fn get(
        &mut self,
        identity: String,
        start: impl FnOnce() -> Result<Task<Rc<T>>>,
        keep_going: KeepGoing,
    ) -> Result<Progress<Rc<T>>> {
        self.known.retain(|(_, work)| work.strong_count() > 0);
        let known = self.known.iter().find(|(known, _)| *known == identity);
        if let Some(work) = known.and_then(|(_, work)| work.upgrade()) {
            return Ok(Progress::Done(self.hold(work)));
        }
        let resumed = self.under_way.take().filter(|(known, _)| *known == identity);
        let mut task = resumed.map_or_else(start, |(_, task)| Ok(task))?;
        let step = progress::in_slice(keep_going, &mut task)?;
        match &step {
            Progress::Working(_) => self.under_way = Some((identity, task)),
            Progress::Done(work) => self.known.push((identity, Rc::downgrade(work))),
        }
        Ok(step.map(|work| self.hold(work)))
    }

    /// Leaves all other workloads to their plans.
    pub fn hold_only(&mut self, needed: impl IntoIterator<Item = Rc<T>>) {
        self.held = needed.into_iter().collect();
    }

    fn hold(&mut self, work: Rc<T>) -> Rc<T> {
        self.held.retain(|held| !Rc::ptr_eq(held, &work));
        if self.held.len() == limits::VARIANTS {
            self.held.remove(0);
        }
        self.held.push(work.clone());
        work
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::cell::Cell;

    #[test]
    fn a_workload_is_prepared_once_while_it_is_used_and_freed_afterwards() {
        let (mut preparations, starts) = (Preparations::default(), Cell::new(0));
        let get = |preparations: &mut Preparations<u8>, identity: &str| {
            let start = || -> Result<Task<Rc<u8>>> {
                starts.set(starts.get() + 1);
                Ok(Box::new(|| Ok(Progress::Done(Rc::new(7)))))
            };
            let Ok(Progress::Done(work)) = preparations.get(identity.into(), start, &mut || true) else {
                panic!()
            };
            work
        };
        let planned = get(&mut preparations, "planned");
        let unused = Rc::downgrade(&get(&mut preparations, "unused"));
        let latest = get(&mut preparations, "latest");
        preparations.hold_only([latest]);
        assert!(unused.upgrade().is_none());
        assert!(Rc::ptr_eq(&planned, &get(&mut preparations, "planned")));
        get(&mut preparations, "latest");
        assert_eq!(starts.get(), 3);
    }
}
