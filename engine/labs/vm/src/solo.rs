//! A VM alone on the machine, against which it is measured.

use crate::applications::Application;
use crate::guest::Request;
use crate::host::Host;
use crate::layout::Layout;
use crate::mappers::shared_memory;
use crate::steady::{Steady, steady};

/// On the fewest servers and nodes, with its memory as near as can be. None if the machine cannot hold it.
pub fn solo(host: &Host, request: &Request, application: &Application, numa_aware: bool) -> Option<Steady> {
    let mut layout = Layout::empty(host, 1);
    layout.set(0, Some(shared_memory::alone(host, request)?));
    steady(host, &layout, &[application], numa_aware).pop()
}
