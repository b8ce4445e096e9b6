//! Turns proposals and replays into the verdict: which actions stand, or why there are none.

use super::code_fix::CodeFix;
use super::portable;
use crate::advice::candidates::change_for;
use crate::advice::safety::{Obstacle, obstacle};
use crate::advice::search::{WORTHWHILE_GAIN_PCT, WORTHWHILE_SAVING};
use crate::advice::situation::WELL_PLACED_PCT;
use crate::advice::{
    Action, Fit, Gain, Load, Outcome, Prediction, Proposal, Proposals, Situation, Standing, Verdict,
};
use crate::code::SerialFill;
use crate::labels::Labels;
use numalab_base::{Order, prose};
use numalab_model::trace::Sample;
use numalab_model::workload::recording::{Recording, reaches_memory};
use numalab_placement::fidelity::Fidelity;
use numalab_placement::score::{Contender, Score};
use numalab_readers::RecordingCommand;
use numalab_tuning::{Invocation, Memory};

/// On a trace of faults, an action must make so many more points of them local.
const WORTHWHILE_LOCAL_POINTS: f64 = 10.0;
/// Moves of whole processes learn nothing from single pages, so this many requests with a known node can judge them.
const ENOUGH_REQUESTS: usize = 1000;
/// Seconds a second. With less stall than this, that is the reason to give for leaving things alone.
const NEGLIGIBLE_STALL: f64 = 5.0 * WORTHWHILE_SAVING;
/// Of the samples of a page that was sampled before, so many come from the same thread as last time.
const PRIVATE_SHARE: f64 = 0.7;
const LISTING_COMMAND: &str = "numactl -H > machine.txt";

pub struct Evidence<'a> {
    pub recording: &'a Recording,
    pub labels: Labels<'a>,
    pub serial_fills: &'a [SerialFill],
    /// The target whose code those are in.
    pub filled_target: Option<usize>,
    pub fidelity: Fidelity,
    pub situation: &'a Situation,
    pub proposals: &'a Proposals,
    /// The rows of the what-if table. The first is today's.
    pub replays: &'a [Contender<'a>],
    pub predictions: Vec<Prediction>,
    /// The row that replays the proposals.
    pub advised: Option<usize>,
}

impl Evidence<'_> {
    pub fn verdict(self) -> Verdict {
        if portable::is_too_brief(&self.recording.trace) {
            return Verdict { predictions: self.predictions, ..portable::too_brief() };
        }
        let mut verdict = self.untellable().unwrap_or_else(|| match self.recording.is_faults() {
            true => self.judge_faults(),
            false => self.with_code_fix(self.judge_accesses()),
        });
        if self.recording.trace.is_elsewhere {
            verdict = portable::on_other_machine(verdict, self.labels, self.fidelity.first_touches_known);
        } else if self.situation.machine_is_assumed && !self.fidelity.homes_without_threads {
            verdict = self.on_assumed_machine(verdict);
        }
        self.name_the_program(&mut verdict.commands);
        let machine = &self.situation.machine;
        let idle = machine.cpu_nodes().map(|node| machine.idle_ns(node, machine.nearest_memory(node)));
        verdict.ideal_latency_ns = idle.reduce(f64::min).filter(|_| self.predictions[0].latency_ns.is_some());
        verdict.cost = self.cost();
        verdict.predictions = self.predictions;
        for row in &mut verdict.predictions {
            let advised = verdict.actions.last().filter(|_| row.standing == Standing::Advised);
            row.gain = row
                .gain
                .map(|gain| gain.with_model_error(advised.map_or(&row.policy, |action| &action.policy)));
        }
        let has_setting = verdict.actions.iter().any(|action| !action.recipes.is_empty());
        if !has_setting || verdict.actions.iter().any(Action::is_host_wide) {
            verdict.predictions.retain(|row| row.standing != Standing::Advised);
        }
        verdict
    }

    /// The commands that record again are written for any program. A trace of just one says which.
    fn name_the_program(&self, commands: &mut [String]) {
        let [only] = &self.situation.targets[..] else { return };
        let placeholder = Invocation::default().line;
        for command in commands.iter_mut().filter(|command| command.contains(" record ")) {
            if let Some(recorder) = command.strip_suffix(&placeholder) {
                *command = format!("{recorder}{}", only.subject.invocation.line);
            }
        }
    }

    fn cost(&self) -> &'static str {
        if self.fidelity.load_known { "memory stall" } else { "latency" }
    }

    /// With the command that records what is missing.
    fn cannot_tell(&self, why: &str) -> Verdict {
        let lines = numalab_readers::better_recording(&self.recording.trace);
        let has_choice = lines.len() > 1;
        let headed = |line: RecordingCommand| {
            has_choice.then(|| format!("# {}", line.hosts)).into_iter().chain([line.command])
        };
        Verdict::cannot_tell(why, lines.into_iter().flat_map(headed).collect())
    }

    fn needs_listing(why: &str) -> Verdict {
        Verdict::cannot_tell(why, vec![LISTING_COMMAND.into()])
    }

    fn on_assumed_machine(&self, verdict: Verdict) -> Verdict {
        let name = &self.situation.machine.spec.name;
        let (role, remedy) = match self.recording.cpus.is_empty() {
            true => (
                "if the threads are spread evenly over its nodes",
                "To be sure, record a trace that has CPU numbers, and add the output of `numactl -H` from the host.",
            ),
            false => ("which stands in for the host", "Add the output of `numactl -H` from the host."),
        };
        let assumption = format!("the machine “{name}”, {role}");
        let text = verdict.text.trim_start_matches("Leave it as it is: ").trim_start_matches("Cannot tell: ");
        match verdict.outcome {
            Outcome::Change => {
                let scope = format!("This advice is for {assumption}.");
                let remarks = format!("{scope} {remedy} {}", verdict.remarks).trim_end().into();
                Verdict { text: format!("{scope} {text} {remedy}"), remarks, ..verdict }
            }
            Outcome::CannotTell => {
                Verdict { text: format!("Cannot tell, on {assumption}: {text}"), ..verdict }
            }
            _ => Self::needs_listing(&format!(
                "nothing is worth changing on {assumption}. The real host may differ. {remedy}"
            )),
        }
    }

    /// Where no replay could change the answer.
    fn untellable(&self) -> Option<Verdict> {
        let (recording, fidelity) = (self.recording, self.fidelity);
        let requests = || recording.trace.samples.iter().filter(|sample| reaches_memory(sample));
        if recording.is_faults() && !recording.shows_balancing() {
            return Some(self.only_first_touches());
        }
        if let Some(verdict) = portable::too_few_ticks(&recording.trace) {
            return Some(verdict);
        }
        if self.has_one_node() && self.serial_first_touch().is_none() {
            return Some(self.on_one_node());
        }
        if let Some(verdict) = portable::plain_answer(self.labels) {
            return Some(verdict);
        }
        if recording.trace.is_elsewhere && !fidelity.first_touches_known && self.serial_fills.is_empty() {
            return Some(portable::without_action(self.labels, false, None));
        }
        if recording.trace.samples.len() >= ENOUGH_REQUESTS && requests().next().is_none() {
            return Some(Verdict::leave(
                "every sampled access was served by a cache, so no placement can help.",
            ));
        }
        if fidelity.homes_without_threads && recording.cpus.is_empty() {
            return Some(self.cannot_tell(
                "the trace does not show which nodes its threads ran on. Record it with CPU numbers, and add the output of `numactl -H` from the host.",
            ));
        }
        if fidelity.homes_without_threads {
            return Some(Self::needs_listing(
                "the trace does not say which CPUs belong to which node. Add the output of `numactl -H` from the host.",
            ));
        }
        let is_located = |sample: &&Sample| sample.home.is_some() || sample.source.is_memory();
        let can_move_processes = requests().filter(is_located).nth(ENOUGH_REQUESTS).is_some();
        (fidelity.too_sparse && !can_move_processes).then(|| self.too_sparse())
    }

    fn has_one_node(&self) -> bool {
        self.situation.machine.nodes.len() == 1
    }

    fn only_first_touches(&self) -> Verdict {
        let one_node =
            " This host has one node, so the question is how the program would run on a host with several.";
        let host = if self.has_one_node() { one_node } else { "" };
        let suspect = self.serial_first_touch().unwrap_or(
            "If one thread fills data that all threads then read, this trace would still look fully local.",
        );
        self.cannot_tell(&format!("the trace has only first touches, which do not show which threads use the pages later.{host} {suspect} Record the program's accesses."))
    }

    fn on_one_node(&self) -> Verdict {
        let trace = &self.recording.trace;
        let mut verdict = Verdict::leave("the machine has one node, so placement cannot matter there.");
        if self.fidelity.first_touches_known && trace.is_portable() {
            verdict
                .add("For advice on a machine with several nodes, add that machine's `numactl -H` output.");
        } else if trace.capture.timer.is_some() && !trace.is_elsewhere {
            verdict.add("For advice on a machine with several nodes, record the program from its start. If it reads its data from files, record with `sudo`.");
        }
        verdict
    }

    fn too_sparse(&self) -> Verdict {
        self.cannot_tell(
            "most pages were sampled only once, which does not show how they are used. Record more samples, while the program is under load.",
        )
    }

    /// What to say of the classic bug, if the trace shows it.
    fn serial_first_touch(&self) -> Option<&'static str> {
        self.recording.serial_first_toucher().filter(|_| self.fidelity.first_touches_known).map(|_| {
            "One thread first touched nearly all the memory, which puts it on one node. If other threads use it, fill it \
             in parallel, or time the program under `numactl --interleave=all`."
        })
    }

    /// The rows of this standing that save a worthwhile share of today's cost, the best first.
    fn gainers(&self, standing: Standing) -> impl Iterator<Item = (usize, Gain)> {
        let rows = self.predictions.iter().enumerate().filter(|(_, row)| row.standing == standing);
        let mut gainers = Vec::from_iter(rows.filter_map(|(at, row)| Some((at, row.gain?))));
        gainers.retain(|(_, gain)| gain.pct >= WORTHWHILE_GAIN_PCT);
        gainers.order_by(|a, b| b.1.pct.total_cmp(&a.1.pct));
        gainers.into_iter()
    }

    fn judge_accesses(&self) -> Verdict {
        if !self.fidelity.too_sparse && self.replays[0].cost.is_none() {
            return self.cannot_tell("the trace shows the node of too few of its pages.");
        }
        let replayed = self.advised.and_then(|row| self.predictions[row].gain);
        let stands = self.fidelity.too_sparse || replayed.is_some_and(|gain| gain.low_pct > 0.0);
        let advised_pct = replayed.filter(|_| stands).map_or(0.0, |gain| gain.pct);
        let mut verdict = match self.host_wide(advised_pct) {
            Some(proposal) => Verdict::with_actions(vec![self.host_wide_action(proposal)]),
            None if stands && !self.proposals.changes.is_empty() => Verdict::with_actions(self.actions()),
            None => self.without_action(replayed),
        };
        if verdict.outcome == Outcome::Change {
            for blocked in self.proposals.blocked.iter().take(2) {
                verdict.add(&blocked.text(self.situation));
            }
        }
        if let Some(ideal) =
            self.first_touch_bound().filter(|ideal| ideal.pct - advised_pct >= WORTHWHILE_GAIN_PCT)
        {
            verdict.add(&format!(
                "Many pages are on a different node from the threads that use them. If each thread first touched its own data, {} could fall by up to {:.0}%.",
                self.cost(),
                ideal.pct
            ));
        }
        verdict
    }

    fn with_code_fix(&self, meanwhile: Verdict) -> Verdict {
        let gain = self.gainers(Standing::Code).next().map(|(_, gain)| gain);
        let gain = gain.filter(|gain| gain.low_pct > 0.0 && !self.waits_little());
        let Some((gain, target)) = gain.zip(self.filled_target) else {
            let unseen = self.serial_fills.iter().find(|fill| fill.has_fleeting_users(self.labels));
            let unseen = unseen.filter(|_| {
                meanwhile.outcome == Outcome::Leave && self.recording.trace.capture.timer.is_some()
            });
            return unseen.map_or(meanwhile, |fill| portable::too_fleeting(fill, self.labels));
        };
        let (fills, target) = (self.serial_fills, &self.situation.targets[target]);
        let gain = gain.with_model_error("first-touch");
        CodeFix { fills, labels: self.labels, target, gain, cost: self.cost() }.before(meanwhile)
    }

    /// It is replayed only where the actions leave much remote, so the verdict asks for it only there.
    fn first_touch_bound(&self) -> Option<Gain> {
        let (_, gain) = self.gainers(Standing::Bound).next()?;
        (self.leaves_much_remote() && !self.waits_little() && self.serial_fills.is_empty()).then_some(gain)
    }

    fn waits_little(&self) -> bool {
        self.situation.load == Load::Sampled && self.proposals.stall < NEGLIGIBLE_STALL
    }

    fn leaves_much_remote(&self) -> bool {
        self.proposals.after.has_much_remote()
    }

    /// With one target, the replay's figures are the action's own, and they are the more exact.
    fn actions(&self) -> Vec<Action> {
        let replayed = |proposal: &Proposal| {
            let row = self.advised.filter(|_| self.situation.targets.len() == 1)?;
            self.with_figures_of(row, proposal.clone())
        };
        let proposals = self.proposals.changes.iter();
        proposals
            .map(|proposal| Action::new(self.situation, &replayed(proposal).unwrap_or(proposal.clone())))
            .collect()
    }

    fn with_figures_of(&self, row: usize, proposal: Proposal) -> Option<Proposal> {
        let both = |figure: fn(&Prediction) -> Option<f64>| {
            [&self.predictions[0], &self.predictions[row]].map(figure)
        };
        Some(Proposal {
            gain: self.predictions[row].gain?,
            latency_ns: both(|row| row.latency_ns),
            slowest_node_ns: both(|row| row.slowest_node_ns),
            local_pct: both(|row| row.local_pct),
            ..proposal
        })
    }

    /// A policy that moves single pages, if it beats the actions. A replay moves only the sampled pages and so
    /// understates what moving costs, which is why it must lead by a margin.
    fn host_wide(&self, advised_pct: f64) -> Option<Proposal> {
        let is_on_already = self.replays[0]
            .metric("migrations")
            .is_some_and(|pages| pages > 0.01 * self.recording.layout.pages.len() as f64);
        // Nothing is known of another machine's settings or its other programs.
        if is_on_already || self.recording.trace.is_elsewhere || !self.leaves_much_remote() {
            return None;
        }
        // Nor is the whole host changed while one more file could clear a better move.
        let doubted =
            self.proposals.blocked.iter().filter(|blocked| blocked.obstacles.iter().any(Obstacle::is_doubt));
        let advised_pct = doubted.map(|blocked| blocked.gain_pct).fold(advised_pct, f64::max);
        let leads = |gain: &Gain| advised_pct == 0.0 || gain.pct >= advised_pct + WORTHWHILE_GAIN_PCT;
        let mut leaders = self.gainers(Standing::Stock).filter(|(_, gain)| leads(gain));
        leaders.find_map(|(row, gain)| self.host_wide_proposal(row, gain))
    }

    /// The row's policy, if it is a setting of the whole host that can act, and gains enough.
    fn host_wide_proposal(&self, row: usize, gain: Gain) -> Option<Proposal> {
        let (choice, situation) = (self.replays[row].policy(), self.situation);
        let change =
            change_for(choice, &situation.machine, &situation.targets[0]).filter(|own| own.is_host_wide())?;
        let saving = gain.pct / 100.0 * self.proposals.stall;
        let can_act = self.predictions[row].fit == Fit::Fits && !self.predictions[row].recipes.is_empty();
        let is_worthwhile =
            gain.low_pct > 0.0 && (situation.load == Load::Unknown || saving >= WORTHWHILE_SAVING);
        // The replay moves every process's pages, so it is right only if balancing can move all that are remote.
        let (remote, local): (Vec<usize>, Vec<usize>) =
            (0..situation.targets.len()).partition(|&target| situation.is_much_remote(target));
        let skips = remote.iter().any(|&target| obstacle(situation, target, &change).is_some());
        // Real timings show gains on data that a thread has to itself, and losses as often as not on shared data.
        let skips = skips || change.memory == Memory::Balance && !self.is_mostly_private();
        let proposal = Proposal {
            target: *remote.first()?,
            policy: choice.typed.clone(),
            worse_off: local.into_iter().map(|target| (target, None)).collect(),
            instead_of: None,
            latency_ns: [None; 2],
            slowest_node_ns: [None; 2],
            local_pct: [None; 2],
            change,
            gain,
            saving,
        };
        self.with_figures_of(row, proposal).filter(|_| can_act && is_worthwhile && !skips)
    }

    fn is_mostly_private(&self) -> bool {
        let (recording, mut repeats) = (self.recording, [0.0; 2]);
        let mut last_threads = vec![None; recording.layout.pages.len()];
        for (at, sample) in recording.trace.samples.iter().enumerate() {
            if !recording.is_first_touch(at) && reaches_memory(sample) {
                let last = last_threads[recording.pages[at] as usize].replace(sample.thread);
                last.into_iter().for_each(|last| repeats[usize::from(last == sample.thread)] += 1.0);
            }
        }
        repeats[1] >= PRIVATE_SHARE * (repeats[0] + repeats[1])
    }

    fn host_wide_action(&self, proposal: Proposal) -> Action {
        let mut action = Action::new(self.situation, &proposal);
        if !self.fidelity.load_known {
            action.text +=
                " The trace has no sampling period, so this gain leaves out the cost of moving the pages.";
        }
        action
    }

    /// That nothing gains means "leave it" only if the trace could have shown a gain.
    fn without_action(&self, replayed: Option<Gain>) -> Verdict {
        let (fidelity, stall) = (self.fidelity, self.proposals.stall);
        if let Some(verdict) = Verdict::blocked(self.situation, &self.proposals.blocked) {
            return verdict;
        }
        if let Some(gain) = replayed.filter(|gain| gain.pct >= WORTHWHILE_GAIN_PCT) {
            let text = format!(
                "Too close to call: the best change should cut {} by {}, so it could also make things worse.",
                self.cost(),
                gain.text()
            );
            let confirm = self.actions().into_iter().find_map(|action| action.confirm);
            return Verdict { confirm, ..Verdict::without_action(Outcome::TooClose, text) };
        }
        if self.recording.trace.is_elsewhere {
            let local_pct = self.predictions[0].local_pct;
            return portable::without_action(self.labels, fidelity.first_touches_known, local_pct);
        }
        let no_setting =
            Verdict::leave(&format!("no setting of stock Linux would cut {} by 5% or more.", self.cost()));
        let has_policy = self.situation.targets.iter().any(|target| target.has_policy);
        if self.waits_little() {
            Verdict::leave(&format!(
                "all its threads together wait for memory only about {} in each minute, so there is little to gain.",
                prose::duration(60.0 * stall)
            ))
        } else if fidelity.is_optimistic_for(self.replays[0].policy()) {
            self.cannot_tell(
                "the trace does not show which nodes its pages are on, and may lack their first touches. So the current placement is only a guess. Record again with physical addresses.",
            )
        } else if fidelity.too_sparse && self.leaves_much_remote() {
            self.too_sparse()
        } else if has_policy && self.first_touch_bound().is_some() {
            self.cannot_tell(
                "the program has a memory policy, which keeps its pages from going to the threads that use them. Start it without that policy, and record it again.",
            )
        } else if self.first_touch_bound().is_some() {
            no_setting
        } else if !fidelity.load_known {
            self.cannot_tell(
                "no change would make more accesses local. The trace has no sampling period, so it cannot show whether a node is overloaded.",
            )
        } else if fidelity.too_short && self.leaves_much_remote() {
            self.cannot_tell("no fixed policy helps, and the trace is too short to show what AutoNUMA would do. Record ten seconds or more.")
        } else {
            no_setting
        }
    }

    /// Repeat faults come from automatic balancing, so that is what the host runs today.
    fn judge_faults(&self) -> Verdict {
        let congestion = "Page faults do not show whether a node is overloaded, which is what interleaving fixes. To check that, record accesses.";
        let Some(now) = self.predictions[0].local_pct else {
            return self.cannot_tell("the trace shows the node of too few of its pages.");
        };
        let advised = self.advised.and_then(|row| self.predictions[row].local_pct);
        if let Some(then) = advised.filter(|then| *then > now + WORTHWHILE_LOCAL_POINTS) {
            let mut verdict = Verdict::with_actions(self.actions());
            verdict.add(&format!(
                "{then:.0}% of the hint faults would be local, against {now:.0}% with AutoNUMA. (AutoNUMA causes hint faults to see which node uses a page.) Faults do not show whether memory is the bottleneck, so time the program before and after."
            ));
            return verdict;
        }
        let balanced = format!("{now:.0}% of the hint faults (AutoNUMA's samples of page use) are local");
        if let Some(bug) = self.serial_first_touch() {
            return self.cannot_tell(&format!("{balanced}, so keep AutoNUMA on. {bug} {congestion}"));
        }
        let is_without = |row: &&Prediction| row.policy == "first-touch" && row.standing != Standing::Today;
        let without = self.predictions.iter().find(is_without).and_then(|row| row.local_pct);
        match without.filter(|_| self.leaves_much_remote() || now < WELL_PLACED_PCT) {
            Some(then) if now > then + WORTHWHILE_LOCAL_POINTS => Verdict::leave(&format!(
                "keep AutoNUMA on. With it, {balanced}. Without it, {then:.0}% would be. {congestion}"
            )),
            _ if now >= WELL_PLACED_PCT => Verdict::leave(&format!("{balanced}. {congestion}")),
            _ => self
                .cannot_tell(&format!("{balanced}, and no change is clearly better or worse. {congestion}")),
        }
    }
}
