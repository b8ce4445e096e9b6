//! Containers, services and VMs, known by their cgroups. Any user may read where a cgroup's memory lies.

use crate::kernel;
use crate::root::{Root, number_after};
use crate::views::{ByNode, TenantKind};
use numalab_readers::snapshot::add;
use std::path::Path;

const CONTAINER_PREFIXES: [&str; 5] = ["docker-", "libpod-", "cri-containerd-", "crio-", "nerdctl-"];
const SHORT_ID: usize = 12;

/// The path under the memory controller, from `/proc/PID/cgroup`.
pub fn path_in(listing: &str) -> Option<String> {
    let entries = || listing.lines().filter_map(|line| line.split_once(':')?.1.split_once(':'));
    let of_version_1 = entries().find(|(controllers, _)| controllers.split(',').any(|name| name == "memory"));
    let (_, path) = of_version_1.or_else(|| entries().find(|(controllers, _)| controllers.is_empty()))?;
    // A process outside this cgroup namespace has a path that climbs out of it.
    (path != "/" && !path.starts_with("/..")).then(|| path.into())
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Group {
    pub kind: TenantKind,
    pub name: String,
    pub path: String,
}

impl Group {
    /// The outermost container or VM on the path, or else its innermost service, or else the cgroup itself.
    pub fn of(path: &str) -> Self {
        let parts = Vec::from_iter(path.split('/'));
        let up_to =
            |at: usize, (kind, name): (TenantKind, String)| Self { kind, name, path: parts[..=at].join("/") };
        let guest = (1..parts.len()).find_map(|at| Some(up_to(at, guest(parts[at - 1], parts[at])?)));
        let is_service = |part: &&str| part.ends_with(".service") && !part.starts_with("user@");
        let service =
            parts.iter().rposition(is_service).map(|at| up_to(at, (TenantKind::Service, parts[at].into())));
        let last = parts.len() - 1;
        guest.or(service).unwrap_or_else(|| up_to(last, (TenantKind::Cgroup, unescaped(parts[last]))))
    }
}

fn unescaped(unit: &str) -> String {
    unit.replace("\\x2d", "-")
}

fn guest(parent: &str, part: &str) -> Option<(TenantKind, String)> {
    let name = unescaped(part.trim_end_matches(".scope"));
    if let Some(numbered) = name.strip_prefix("machine-qemu-") {
        return Some((TenantKind::Vm, numbered.split_once('-').map_or(numbered, |(_, name)| name).into()));
    }
    if parent == "qemu.slice" {
        return Some((TenantKind::Vm, name));
    }
    if let Some(name) = name.strip_prefix("lxc.payload.").or(Some(name.as_str()).filter(|_| parent == "lxc"))
    {
        return Some((TenantKind::Container, name.into()));
    }
    let id = CONTAINER_PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(&name);
    (id.len() == 64 && id.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .then(|| (TenantKind::Container, id[..SHORT_ID].into()))
}

pub struct Memory {
    pub bytes_by_node: ByNode<u64>,
    pub file_bytes: u64,
    pub unmapped_by_node: ByNode<u64>,
    /// Unknown without the hugetlb controller.
    pub hugetlb_bytes: Option<u64>,
}

/// Where the controllers are mounted.
pub struct Cgroups {
    memory: Option<String>,
    hugetlb: Option<String>,
    cpuset: Option<String>,
}

impl Cgroups {
    pub fn find(root: &Root) -> Self {
        let mounts = root.text("proc/self/mounts").unwrap_or_default();
        let mounts = Vec::from_iter(
            mounts.lines().map(|line| Vec::from_iter(line.split(' '))).filter(|words| words.len() > 3),
        );
        let folder = |controller: &str| {
            let own = mounts
                .iter()
                .find(|words| words[2] == "cgroup" && words[3].split(',').any(|name| name == controller));
            own.or(mounts.iter().find(|words| words[2] == "cgroup2")).map(|words| words[1].to_owned())
        };
        Self { memory: folder("memory"), hugetlb: folder("hugetlb"), cpuset: folder("cpuset") }
    }

    /// With that of the groups below it.
    pub fn memory(&self, root: &Root, path: &str) -> Option<Memory> {
        let folder = format!("{}{path}", self.memory.as_ref()?);
        let stat = root.text(&format!("{folder}/memory.numa_stat"))?;
        let amounts = |key: &str| {
            let line = |start: String| stat.lines().find(|line| line.starts_with(&start));
            // Version 1 counts pages.
            let of_version_1 = || Some(by_node(line(format!("hierarchical_{key}="))?, kernel::page_bytes()));
            line(format!("{key} ")).map(|line| by_node(line, 1)).or_else(of_version_1)
        };
        let (anonymous, file) = (amounts("anon").unwrap_or_default(), amounts("file").unwrap_or_default());
        // Version 1 counts locked pages apart from both of those.
        let locked = amounts("unevictable").filter(|_| stat.contains("hierarchical_")).unwrap_or_default();
        let file_bytes = file.values().sum::<u64>();
        // Version 1 does not say on which nodes the mapped part lies.
        let mapped = amounts("file_mapped").unwrap_or_else(|| {
            let total = root
                .text(&format!("{folder}/memory.stat"))
                .and_then(|text| number_after(&text, "total_mapped_file"));
            let share = total.unwrap_or(0) as f64 / file_bytes.max(1) as f64;
            file.iter().map(|(&node, &bytes)| (node, (share * bytes as f64) as u64)).collect()
        });
        let hugetlb = self.hugetlb(root, path);
        let mut bytes_by_node = ByNode::new();
        [&anonymous, &file, &locked]
            .into_iter()
            .chain(&hugetlb)
            .for_each(|part| add(&mut bytes_by_node, part));
        Some(Memory {
            bytes_by_node,
            file_bytes,
            unmapped_by_node: file
                .iter()
                .map(|(&node, bytes)| (node, bytes.saturating_sub(*mapped.get(&node).unwrap_or(&0))))
                .collect(),
            hugetlb_bytes: (!hugetlb.is_empty()).then(|| hugetlb.iter().flat_map(ByNode::values).sum()),
        })
    }

    /// For each size of huge page.
    fn hugetlb(&self, root: &Root, path: &str) -> Vec<ByNode<u64>> {
        let folder = format!("{}{path}", self.hugetlb.as_deref().unwrap_or_default());
        let mut names = root.names(&folder);
        names.retain(|name| name.starts_with("hugetlb.") && name.ends_with("B.numa_stat"));
        // In both versions, the last line covers the groups below.
        let read = |name: &String| Some(by_node(root.text(&format!("{folder}/{name}"))?.lines().last()?, 1));
        names.iter().filter_map(read).collect()
    }

    /// The command that would turn the hugetlb controller on, if it is off under version 2.
    pub fn hugetlb_fix(&self, root: &Root) -> Option<String> {
        let switch = format!("{}/cgroup.subtree_control", self.hugetlb.as_ref()?);
        (!root.text(&switch)?.contains("hugetlb")).then(|| format!("echo +hugetlb | sudo tee {switch}"))
    }

    /// Under version 2. It includes the processes that have exited.
    pub fn cpu_time_us(&self, root: &Root, path: &str) -> Option<u64> {
        number_after(&root.text(&format!("{}{path}/cpu.stat", self.memory.as_ref()?))?, "usage_usec")
    }

    /// The folder of the nearest cpuset that holds the process, and the CPUs that it allows. The root's is none.
    pub fn cpuset(&self, root: &Root, pid: u32) -> Option<(String, String)> {
        // A kernel that is built without version 1's cpusets may lack the first file.
        let path = root.text(&format!("proc/{pid}/cpuset")).or_else(|| {
            let listing = root.text(&format!("proc/{pid}/cgroup"))?;
            listing.lines().find_map(|line| line.strip_prefix("0::")).map(Into::into)
        })?;
        let below_root = |path: &&Path| path.parent().is_some() && !path.starts_with("/..");
        Path::new(path.trim_end()).ancestors().filter(below_root).find_map(|path| {
            let folder = format!("{}{}", self.cpuset.as_ref()?, path.display());
            let cpus = ["cpus.effective", "effective_cpus"]
                .iter()
                .find_map(|file| root.text(&format!("{folder}/cpuset.{file}")))?;
            Some((folder, cpus))
        })
    }

    /// How much more this process may allocate before it meets the limit of its cgroup, or of one above it.
    pub fn own_headroom(&self, root: &Root) -> Option<u64> {
        let path = path_in(&root.text("proc/self/cgroup")?).unwrap_or("/".into());
        let headroom = |path: &Path| {
            let folder = format!("{}{}", self.memory.as_ref()?, path.display());
            let least = |files: &[&str]| {
                files.iter().filter_map(|file| root.value::<u64>(&format!("{folder}/memory.{file}"))).min()
            };
            let stat = root.text(&format!("{folder}/memory.stat")).unwrap_or_default();
            // A cgroup that has read files stays at its limit, and gives up their idle pages first.
            let idle =
                ["total_inactive_file", "inactive_file"].iter().find_map(|key| number_after(&stat, key));
            let used = least(&["current", "usage_in_bytes"])?.saturating_sub(idle.unwrap_or(0));
            Some(least(&["max", "high", "limit_in_bytes"])?.saturating_sub(used))
        };
        Path::new(&path).ancestors().filter_map(headroom).min()
    }

    pub fn is_mounted(&self) -> bool {
        self.memory.is_some()
    }
}

/// From words such as `N0=12`.
fn by_node(line: &str, unit: u64) -> ByNode<u64> {
    let amounts = line.split(' ').filter_map(|word| word.strip_prefix('N')?.split_once('='));
    amounts
        .filter_map(|(node, amount)| Some((node.parse().ok()?, unit * amount.parse::<u64>().ok()?)))
        .collect()
}
