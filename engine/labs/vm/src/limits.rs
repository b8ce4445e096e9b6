//! The lab's stated limits. A scenario beyond one is refused before any long work starts.

/// Of all the VMs of a scenario.
pub const VCPUS: usize = 2 * numalab_base::limits::CPUS;
pub const VM_EPOCHS: u64 = 20_000;
/// Of a VM or an application.
pub const VM_NAME_CHARS: usize = 40;
/// A run keeps its first decisions, and counts the rest.
pub const VM_DECISIONS: usize = 2000;
