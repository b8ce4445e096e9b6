//! The labs. Each builds on the shared modules and never on another lab.

pub mod coherence;
mod history;
mod lab;
pub mod paging;
pub mod persistence;
pub mod placement;
mod preparations;
pub mod study;
pub mod variant;
pub mod vm;

pub use lab::{Finished, Lab, Task, judge_claims, judge_claims_in_slices};
use preparations::Preparations;

/// Evaluates `$body` with `$name` as the type of the lab that a scenario's key `lab` names.
#[macro_export]
macro_rules! with_lab {
    ($lab:expr, $name:ident => $body:expr) => {
        match $lab {
            $crate::scenario::spec::Lab::Placement => {
                type $name = $crate::labs::placement::Placement;
                $body
            }
            $crate::scenario::spec::Lab::Paging => {
                type $name = $crate::labs::paging::Paging;
                $body
            }
            $crate::scenario::spec::Lab::Coherence => {
                type $name = $crate::labs::coherence::Coherence;
                $body
            }
            $crate::scenario::spec::Lab::Vm => {
                type $name = $crate::labs::vm::VmMapping;
                $body
            }
            $crate::scenario::spec::Lab::Persistence => {
                type $name = $crate::labs::persistence::Persistence;
                $body
            }
        }
    };
}
