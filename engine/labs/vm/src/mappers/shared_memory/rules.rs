//! What the algorithm goes by when it judges a place.

use super::tuning::{KEPT_MEMORY, MOST_MOVES, SENSITIVE_SHARE};
use crate::guest::Request;
use crate::host::Host;
use crate::mappers::Cloud;
use crate::spec::ClassMatrix;
use crate::views::Isolation;

#[derive(Clone)]
pub struct Rules<'a> {
    pub host: &'a Host,
    pub requests: &'a [Request],
    pub classes: ClassMatrix,
    /// By VM: what it is to have for itself, because it asked for it or was given it.
    pub isolation: Vec<Option<Isolation>>,
    pub kept_mib_per_core: u64,
    pub sensitive_share: f64,
    pub memory_follows: bool,
    pub most_moves: usize,
}

/// How two VMs get in each other's way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Friction {
    /// The class matrix forbids them to share a node, and they do.
    pub clash: bool,
    /// One is inside what the other is to have for itself.
    pub intrusion: bool,
}

impl Friction {
    pub fn or(self, other: Self) -> Self {
        Self { clash: self.clash || other.clash, intrusion: self.intrusion || other.intrusion }
    }
}

impl<'a> Rules<'a> {
    pub fn of(cloud: &Cloud<'a>, memory_follows: bool) -> Self {
        Self {
            host: cloud.host,
            requests: cloud.requests,
            classes: *cloud.classes,
            isolation: cloud.requests.iter().map(|request| request.affinity).collect(),
            kept_mib_per_core: (cloud.parameters.number(&KEPT_MEMORY) * 1024.0) as u64,
            sensitive_share: cloud.parameters.number(&SENSITIVE_SHARE) / 100.0,
            memory_follows,
            most_moves: cloud.parameters.number(&MOST_MOVES) as usize,
        }
    }

    /// Between two VMs whose vCPUs come as close as sharing a node, a socket or a server.
    pub fn friction(&self, one: usize, other: usize, shared: Option<Isolation>) -> Friction {
        let Some(shared) = shared else { return Friction::default() };
        Friction {
            clash: shared == Isolation::Node
                && !self.classes.allows(self.requests[one].class, self.requests[other].class),
            intrusion: Some(shared) <= self.isolation[one].max(self.isolation[other]),
        }
    }
}
