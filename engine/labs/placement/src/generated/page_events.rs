//! Draws what the kernel gets to see of a generated workload: hint faults, samples, accessed bits and
//! writes to replicated pages. Each is a Poisson process at the rate of one real page.

use super::stretch::Stretch;
use crate::kernel::{Access, Kernel};
use crate::policies::Policy;
use numalab_base::Random;
use numalab_model::workload::program::{Phase, Program};

/// More samples of one page in one epoch tell a policy nothing new, so the last stands for the rest.
const SAMPLES_PER_EPOCH: u32 = 4;

pub struct PageEvents<'a> {
    pub program: &'a Program,
    pub phase: &'a Phase,
    pub stretch: &'a Stretch,
}

/// How many events each flow causes in the stretch, and each of its threads.
struct Odds<'a> {
    phase: &'a Phase,
    /// Per flow, the running total over its threads.
    cumulative: Vec<Vec<f64>>,
    /// Per model page, the mean for one real page.
    means: Vec<f64>,
}

impl PageEvents<'_> {
    pub fn deliver(&self, kernel: &mut Kernel, policy: &mut dyn Policy, random: &mut Random) {
        let misses = |thread: usize| self.stretch.requests[thread];
        if kernel.memory.may_have_copies() {
            self.collapse_written_copies(
                kernel,
                policy,
                random,
                &self.odds(misses, |write_share| write_share),
            );
        }
        if !kernel.marked_s.is_empty() || !kernel.last_used_s.is_empty() {
            self.fault_and_reference(kernel, policy, random, &self.odds(misses, |_| 1.0));
        }
        if let Some(cycles) = kernel.sample_period_cycles {
            // A sample tags any instruction; only loads and stores have an address.
            let with_address =
                (self.phase.misses_per_instruction * (1.0 + self.program.spec.hits_per_miss)).min(1.0);
            let per_cpu = self.stretch.span_s * kernel.machine.spec.clock_ghz * 1e9 / cycles * with_address;
            self.sample(
                kernel,
                policy,
                random,
                &self.odds(|thread| per_cpu * self.stretch.cpu_shares[thread], |_| 1.0),
            );
        }
    }

    /// `of_thread` counts a thread's events; `kept` is the share of them for a flow's write share.
    fn odds(&self, of_thread: impl Fn(usize) -> f64, kept: impl Fn(f64) -> f64) -> Odds<'_> {
        let pages = &self.program.layout.pages;
        let mut means = vec![0.0; pages.len()];
        let cumulative = self.phase.flows.iter().map(|flow| {
            let mut total = 0.0;
            let running = flow.threads.iter().map(|&(thread, share)| {
                total += of_thread(thread as usize) * share * kept(flow.write_share);
                total
            });
            let running = running.collect();
            if total > 0.0 {
                flow.pages.iter().for_each(|&(page, share)| {
                    means[page as usize] += total * share / f64::from(pages[page as usize].count)
                });
            }
            running
        });
        Odds { phase: self.phase, cumulative: cumulative.collect(), means }
    }

    fn collapse_written_copies(
        &self,
        kernel: &mut Kernel,
        policy: &mut dyn Policy,
        random: &mut Random,
        writes: &Odds,
    ) {
        for (page, &mean) in writes.means.iter().enumerate().filter(|(_, mean)| **mean > 0.0) {
            if kernel.memory.copies(page).count() > 0
                && random.first_arrival(mean).is_some()
                && let Some(write) = writes.draw(page, 1.0, kernel, random)
            {
                kernel.collapse(&write);
                policy.collapsed(page);
            }
        }
    }

    fn fault_and_reference(
        &self,
        kernel: &mut Kernel,
        policy: &mut dyn Policy,
        random: &mut Random,
        misses: &Odds,
    ) {
        let mut faults = Vec::new();
        for (page, &mean) in misses.means.iter().enumerate().filter(|(_, mean)| **mean > 0.0) {
            let marked = kernel.marked_s.get(page).is_some_and(Option::is_some);
            if (marked || !kernel.last_used_s.is_empty())
                && let Some(at) = random.first_arrival(mean)
            {
                let time_s = kernel.now_s + at * self.stretch.span_s;
                kernel.last_used_s.get_mut(page).into_iter().for_each(|used_s| *used_s = time_s as f32);
                if marked {
                    faults.extend(
                        misses.draw(page, 1.0, kernel, random).map(|access| Access { time_s, ..access }),
                    );
                }
            }
        }
        faults.sort_by(|a, b| a.time_s.total_cmp(&b.time_s));
        for fault in faults {
            if let Some(waited_s) = kernel.take_mark(&fault) {
                policy.hint_fault(&fault, waited_s, kernel);
            }
        }
    }

    fn sample(&self, kernel: &mut Kernel, policy: &mut dyn Policy, random: &mut Random, samples: &Odds) {
        let mut drawn = Vec::new();
        for (page, &mean) in samples.means.iter().enumerate().filter(|(_, mean)| **mean > 0.0) {
            let mut left = mean;
            for number in 1..=SAMPLES_PER_EPOCH {
                let Some(at) = random.first_arrival(left) else { break };
                left *= 1.0 - at;
                let count = if number == SAMPLES_PER_EPOCH { 1.0 + left } else { 1.0 };
                drawn.extend(samples.draw(page, count, kernel, random).map(|access| (access, count)));
            }
        }
        // A policy's table can fill up, so the order must favour no page.
        random.shuffle(&mut drawn);
        drawn.iter().for_each(|(access, count)| policy.sample(access, *count, kernel));
    }
}

impl Odds<'_> {
    /// Who causes an event on the page. It is a write if any of the `count` that it stands for is.
    fn draw(&self, page: usize, count: f64, kernel: &Kernel, random: &mut Random) -> Option<Access> {
        let flows = &self.phase.flows_of_page[page];
        let total = |flow: u32| self.cumulative[flow as usize].last().copied().unwrap_or(0.0);
        let chosen = if flows.len() == 1 {
            0
        } else {
            random.weighted(flows.iter().map(|&(flow, share)| share * total(flow)))?
        };
        let index = flows[chosen].0;
        let (flow, target) = (&self.phase.flows[index as usize], random.unit() * total(index));
        let position = self.cumulative[index as usize].partition_point(|&running| running <= target);
        let thread = flow.threads.get(position)?.0 as usize;
        let reads_only =
            if count == 1.0 { 1.0 - flow.write_share } else { libm::pow(1.0 - flow.write_share, count) };
        Some(Access {
            page,
            thread,
            node: kernel.thread_node(thread)?,
            write: !random.chance(reads_only),
            time_s: kernel.now_s,
        })
    }
}
