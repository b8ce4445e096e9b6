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
pub const BI_PERIODIC: &str = "bi-periodic";
pub const BI_ON_DEMAND: &str = "bi-on-demand";
pub const FLUSH_ALWAYS: &str = "flush-always";
pub const MESSAGE_PASSING: &str = "message-passing";

#[rustfmt::skip]
pub const REGISTRY: &[Scheme] = &[
    Scheme {
        info: PolicyInfo::new([NONE, "No coherence"], false, &[], "Writers write their lines back, nobody invalidates, and freed memory is reused at once."),
        sharing: Sharing::Cached, reuse: Reuse::AtOnce, quiescing: Quiescing::Never,
    },
    Scheme {
        info: PolicyInfo::new(["rcu", "RCU"], false, &[], "Reuse waits for the readers, as on a coherent machine. It ignores what their caches still hold."),
        sharing: Sharing::Cached, reuse: Reuse::AfterReaders, quiescing: Quiescing::Never,
    },
    Scheme {
        info: PolicyInfo::new([BI_PERIODIC, "BI"], true, &[], "Bounded Incoherence: each socket drops stale lines once a period, and reuse waits until all have."),
        sharing: Sharing::Cached, reuse: Reuse::AfterQuiescence, quiescing: Quiescing::Periodic,
    },
    Scheme {
        info: PolicyInfo::new([BI_ON_DEMAND, "BI on demand"], true, &[], "Bounded Incoherence where the program says when to quiesce, such as at each barrier."),
        sharing: Sharing::Cached, reuse: Reuse::AfterQuiescence, quiescing: Quiescing::OnDemand,
    },
    Scheme {
        info: PolicyInfo::new([FLUSH_ALWAYS, "Flush every access"], false, &[], "RCU with a clflush before each load and after each store, so that the cache never helps."),
        sharing: Sharing::Flushed, reuse: Reuse::AfterReaders, quiescing: Quiescing::Never,
    },
    Scheme {
        info: PolicyInfo::new(["hardware", "Hardware coherence"], false, &[], "RCU over directory MESI: a store first invalidates every other copy, by messages."),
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
