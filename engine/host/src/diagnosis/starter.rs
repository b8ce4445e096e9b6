//! What started a program, and so where its lasting settings belong.

use crate::root::Root;
use crate::tenants::cgroups::Group;
use crate::tenants::process::{Process, oldest};
use crate::views::TenantKind;
use numalab_tuning::Starter;

/// `None` if the group is not the program's own: a login, or a service such as cron that runs other people's programs.
pub fn of_group(root: &Root, group: &Group, everyone: &[&Process], program: &[&Process]) -> Option<Starter> {
    let oldest = oldest(everyone)?;
    match group.kind {
        TenantKind::Container if of_part(&group.path) == Starter::Kubernetes => Some(Starter::Kubernetes),
        TenantKind::Container if group.path.contains("/docker") => {
            Some(Starter::Docker { id: group.name.clone() })
        }
        TenantKind::Vm if group.path.contains("/machine-qemu") => {
            let domain = everyone.iter().find_map(|process| domain(root, process.seen.pid));
            Some(Starter::Libvirt { domain: domain.unwrap_or(group.name.clone()) })
        }
        TenantKind::Container | TenantKind::Vm => Some(Starter::Other),
        TenantKind::Service => {
            let is_the_program = program.iter().any(|process| process.stat.name == oldest.stat.name);
            let user = group
                .path
                .split('/')
                .find_map(|part| part.strip_prefix("user@")?.strip_suffix(".service")?.parse().ok());
            is_the_program.then(|| Starter::Service { unit: group.name.clone(), user })
        }
        TenantKind::Process | TenantKind::Cgroup => None,
    }
}

/// For one of several programs in a group. A setting of the group would move the others too.
pub fn of_part(path: &str) -> Starter {
    if path.contains("kubepods") { Starter::Kubernetes } else { Starter::Other }
}

/// A VM's name in libvirt. That of its cgroup has lost all but letters, digits, dots and dashes.
fn domain(root: &Root, pid: u32) -> Option<String> {
    let command = root.text(&format!("proc/{pid}/cmdline"))?;
    // QEMU doubles a comma that is part of a value.
    let options = command.split_once("\0-name\0guest=")?.1.split('\0').next()?.replace(",,", "\0");
    options.split(',').next().map(|name| name.replace('\0', ","))
}
