//! A scenario's VMs, checked against its machine.

use crate::applications::{self, Application};
use crate::host::Host;
use crate::limits;
use crate::spec::{VmSpec, WorkloadSpec, check_name};
use crate::views::{Class, Isolation, Size};
use numalab_base::{Problem, Result, position_of};

/// All that a mapper is told of a VM.
#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    pub name: String,
    pub vcpus: usize,
    pub memory_mib: u64,
    pub class: Class,
    pub sensitive: bool,
    pub affinity: Option<Isolation>,
}

#[derive(Debug, Clone)]
pub struct Guest {
    pub request: Request,
    pub application: Application,
    /// None if it is not of a standard size.
    pub size: Option<Size>,
    pub arrives_s: f64,
    pub leaves_s: Option<f64>,
    /// Where it is pinned by hand on arrival, if anywhere.
    pub nodes: Vec<usize>,
}

impl Request {
    pub fn new(application: &Application, vcpus: usize, memory_mib: u64) -> Self {
        let Application { name, class, sensitive, .. } = application.clone();
        Self { name, vcpus, memory_mib, class, sensitive, affinity: None }
    }
}

pub fn resolve(workload: &WorkloadSpec, all: &[Application], host: &Host) -> Result<Vec<Guest>> {
    let guests = workload.vms.iter().enumerate().map(|(index, spec)| {
        let earlier = workload.vms[..index].iter().map(|other| other.name.as_str());
        let named = check_name(&spec.name, earlier).map_err(|problem| problem.under("name"));
        named
            .and_then(|()| guest(spec, all, host))
            .map_err(|problem| problem.under(&format!("workload.vms.{index}")))
    });
    let guests: Vec<Guest> = guests.collect::<Result<_>>()?;
    match guests.iter().map(|guest| guest.request.vcpus).sum::<usize>() {
        vcpus if vcpus > limits::VCPUS => {
            let message = format!("the VMs have {vcpus} vCPUs; at most {} can be simulated", limits::VCPUS);
            Err(Problem::at_key("workload.vms", message))
        }
        _ => Ok(guests),
    }
}

fn guest(spec: &VmSpec, all: &[Application], host: &Host) -> Result<Guest> {
    let application =
        applications::named(all, &spec.application).map_err(|problem| problem.under("application"))?;
    if spec.leaves_s.is_some_and(|leaves_s| leaves_s <= spec.arrives_s) {
        return Err(Problem::at_key("leaves_s", format!("the VM only arrives at {} s", spec.arrives_s)));
    }
    let nodes =
        spec.nodes.iter().map(|&id| host.node_with_cores(id).map_err(|problem| problem.under("nodes")));
    let vcpus = spec.vcpus.unwrap_or(spec.size.vcpus());
    let memory_gib = spec.memory_gib.unwrap_or(spec.size.memory_gib());
    let request = Request::new(application, vcpus as usize, (memory_gib * 1024.0).round() as u64);
    Ok(Guest {
        request: Request { name: spec.name.clone(), affinity: spec.affinity, ..request },
        application: application.clone(),
        size: Size::ALL.into_iter().find(|size| (size.vcpus(), size.memory_gib()) == (vcpus, memory_gib)),
        arrives_s: spec.arrives_s,
        leaves_s: spec.leaves_s,
        nodes: nodes.collect::<Result<_>>()?,
    })
}

pub fn named(guests: &[Guest], name: &str) -> Result<usize> {
    position_of("VM called", name, guests.iter().map(|guest| guest.request.name.as_str()))
}
