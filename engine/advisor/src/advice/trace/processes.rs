//! Groups a trace's processes into targets. Memory that processes share is judged once, against all who use it.

use crate::advice::Target;
use crate::labels::Labels;
use numalab_base::Order;
use numalab_model::machine::HUGE_SHIFT;
use numalab_model::trace::Sample;
use numalab_model::workload::recording::Recording;
use numalab_tuning::Subject;
use std::collections::BTreeMap;

/// Two processes are one target if this share of either's requests goes to memory of the other.
pub const SHARING_SHARE: f64 = 0.1;
/// So many of the busiest targets are judged. The rest count as one, which is only protected.
pub const MOST_TARGETS: usize = 64;

pub struct Families {
    /// By target, the busiest first. Each list ascends.
    pub pids: Vec<Vec<u32>>,
    targets: BTreeMap<u32, usize>,
}

impl Families {
    /// `samples` are requests to memory, each with its page.
    pub fn new<'a>(recording: &Recording, samples: impl Iterator<Item = (&'a Sample, usize)>) -> Self {
        let (threads, layout) = (&recording.trace.threads, &recording.layout);
        let mut weights = BTreeMap::from_iter(threads.iter().map(|thread| (thread.pid, 0.0)));
        let (mut crossing, mut first_users) = (BTreeMap::new(), BTreeMap::new());
        for (sample, page) in samples.take_while(|_| threads[0].pid != threads[threads.len() - 1].pid) {
            let thread = &threads[sample.thread as usize];
            let mut owner = layout.processes[layout.region_of(page).process].pid;
            // A forked child shares its parent's pages, and a table without mappings hides shared segments. Both
            // show as processes of one name that find the same addresses on the same node. Mappings without names
            // come from a stripped trace, whose addresses say nothing.
            if owner == thread.pid && (thread.name.is_some() || sample.mapping == Sample::NO_MAPPING) {
                let place =
                    (sample.address >> HUGE_SHIFT, sample.mapping, sample.home, thread.name.as_deref());
                owner = *first_users.entry(place).or_insert(thread.pid);
            }
            *weights.entry(thread.pid).or_default() += f64::from(sample.weight);
            if owner != thread.pid {
                *crossing.entry((thread.pid, owner)).or_insert(0.0) += f64::from(sample.weight);
            }
        }
        let mut foreign = BTreeMap::new();
        crossing.iter().for_each(|(&(user, _), weight)| *foreign.entry(user).or_insert(0.0) += weight);
        let mut groups = crate::advice::Groups::default();
        // The blocks of one segment have many first users, so it is the sum that tells whether a process shares.
        for (&(user, owner), weight) in &crossing {
            if foreign[&user] >= SHARING_SHARE * weights[&user] && *weight >= 0.01 * foreign[&user] {
                groups.join(user, owner);
            }
        }
        let weight = |pids: &Vec<u32>| pids.iter().map(|pid| weights[pid]).sum::<f64>();
        let mut ranked =
            Vec::from_iter(groups.of(weights.keys().copied()).into_iter().map(|pids| (weight(&pids), pids)));
        ranked.order_by(|a, b| b.0.total_cmp(&a.0));
        let mut pids = Vec::from_iter(ranked.into_iter().map(|(_, pids)| pids));
        if pids.len() > MOST_TARGETS {
            let mut rest = pids.split_off(MOST_TARGETS).concat();
            rest.sort_unstable();
            pids.push(rest);
        }
        let targets =
            pids.iter().enumerate().flat_map(|(target, pids)| pids.iter().map(move |&pid| (pid, target)));
        Self { targets: targets.collect(), pids }
    }

    pub fn target_of(&self, pid: u32) -> usize {
        self.targets[&pid]
    }

    pub fn name(&self, target: usize, labels: Labels) -> String {
        let (pids, first) = (&self.pids[target], labels.process(self.pids[target][0]));
        match (pids.len() - 1, first.strip_suffix(')')) {
            _ if target == MOST_TARGETS => "the less busy processes".into(),
            (0, _) => first,
            (more, Some(open)) => format!("{open} and {more} more)"),
            (more, None) => format!("{first} and {more} more"),
        }
    }

    pub fn anonymise(&self, labels: Labels, targets: &mut [Target]) {
        for (index, target) in targets.iter_mut().enumerate() {
            target.name = self.name(index, labels);
            target.subject = Subject { has_hugetlb: target.subject.has_hugetlb, ..Subject::default() };
        }
    }
}
