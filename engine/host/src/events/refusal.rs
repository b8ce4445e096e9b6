//! Why the kernel refused an event, and the smallest fix. One error number has several causes.

use crate::root::{Root, number_after, word_after};
use std::io;

const EPERM: i32 = 1;
const ENOENT: i32 = 2;
const ESRCH: i32 = 3;
const EACCES: i32 = 13;
const ENODEV: i32 = 19;
const EINVAL: i32 = 22;
const EMFILE: i32 = 24;
const ENOSYS: i32 = 38;
const EOPNOTSUPP: i32 = 95;
/// `CAP_SYS_ADMIN` and `CAP_PERFMON`.
const PRIVILEGES: u64 = 1 << 21 | 1 << 38;
const AS_ROOT: &str = "sudo numalab serve";

/// The highest `perf_event_paranoid` that allows something.
pub mod level {
    pub const OWN_PROCESSES: i32 = 2;
    pub const PHYSICAL_ADDRESSES: i32 = 1;
    pub const WHOLE_HOST: i32 = 0;
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Refusal {
    pub reason: String,
    pub fix: Option<String>,
}

impl Refusal {
    pub fn no_hardware(root: &Root, what: &str) -> Self {
        let guest = if is_guest(root) {
            " This is a VM, and most hypervisors do not pass this feature on."
        } else {
            ""
        };
        Self { reason: format!("The kernel offers no {what}.{guest}"), fix: None }
    }

    pub fn of_opening(root: &Root, error: &io::Error, what: &str, needed: i32) -> Self {
        let status = root.text("proc/self/status").unwrap_or_default();
        let capabilities = word_after(&status, "CapEff:").and_then(|mask| u64::from_str_radix(mask, 16).ok());
        let is_privileged = capabilities.is_some_and(|mask| mask & PRIVILEGES != 0);
        let paranoid = root.value::<i32>("proc/sys/kernel/perf_event_paranoid");
        let (reason, fix) = match (error.raw_os_error().unwrap_or(ENOSYS), paranoid) {
            (_, None) => ("This kernel has no perf events.".into(), None),
            (EPERM | ENOSYS, _) if number_after(&status, "Seccomp:") == Some(2) => (
                "A seccomp filter blocks perf_event_open, as a container's does by default.".into(),
                Some("docker run --cap-add PERFMON …".into()),
            ),
            (EACCES | EPERM, Some(paranoid)) if paranoid > needed && !is_privileged => (
                format!(
                    "kernel.perf_event_paranoid is {paranoid}. This needs {needed} or less, or root."
                ),
                Some(format!("sudo sysctl kernel.perf_event_paranoid={needed}")),
            ),
            (EACCES | EPERM, _) if is_privileged => {
                (format!("A security module or lockdown refuses it: {error}."), None)
            }
            (EACCES | EPERM, _) => ("Only the process's own user, or root, may sample it.".into(), Some(AS_ROOT.into())),
            (ENOENT | ENODEV | EOPNOTSUPP, _) => return Self::no_hardware(root, what),
            (EINVAL, _) => (format!("The kernel does not accept the settings for {what}: {error}."), None),
            (ESRCH, _) => ("The process has exited.".into(), None),
            (EMFILE, _) => (
                "Sampling needs an open file for each thread on each CPU, which is over the limit of open files.".into(),
                Some(AS_ROOT.into()),
            ),
            _ => (format!("perf_event_open failed: {error}."), None),
        };
        Self { reason, fix }
    }

    pub fn of_mapping(error: &io::Error) -> Self {
        Self {
            reason: format!(
                "There is not enough locked memory for the buffers; another profiler may hold it ({error})."
            ),
            fix: Some("sudo sysctl kernel.perf_event_mlock_kb=2052".into()),
        }
    }
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.reason)?;
        self.fix.iter().try_for_each(|fix| write!(f, " Try `{fix}`."))
    }
}

/// Arm has no such flag, so its firmware's name is asked too.
pub fn is_guest(root: &Root) -> bool {
    let flags = root.text("proc/cpuinfo").unwrap_or_default();
    let product = root.text("sys/class/dmi/id/product_name").unwrap_or_default();
    flags.split_whitespace().any(|flag| flag == "hypervisor")
        || ["KVM", "Virtual", "QEMU"].iter().any(|name| product.contains(name))
}
