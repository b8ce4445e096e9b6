//! Pulling the power, recovering, and judging what comes back.

use super::Run;
use crate::database::Database;
use crate::history::History;
use crate::nvm::{Action, Counts, Damage, Memory, Moment, Nvm, Watch};
use crate::spec::{Crash, Survivors};
use crate::statement::{Change, Statement, Text};
use crate::views::CrashView;
use numalab_base::{Random, prose};
use numalab_lab::EventSource;
use std::rc::Rc;

/// The machine after its recovery, and how many commits it has kept or what is wrong.
pub type Outcome = (Result<Database, Box<Nvm>>, Result<usize, String>);

pub fn outcome_of(database: &Database, history: &History, survivors: Memory, counts: Counts) -> Outcome {
    match database.recover(survivors, counts) {
        Ok(recovered) => {
            let verdict = history.check(&recovered, &counts);
            (Ok(recovered), verdict)
        }
        Err((Damage(area), nvm)) => (
            Err(nvm),
            Err(format!(
                "Recovery finds bytes in the {} that only partly reached the device, and cannot go on.",
                area.name()
            )),
        ),
    }
}

impl Run {
    /// With the index of its period.
    pub(super) fn next_crash(&self) -> Option<(usize, f64, &Crash)> {
        let mut later = self.plan.periods.iter().enumerate().skip(self.crashed + 1);
        later.find_map(|(index, period)| Some((index, period.at_s, period.crash.as_ref()?)))
    }

    pub(super) fn watch(&self) -> Watch {
        match self.next_crash() {
            _ if self.plan.is_stepped() => Watch::EveryStep,
            Some((_, at_s, _)) => Watch::From(at_s * 1e9),
            None => Watch::Nothing,
        }
    }

    /// The next crash strikes at `moment`, when `begun` statements had begun. Recovery's moments are left with the device.
    pub(super) fn crash(&mut self, moment: &Moment, begun: usize, time_s: f64) {
        let Some((period, _, Crash { survivors, lines })) = self.next_crash() else { return };
        let mut random = Random::new(self.plan.seed, &format!("crash {period}"));
        let arrives = |line: &usize| match survivors {
            _ if lines.contains(&(*line as u32)) => true,
            Survivors::Some => random.chance(0.5),
            all_or_none => *all_or_none == Survivors::All,
        };
        let arrived: Vec<usize> = moment.unsafe_lines.iter().map(|one| one.line).filter(arrives).collect();
        let memory = moment.survivors(|line| arrived.binary_search(&line).is_ok());
        let lost = format!(
            "Of {} in the cache, {} had reached the device.",
            prose::counted(moment.unsaved_lines().count() as f64, "unsaved line"),
            arrived.len()
        );
        self.crashed = period;
        self.database.nvm.watch = self.watch();
        self.mark(time_s, EventSource::Scenario, "The power fails", lost.clone());

        let (machine, verdict) = outcome_of(&self.database, &self.history, memory.clone(), moment.counts);
        let is_whole = machine.is_ok();
        match machine {
            Ok(recovered) => self.database = recovered,
            Err(nvm) => self.database.nvm = *nvm,
        }
        let text = match &verdict {
            Ok(kept) => {
                self.history.keep(*kept);
                let counts = &mut self.database.nvm.counts;
                // What the crash has taken is no throughput.
                counts.transactions -= counts.commits - *kept as f64;
                (counts.commits, counts.acknowledged) = (*kept as f64, *kept as f64);
                kept_in_words(*kept as f64, &moment.counts)
            }
            Err(complaint) => complaint.clone(),
        };
        let nvm = &mut self.database.nvm;
        if nvm.watch == Watch::EveryStep {
            let action = Action::Told(format!("The power fails. {lost}"));
            let dark = Moment {
                action,
                why: "Whatever else the cache held is gone.",
                memory,
                unsafe_lines: Vec::new(),
                held: Default::default(),
                ..moment.clone()
            };
            nvm.moments.insert(0, Rc::new(dark));
            let (what, why) = if verdict.is_ok() {
                ("Recovered", "Every tuple has been checked against the commits.")
            } else {
                ("Data is lost", "")
            };
            nvm.tell(why, || format!("{what}. {text}"));
        }
        let recovery_s = is_whole.then(|| (nvm.counts.now_ns() - moment.counts.now_ns()) / 1e9);
        self.failure = verdict.err().map(|complaint| format!("Data is lost. {complaint}"));
        self.is_through = self.failure.is_some();
        self.client.resume(begun);
        self.crashes.push(CrashView { time_s, recovery_s, sound: self.failure.is_none(), text });
    }

    /// If the power failed now, in the middle of one more update.
    pub fn time_to_recover_s(&self) -> Option<f64> {
        let mut database = self.database.is_durable().then(|| self.database.clone())?;
        database.nvm.watch = Watch::Nothing;
        database.execute(Statement::Write(Change::Update(1, 0, Text::new("unfinished"))));
        let survivors = database.nvm.moment(Action::NoFence).survivors(|_| true);
        let recovered = database.recover(survivors, Counts::default()).ok()?;
        Some(recovered.nvm.counts.now_ns() / 1e9)
    }
}

fn kept_in_words(kept: f64, at_crash: &Counts) -> String {
    let (more, gone) = (kept - at_crash.acknowledged, at_crash.commits - kept);
    let mut sentences = vec![match at_crash.acknowledged {
        0.0 => "No commit had been acknowledged.".into(),
        1.0 => "The acknowledged commit is kept.".into(),
        all => format!("All {} acknowledged commits are kept.", prose::whole(all)),
    }];
    let unacknowledged = |count: f64, fate: &str| {
        format!(
            "{} under way {} {fate}.",
            prose::counted(count, "commit"),
            if count == 1.0 { "is" } else { "are" }
        )
    };
    sentences.extend((more > 0.0).then(|| unacknowledged(more, "kept completely")));
    sentences.extend((gone > 0.0).then(|| unacknowledged(gone, "undone completely")));
    sentences.extend((more + gone == 0.0).then(|| "Nothing unfinished is left.".into()));
    sentences.join(" ")
}
