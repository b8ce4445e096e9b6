//! What runs inside the VMs. The paper gives each application's class; all other figures are assumed.

use crate::spec::{ApplicationSpec, check_name};
use crate::views::Class::{self, Devil, Rabbit, Sheep};
use numalab_base::{Result, position_of};
use numalab_model::traffic::teamwork::Teamwork;

/// One vCPU's behaviour. The mappers see only `class` and `sensitive`, and the model neither.
#[derive(Debug, Clone, PartialEq)]
pub struct Application {
    pub name: String,
    pub class: Class,
    pub sensitive: bool,
    pub base_cpi: f64,
    pub accesses_pki: f64,
    pub working_set_mib: f64,
    pub streaming_pct: f64,
    pub outstanding_misses: f64,
    pub write_pct: f64,
    pub barriers_per_billion: f64,
    pub shared_writes_pki: f64,
    pub shared_lines: u32,
}

const SHARED_LINES: u32 = 4;

impl Application {
    pub fn teamwork(&self) -> Teamwork {
        Teamwork::new(self.barriers_per_billion, self.shared_writes_pki, self.shared_lines)
    }
}

fn built_in() -> Vec<Application> {
    vec![
        Application {
            name: "neo4j".into(),
            class: Sheep,
            sensitive: true,
            base_cpi: 1.1,
            accesses_pki: 3.5,
            working_set_mib: 0.02,
            streaming_pct: 55.0,
            outstanding_misses: 2.0,
            write_pct: 20.0,
            barriers_per_billion: 0.0,
            shared_writes_pki: 0.1,
            shared_lines: SHARED_LINES,
        },
        Application {
            name: "sockshop".into(),
            class: Sheep,
            sensitive: false,
            base_cpi: 1.6,
            accesses_pki: 2.0,
            working_set_mib: 0.02,
            streaming_pct: 30.0,
            outstanding_misses: 1.5,
            write_pct: 25.0,
            barriers_per_billion: 0.0,
            shared_writes_pki: 0.05,
            shared_lines: SHARED_LINES,
        },
        Application {
            name: "derby".into(),
            class: Sheep,
            sensitive: true,
            base_cpi: 1.3,
            accesses_pki: 3.0,
            working_set_mib: 0.02,
            streaming_pct: 40.0,
            outstanding_misses: 1.5,
            write_pct: 30.0,
            barriers_per_billion: 0.0,
            shared_writes_pki: 0.2,
            shared_lines: SHARED_LINES,
        },
        // Its streaming share is fitted to the 17% that distance costs it in the paper.
        Application {
            name: "mpegaudio".into(),
            class: Rabbit,
            sensitive: false,
            base_cpi: 0.7,
            accesses_pki: 10.0,
            working_set_mib: 0.6,
            streaming_pct: 1.07,
            outstanding_misses: 1.5,
            write_pct: 20.0,
            barriers_per_billion: 0.0,
            shared_writes_pki: 0.0,
            shared_lines: SHARED_LINES,
        },
        Application {
            name: "sunflow".into(),
            class: Rabbit,
            sensitive: false,
            base_cpi: 0.8,
            accesses_pki: 14.0,
            working_set_mib: 0.65,
            streaming_pct: 2.5,
            outstanding_misses: 2.0,
            write_pct: 15.0,
            barriers_per_billion: 0.0,
            shared_writes_pki: 0.02,
            shared_lines: SHARED_LINES,
        },
        Application {
            name: "fft".into(),
            class: Devil,
            sensitive: true,
            base_cpi: 0.7,
            accesses_pki: 22.0,
            working_set_mib: 8.0,
            streaming_pct: 60.0,
            outstanding_misses: 5.0,
            write_pct: 40.0,
            barriers_per_billion: 1000.0,
            shared_writes_pki: 0.0,
            shared_lines: SHARED_LINES,
        },
        Application {
            name: "sor".into(),
            class: Devil,
            sensitive: true,
            base_cpi: 0.8,
            accesses_pki: 16.0,
            working_set_mib: 8.0,
            streaming_pct: 70.0,
            outstanding_misses: 6.0,
            write_pct: 30.0,
            barriers_per_billion: 1000.0,
            shared_writes_pki: 0.0,
            shared_lines: SHARED_LINES,
        },
        Application {
            name: "stream".into(),
            class: Devil,
            sensitive: true,
            base_cpi: 0.5,
            accesses_pki: 40.0,
            working_set_mib: 0.0,
            streaming_pct: 100.0,
            outstanding_misses: 8.0,
            write_pct: 33.0,
            barriers_per_billion: 100.0,
            shared_writes_pki: 0.0,
            shared_lines: SHARED_LINES,
        },
    ]
}

/// The built-in ones as the scenario changes them, then its own.
pub fn resolve(specs: &[ApplicationSpec]) -> Result<Vec<Application>> {
    let mut all = built_in();
    for (index, spec) in specs.iter().enumerate() {
        let place = |key: &str| format!("workload.applications.{index}.{key}");
        let earlier = specs[..index].iter().map(|other| other.name.as_str());
        check_name(&spec.name, earlier).map_err(|problem| problem.under(&place("name")))?;
        let known = all.iter().position(|known| known.name == spec.name);
        let like = spec.like.as_deref().unwrap_or(if known.is_some() { &spec.name } else { "sockshop" });
        let like = named(&all, like).map_err(|problem| problem.under(&place("like")))?;
        let changed = Application {
            name: spec.name.clone(),
            class: spec.class.unwrap_or(like.class),
            sensitive: spec.sensitive.unwrap_or(like.sensitive),
            base_cpi: spec.base_cpi.unwrap_or(like.base_cpi),
            accesses_pki: spec.accesses_pki.unwrap_or(like.accesses_pki),
            working_set_mib: spec.working_set_mib.unwrap_or(like.working_set_mib),
            streaming_pct: spec.streaming_pct.unwrap_or(like.streaming_pct),
            outstanding_misses: spec.outstanding_misses.unwrap_or(like.outstanding_misses),
            write_pct: spec.write_pct.unwrap_or(like.write_pct),
            barriers_per_billion: spec.barriers_per_billion.unwrap_or(like.barriers_per_billion),
            shared_writes_pki: spec.shared_writes_pki.unwrap_or(like.shared_writes_pki),
            shared_lines: spec.shared_lines.unwrap_or(like.shared_lines),
        };
        match known {
            Some(known) => all[known] = changed,
            None => all.push(changed),
        }
    }
    Ok(all)
}

pub fn named<'a>(all: &'a [Application], name: &str) -> Result<&'a Application> {
    Ok(&all[position_of("application", name, all.iter().map(|known| known.name.as_str()))?])
}
