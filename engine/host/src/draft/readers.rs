//! Who besides its owner may read a new file.

use std::fs::{Metadata, OpenOptions};
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Readers {
    Owner,
    /// The members of the group with this id.
    Group(u32),
    /// As far as the umask allows.
    #[default]
    Everyone,
}

impl Readers {
    /// Those who may read that file.
    #[cfg(unix)]
    pub fn of(file: &Metadata) -> Self {
        match file.mode() & 0o044 {
            0o044 => Self::Everyone,
            0o040 => Self::Group(file.gid()),
            _ => Self::Owner,
        }
    }

    /// On Windows, a new file takes its folder's access list.
    #[cfg(not(unix))]
    pub fn of(_: &Metadata) -> Self {
        Self::Everyone
    }

    /// Those who are among both.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Everyone, narrower) | (narrower, Self::Everyone) => narrower,
            _ if self == other => self,
            _ => Self::Owner,
        }
    }

    #[cfg(unix)]
    pub(super) fn restrict(self, options: &mut OpenOptions) {
        options.mode(match self {
            Self::Owner => 0o600,
            Self::Group(_) => 0o640,
            Self::Everyone => 0o666,
        });
    }

    #[cfg(not(unix))]
    pub(super) fn restrict(self, _: &mut OpenOptions) {}
}
