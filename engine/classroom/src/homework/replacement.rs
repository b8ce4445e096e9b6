//! The textbook exercise: a reference string, a few frames and a policy.

use super::{Exercise, Question};
use numalab_base::{Random, Result};
use numalab_lab::Document;
use numalab_paging::replacement::{Cache, Choice, Future, Outcome, Seeing};
use serde_json::json;
use std::rc::Rc;

pub const POLICIES: [&str; 3] = ["lru", "fifo", "opt"];
const PAGES_BEYOND_FRAMES: usize = 2;

pub fn exercise(policy: &str, length: u32, frames: u32, random: &mut Random) -> Result<Exercise> {
    let (choice, page_count) = (Choice::new(policy)?, frames as usize + PAGES_BEYOND_FRAMES);
    // Every page comes once, so that something must be evicted.
    let mut pages: Vec<u32> = (0..length as usize)
        .map(|at| if at < page_count { at } else { random.below(page_count) } as u32)
        .collect();
    random.shuffle(&mut pages);
    let references: Vec<u32> = pages.iter().map(|page| page << 1).collect();
    let future = Some(Rc::new(Future::new(&references, page_count)));
    let mut cache =
        Cache::new(&choice, frames as usize, page_count, Seeing::EveryAccess, random.clone(), future);
    let (mut faults, mut worked, mut victims) = (Vec::new(), Vec::new(), Vec::new());
    for (number, &page) in (1..).zip(&pages) {
        let outcome = cache.access(page, false);
        let what = match outcome {
            Outcome::Hit { .. } => "a hit".into(),
            Outcome::Fault { victim: None, .. } => "a fault, into a free frame".into(),
            Outcome::Fault { victim: Some(victim), .. } => {
                victims.push(victim.page + 1);
                format!("a fault, which evicts page {}", victim.page + 1)
            }
        };
        faults.extend(matches!(outcome, Outcome::Fault { .. }).then_some(number));
        let held: Vec<String> = cache.resident().map(|resident| (resident.page + 1).to_string()).collect();
        worked.push(format!("Page {} is {what}. The frames hold {}.", page + 1, held.join(", ")));
    }
    let given: Vec<String> = pages.iter().map(|page| (page + 1).to_string()).collect();
    // The optimum may choose among pages that never return, which changes its victims but not when it faults.
    let second = match policy {
        "opt" => Question::new(
            "Counting from 1, which reference is the last to fault?",
            "",
            faults[faults.len() - 1],
        ),
        _ => Question::new("Which page is the last to be evicted?", "", victims[victims.len() - 1]),
    };
    let rule = match policy {
        "opt" => "will not be needed for the longest time",
        "lru" => "was used longest ago",
        _ => "was loaded first",
    };
    let document = Document::from_json(&json!({
        "version": 1,
        "lab": "paging",
        "title": "A homework problem",
        "client": { "frames": frames, "access_ns": 400_000 },
        "rack": { "servers": 2 },
        "workload": { "kind": "string", "string": given.join(" ") },
        "variants": [{ "name": policy }],
    }));
    Ok(Exercise {
        title: format!("Replacement: {} in {frames} frames", choice.entry.info.label),
        statement: format!(
            "The frames start empty. When none is free, a fault evicts the page that {rule}. These pages are read in turn."
        ),
        given,
        questions: vec![
            Question::new("How many faults are there, the first loads included?", "", faults.len() as u32),
            second,
        ],
        worked,
        scenario: Some(document.text()),
    })
}
