//! The ways to share memory between sockets. Each is a choice of mechanisms, and workloads see only those.

use numalab_base::Result;
use numalab_lab::{PolicyInfo, find_policy};

#[derive(Debug)]
pub struct Scheme {
    pub info: PolicyInfo,
    pub sharing: Sharing,
    pub reuse: Reuse,
    pub quiescing: Quiescing,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// Loads hit whatever the cache holds. Writers write their lines back.
    Cached,
    /// A flush comes before each load and after each store.
    Flushed,
    /// Hardware keeps the caches coherent.
    Directory,
    /// Each piece of data has one socket that touches it.
    Messages,
}

/// When freed memory may be used again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reuse {
    AtOnce,
    /// Once every reader that was inside a section has left it.
    AfterReaders,
    /// Once Q has passed the time of the free.
    AfterQuiescence,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quiescing {
    Never,
    Periodic,
    /// Where the program asks for it.
    OnDemand,
}

pub const NONE: &str = "none";
pub(crate) const BI_PERIODIC: &str = "bi-periodic";
pub(crate) const BI_ON_DEMAND: &str = "bi-on-demand";
pub(crate) const FLUSH_ALWAYS: &str = "flush-always";
pub(crate) const MESSAGE_PASSING: &str = "message-passing";

#[rustfmt::skip]
pub const REGISTRY: &[Scheme] = &[
    Scheme {
        info: PolicyInfo::new([NONE, "No coherence"], false, &[], "Writers send their changes to memory, but no cache is told. Freed memory is reused at once."),
        sharing: Sharing::Cached, reuse: Reuse::AtOnce, quiescing: Quiescing::Never,
    },
    Scheme {
        info: PolicyInfo::new(["rcu", "RCU"], false, &[], "Read-copy-update: freed memory is reused once all current readers have finished. It ignores what their caches still hold."),
        sharing: Sharing::Cached, reuse: Reuse::AfterReaders, quiescing: Quiescing::Never,
    },
    Scheme {
        info: PolicyInfo::new([BI_PERIODIC, "BI"], true, &[], "Bounded Incoherence: once in each period, every socket drops the stale data from its cache (it quiesces). Freed memory is reused only after all have done so."),
        sharing: Sharing::Cached, reuse: Reuse::AfterQuiescence, quiescing: Quiescing::Periodic,
    },
    Scheme {
        info: PolicyInfo::new([BI_ON_DEMAND, "BI on demand"], true, &[], "Bounded Incoherence, but the program says when to drop stale data, such as at each barrier."),
        sharing: Sharing::Cached, reuse: Reuse::AfterQuiescence, quiescing: Quiescing::OnDemand,
    },
    Scheme {
        info: PolicyInfo::new([FLUSH_ALWAYS, "Flush every access"], false, &[], "RCU, with a flush before each read and after each write. Nothing is ever stale, but the cache never helps."),
        sharing: Sharing::Flushed, reuse: Reuse::AfterReaders, quiescing: Quiescing::Never,
    },
    Scheme {
        info: PolicyInfo::new(["hardware", "Hardware coherence"], false, &[], "RCU on ordinary coherent caches (MESI with a directory). A write first sends messages that remove every other cached copy."),
        sharing: Sharing::Directory, reuse: Reuse::AfterReaders, quiescing: Quiescing::Never,
    },
    Scheme {
        info: PolicyInfo::new([MESSAGE_PASSING, "Message passing"], false, &[], "Nothing is shared. Each socket owns a part of the data, and the others send it messages."),
        sharing: Sharing::Messages, reuse: Reuse::AtOnce, quiescing: Quiescing::Never,
    },
];

/// `bi` is short for `bi-periodic`.
pub fn named(typed: &str) -> Result<&'static Scheme> {
    let id = if typed == "bi" { BI_PERIODIC } else { typed };
    find_policy("scheme", id, REGISTRY.iter(), |scheme| &scheme.info)
}

/// By one of the ids above.
pub fn get(id: &str) -> &'static Scheme {
    named(id).expect("it is in the registry")
}
