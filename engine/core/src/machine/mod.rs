//! Machines: as a host describes itself, as a scenario writes one, and as the model runs one.

pub mod cpu_list;
pub mod topology;
