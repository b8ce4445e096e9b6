//! Processes summed by container, service, VM or cgroup, with the memory that the cgroup reports.

use super::cgroups::Group;
use super::process::Process;
use super::{RANKED, Tenants, far_bytes, foremost};
use crate::nodes::Nodes;
use crate::rates::{rounded, unix_time_s};
use crate::root::Root;
use crate::views::Tenant;
use numalab_model::machine::cpu_list;
use std::collections::{BTreeMap, BTreeSet};

impl Tenants {
    pub(super) fn groups(&mut self, root: &Root, nodes: &Nodes, span_s: f64) -> Vec<Tenant> {
        let mut by_group: BTreeMap<String, Vec<&Tenant>> = BTreeMap::new();
        for Process { seen, group, .. } in self.processes.values() {
            group.iter().for_each(|path| by_group.entry(path.clone()).or_default().push(seen));
        }
        let (before, mut groups) = (std::mem::take(&mut self.cpu_times_us), Vec::new());
        for (path, members) in by_group {
            let (mut group, now_us) = (summed(&path, &members), self.cgroups.cpu_time_us(root, &path));
            // Workers that come and go between two sweeps are in no process's time.
            if let Some(used_us) =
                now_us.zip(before.get(&path)).and_then(|(now, before)| now.checked_sub(*before))
            {
                group.cpu_pct =
                    Some(rounded(used_us as f64 / 1e4 / span_s).max(group.cpu_pct.unwrap_or(0.0)));
            }
            self.cpu_times_us.extend(now_us.map(|time| (path, time)));
            groups.push(group);
        }
        // Page cache is in no process's size, so some more are read than are kept.
        let read = foremost(groups, 2 * RANKED, |group| group).into_iter().map(|group| {
            let path = group.cgroup.clone().unwrap_or_default();
            self.with_memory(root, nodes, &path, group)
        });
        foremost(read.collect(), RANKED, |group| group)
    }

    pub(super) fn with_memory(&self, root: &Root, nodes: &Nodes, path: &str, mut group: Tenant) -> Tenant {
        match (self.cgroups.memory(root, path), nodes.only()) {
            (Some(memory), only) if memory.hugetlb_bytes.is_none() && group.hugetlb_bytes > 0 => {
                group.bytes = memory.bytes_by_node.values().sum::<u64>() + group.hugetlb_bytes;
                group.file_bytes = Some(memory.file_bytes);
                group.bytes_by_node = only.map(|only| [(only, group.bytes)].into());
                group.unread = only.is_none().then(|| {
                    "It has huge pages, and their nodes are unknown because the cgroup has no hugetlb controller.".into()
                });
            }
            (Some(memory), _) => {
                group.bytes = memory.bytes_by_node.values().sum();
                (group.file_bytes, group.hugetlb_bytes) =
                    (Some(memory.file_bytes), memory.hugetlb_bytes.unwrap_or(0));
                (group.bytes_by_node, group.unmapped_by_node) =
                    (Some(memory.bytes_by_node), memory.unmapped_by_node);
            }
            (None, Some(only)) => group.bytes_by_node = Some([(only, group.bytes)].into()),
            (None, None) => group.unread = Some("The cgroup has no memory controller.".into()),
        }
        group.memory_read_s = group.bytes_by_node.is_some().then(unix_time_s);
        Tenant { far_bytes: far_bytes(&group), ..group }
    }
}

fn summed(path: &str, members: &[&Tenant]) -> Tenant {
    let Group { kind, name, .. } = Group::of(path);
    let union = |list: fn(&Tenant) -> &str| {
        let lists = BTreeSet::from_iter(members.iter().map(|member| list(member)));
        cpu_list::format_set(lists.into_iter().flat_map(cpu_list::parse).flatten())
    };
    let mut group = Tenant {
        kind,
        name,
        pid: members.iter().max_by_key(|member| member.bytes).map_or(0, |member| member.pid),
        cgroup: Some(path.into()),
        processes: members.len() as u32,
        bytes: members.iter().map(|member| member.bytes).sum(),
        // They mostly share one segment.
        hugetlb_bytes: members.iter().map(|member| member.hugetlb_bytes).max().unwrap_or(0),
        cpu_pct: members.iter().filter_map(|member| member.cpu_pct).reduce(|a, b| rounded(a + b)),
        allowed_cpus: union(|member| &member.allowed_cpus),
        allowed_nodes: union(|member| &member.allowed_nodes),
        threads_read_s: unix_time_s(),
        ..Tenant::default()
    };
    for member in members {
        for (&node, pct) in &member.cpu_pct_by_node {
            group.cpu_pct_by_node.entry(node).and_modify(|sum| *sum = rounded(*sum + pct)).or_insert(*pct);
        }
        for (&node, count) in &member.threads_by_node {
            *group.threads_by_node.entry(node).or_default() += count;
        }
    }
    group
}
