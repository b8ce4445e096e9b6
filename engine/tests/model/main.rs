//! The model against its oracles, and the engine API as the app uses it.

mod advice;
#[path = "../common/mod.rs"]
mod common;
mod dynamic_policies;
mod errors;
mod explorer;
mod fixed_policies;
mod machines;
mod measured;
mod mechanisms;
mod plan;
mod plan_lab;
mod properties;
mod replay;
mod scenarios;
mod session;
mod support;
mod traffic;
mod trial;
mod typical_speeds;
mod verdicts;
