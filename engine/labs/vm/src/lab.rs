//! The VM mapping lab as the API meets it.

use crate::claim_figures::ClaimFigures;
use crate::experiment::{self, Experiment};
use crate::host::{Host, MIB};
use crate::plan::{InForce, Plan};
use crate::run::Run;
use crate::spec::VmKeys;
use crate::views::{Study, StudyKind, VmCloseUp, VmResult};
use crate::{claim_keys, close_up, headline, mappers, metrics, outcome, studies};
use numalab_base::{KeepGoing, Progress, Result, Task, ratio};
use numalab_lab::contest::{Contender, Pair};
use numalab_lab::scenario::claims::Further;
use numalab_lab::scenario::edit;
use numalab_lab::study::StudyCache;
use numalab_lab::{
    CloseUp, Document, Finished, Headline, InputStore, Lab, MetricInfo, Metrics, Playback, PolicyInfo,
    RunResult, Scenario, ScenarioView, built_in, variant,
};
use serde_json::Value;
use std::rc::Rc;

#[derive(Default)]
pub struct VmMapping {
    cache: StudyCache,
    claims: ClaimFigures,
}

impl Lab for VmMapping {
    const NAME: &str = "VM mapping";
    const SCENARIOS: &[(&str, &str)] =
        built_in!("../../../../scenarios/vm": "cloud", "co-location", "distance", "stream-sizes", "churn");
    const METRICS: &[MetricInfo] = metrics::METRICS;
    type Keys = VmKeys;
    type Settings = InForce;
    type Run = Run;
    type Base = Rc<Host>;
    type Outcome = VmResult;
    type Moment = VmCloseUp;
    type StudyKind = StudyKind;
    type Study = Study;

    fn policies() -> Vec<PolicyInfo> {
        numalab_lab::infos!(mappers::REGISTRY)
    }

    fn experiment(&mut self, scenario: Scenario<VmKeys>, _: &InputStore) -> Result<Experiment> {
        let host = experiment::host_of(&scenario.spec)?;
        numalab_lab::resolve::<Self>(scenario, host, experiment::plans, variant::by_policies)
    }

    fn view(experiment: &Experiment, _: &InputStore) -> ScenarioView {
        experiment::view(experiment)
    }

    fn forget_machine(document: &mut Document) -> Result<()> {
        edit::drop_events_of_machine::<VmKeys>(document, |action| action.move_vm.is_some())?;
        let json = document.to_json();
        let mut pinned = json["workload"]["vms"]
            .as_array()
            .into_iter()
            .flatten()
            .enumerate()
            .filter(|(_, vm)| vm.get("nodes").is_some());
        pinned.try_for_each(|(index, _)| document.set(&format!("workload.vms.{index}.nodes"), &Value::Null))
    }

    /// If the key is a VM, its moves go with it.
    fn forget_key(document: &mut Document, key: &str) -> Result<()> {
        let Some(index) = key.strip_prefix("workload.vms.").and_then(|index| index.parse::<usize>().ok())
        else {
            return Ok(());
        };
        let name = document.to_json()["workload"]["vms"][index]["name"].clone();
        edit::drop_events::<VmKeys>(document, |event| {
            event.move_vm.as_ref().is_some_and(|moved| name == moved.vm)
        })
    }

    fn metrics(run: &Run) -> Metrics {
        metrics::of_run(run)
    }

    fn result(playback: &Playback<Run>, floats: &mut Vec<f32>) -> RunResult {
        outcome::result(playback, floats)
    }

    fn outcome(run: &Run) -> Self::Outcome {
        outcome::findings(run)
    }

    fn close_up(run: &Run, _: f64, _: &mut Vec<f32>) -> (CloseUp, Self::Moment) {
        close_up::close_up(run)
    }

    fn headline(shown: &[Pair<Run>]) -> Headline {
        headline::headline(shown)
    }

    fn cost(_: &Run, metrics: &Metrics) -> Option<f64> {
        ratio(1.0, metrics["relative_performance"]?)
    }

    fn are_comparable(one: &Run, other: &Run) -> bool {
        one.admits_the_same_as(other)
    }

    fn bytes_per_node(finished: &Contender<Run>) -> Vec<Option<f64>> {
        let run = finished.run;
        run.plan.host.nodes().map(|node| Some(run.residence.used_mib(node) * MIB)).collect()
    }

    fn claim_keys(plan: &Plan) -> Vec<String> {
        claim_keys::keys(&plan.work)
    }

    fn claim_figures(
        &mut self,
        experiment: &Experiment,
        finished: Finished<Run>,
        keep_going: KeepGoing,
    ) -> Result<Progress<Vec<Further>>> {
        self.claims.advance(experiment, finished, &self.cache, keep_going)
    }

    fn study(&self, plan: &Rc<Plan>, kind: StudyKind) -> Result<Task<Study>> {
        studies::start(plan, kind, &self.cache)
    }
}
