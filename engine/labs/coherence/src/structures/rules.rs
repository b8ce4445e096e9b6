//! What a scheme and its safeguards come to for a linked structure. Only BI has safeguards to switch off.

use crate::schemes::{Quiescing, Reuse, Sharing};
use crate::setting::Setting;
use crate::spec::{Safeguards, Writers};

#[derive(Clone, Copy)]
pub struct Rules<'a>(pub &'a Setting);

impl Rules<'_> {
    pub fn is_bi(self) -> bool {
        self.0.scheme.quiescing != Quiescing::Never
    }

    pub fn is_on_demand(self) -> bool {
        self.0.scheme.quiescing == Quiescing::OnDemand
    }

    fn guards(self) -> Safeguards {
        match self.is_bi() {
            true => self.0.safeguards,
            false => Safeguards { lazy_invalidation: false, writers_invalidate: false, ..Default::default() },
        }
    }

    pub fn reuse(self) -> Reuse {
        if self.guards().delay_reuse { self.0.scheme.reuse } else { Reuse::AtOnce }
    }

    /// Whether it is up to software to send a store to memory.
    pub fn needs_write_back(self) -> bool {
        self.0.scheme.sharing == Sharing::Cached
    }

    pub fn writes_back_contents(self) -> bool {
        self.needs_write_back() && self.guards().write_back_contents
    }

    pub fn writes_back_pointer(self) -> bool {
        self.needs_write_back() && self.guards().write_back_pointer
    }

    pub fn retries_lookups(self) -> bool {
        self.guards().lazy_invalidation
    }

    fn is_partitioned(self) -> bool {
        self.is_bi() && self.0.runtime.writers == Writers::Partitioned
    }

    pub fn writers_invalidate(self) -> bool {
        self.guards().writers_invalidate && !self.is_partitioned()
    }

    /// Whether the socket that owns the chain runs the operation, whoever asks for it.
    pub fn goes_to_owner(self, updates: bool) -> bool {
        self.0.scheme.sharing == Sharing::Messages
            || (updates && self.is_partitioned() && self.guards().exclude_writers)
    }

    /// Whether the operation waits its turn, at the lock or at the owner.
    pub fn takes_turns(self, updates: bool) -> bool {
        self.goes_to_owner(updates) || (updates && self.guards().exclude_writers)
    }

    pub fn takes_lock(self, updates: bool) -> bool {
        self.takes_turns(updates) && !self.goes_to_owner(updates)
    }
}
