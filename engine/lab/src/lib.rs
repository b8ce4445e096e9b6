//! What all labs share: the [`Lab`] trait, scenarios and their variants, playback, and the results that any lab gives.

pub mod contest;
mod exported;
mod frames;
mod headline;
pub mod history;
mod inputs;
mod lab;
mod parameters;
pub mod period;
pub mod playback;
mod preparations;
mod registry;
mod results;
pub mod scenario;
pub mod script;
pub mod study;
pub mod variant;
pub mod wording;

pub use exported::Exported;
pub use frames::{Field, FrameWriter, Frames};
pub use headline::{Fact, FactKind, Headline, Statement};
pub use inputs::{InputStore, TraceForm};
pub use lab::{ExperimentOf, Finished, Lab, judge_claims, resolve};
pub use parameters::{ParameterInfo, ParameterKind, Parameters, PolicyInfo};
pub use playback::{Playback, Simulation};
pub use preparations::Preparations;
pub use registry::find_policy;
pub use results::*;
pub use scenario::Scenario;
pub use scenario::claims::{ClaimKind, ClaimResult};
pub use scenario::document::Document;
pub use scenario::edit::Edit;
pub use scenario::spec::LabKeys;
pub use scenario::view::*;
pub use variant::Experiment;
