//! One sentence on who wins, and one on why, from the results alone.

use crate::run::Run;
use numalab_base::prose;
use numalab_lab::contest::{self, Pair, Race};
use numalab_lab::{FactKind, Headline, Statement};

type Contender<'a> = contest::Contender<'a, Run>;

pub fn headline(shown: &[Pair<Run>]) -> Headline {
    let all = &contest::on_stage(shown);
    let refusal = refusal(all);
    if let Some(other) = all.iter().find(|other| !other.run.admits_the_same_as(all[0].run)) {
        let admitted = |one: &Contender| one.run.vms.iter().filter(|vm| vm.total.solo > 0.0).count() as f64;
        let (first, second) = (prose::counted(admitted(all[0]), "VM"), admitted(other));
        let verdict = match admitted(all[0]) == second {
            true => format!("{} and {} admit different VMs", all[0].label, other.label),
            false => format!("{} admits {first} and {} {second}", all[0].label, other.label),
        };
        return Headline::new(
            format!("{verdict}, so their speeds cannot be compared."),
            refusal.unwrap_or_default(),
        );
    }
    let Some(first) = all.iter().find(|one| one.cost.is_some()) else {
        return Headline::new(
            "No VM runs.",
            refusal.unwrap_or_else(|| "Add one to see where it goes.".into()),
        );
    };
    let of_solo = |one: &Contender| prose::percent(100.0 * one.amount("relative_performance"));
    let (headline, reason) = match Race::of(all) {
        None => (
            Statement::new(
                format!("The VMs run at {} of their speed alone.", of_solo(first)),
                [first.quoted("relative_performance")],
            ),
            trouble(first, None),
        ),
        Some(race) if race.is_tie() => (
            race.outcome(format!(
                "The mappers tie: the VMs run at {} of their speed alone.",
                of_solo(race.winner)
            )),
            trouble(race.rival, None),
        ),
        Some(race @ Race { winner: best, rival: worst, factor: gain }) => {
            let by = if gain < 1.995 {
                format!("{:.0}% faster", 100.0 * (gain - 1.0))
            } else {
                format!("{gain:.1}× as fast")
            };
            let than = match (all.len() > 2, gain < 1.995) {
                (false, _) => String::new(),
                (true, slight) => format!(" {} {}", if slight { "than" } else { "as" }, worst.label),
            };
            (race.outcome(format!("{} runs the VMs {by}{than}.", best.label)), trouble(worst, Some(best)))
        }
    };
    Headline::new(headline, reason).or_because(refusal)
}

/// What costs `loser` most, against `winner` or else against solo runs.
fn trouble<'a>(loser: &Contender<'a>, winner: Option<&Contender<'a>>) -> Statement {
    let value = |key: &str| loser.amount(key);
    let kept = |key: &str| value(key) / winner.and_then(|winner| winner.metrics[key]).unwrap_or(1.0);
    let cores = prose::counted(value("overbooked_cores"), "core");
    let distance = match value("off_server_pct") {
        pct if pct >= 1.0 => format!("{} of requests leave their server", prose::percent(pct)),
        _ => format!("{} of requests leave their node", prose::percent(100.0 - value("local_pct"))),
    };
    let interference = match value("class_clashes") {
        0.0 => "VMs share caches and memory controllers".into(),
        nodes => format!("incompatible VMs share the cache of {}", prose::counted(nodes, "node")),
    };
    let causes = [
        ("overbooking_factor", "overbooking", format!("vCPUs take turns on up to {cores}")),
        ("distance_factor", "distance", distance),
        ("interference_factor", "interference", interference),
    ];
    let worst = causes.into_iter().min_by(|a, b| kept(a.0).total_cmp(&kept(b.0)));
    let Some((key, cause, evidence)) = worst.filter(|(key, ..)| kept(key) < 0.99) else {
        return match winner {
            Some(_) => "No single cause stands out.".into(),
            None => "Neither overbooking, distance nor interference costs them much.".into(),
        };
    };
    let mut facts = Vec::from_iter(winner.map(|winner| loser.has_less(&[key], winner)));
    facts.extend((key == "overbooking_factor").then(|| loser.fact(FactKind::HasSome, &["overbooked_cores"])));
    let text = match winner {
        Some(_) => format!("The main cause is {cause}: under {}, {evidence}.", loser.label),
        None => format!("Under {}, {cause} costs most: {evidence}.", loser.label),
    };
    Statement::new(text, facts)
}

/// Refused VMs are left out of the mean, which flatters a mapper, so they are told first.
fn refusal(all: &[&Contender]) -> Option<String> {
    let count = |one: &&Contender| one.run.vms.iter().filter(|vm| vm.refusal.is_some()).count();
    let most = all.iter().copied().rev().max_by_key(count)?;
    let (request, why) = most
        .run
        .plan
        .work
        .requests
        .iter()
        .zip(&most.run.vms)
        .find_map(|(request, vm)| Some((request, vm.refusal.as_ref()?)))?;
    let who = match count(&most) {
        1 => request.name.clone(),
        count => format!("{count} VMs, which do not count here; the first is {}", request.name),
    };
    Some(format!("{} refuses {who}. {why}", most.label))
}
