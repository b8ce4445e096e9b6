//! Looks a headline's facts up in the table of results, as a reader would.

use crate::common::ask;
use crate::editing::{compute, each, load};
use numalab_lab::contest::TIE;
use numalab_session::Session;
use serde_json::{Value, json};

/// The comparison of a scenario, and those of its facts that do not hold.
pub fn audit(session: &mut Session, text: &str) -> (Value, Vec<String>) {
    let shown = load(session, text)["shown"].take();
    let comparison = ask(session, json!({ "kind": "compare", "text": text }))["comparison"].take();
    let words = ["headline", "reason"].map(|key| comparison[key].as_str().unwrap()).join(" ");
    let on_stage = |row: &&Value| shown.as_array().unwrap().contains(&row["variant"]);
    let rows = Vec::from_iter(comparison["rows"].as_array().unwrap().iter().filter(on_stage));
    let mut faults = Vec::new();
    if words.contains("NaN") || words.split([' ', '×']).any(|word| word == "inf") {
        faults.push(format!("no number in: {words}"));
    }
    for fact in comparison["facts"].as_array().unwrap() {
        let row = |key: &str| *rows.iter().find(|row| row["label"] == fact[key]).expect("a run on stage");
        let (own, about) = (row("of"), fact["about"].as_array().unwrap());
        let sum = |row: &Value| -> f64 {
            about.iter().filter_map(|key| row["metrics"][key.as_str().unwrap()].as_f64()).sum()
        };
        // Beside a baseline that has failed, the table gives no speeds.
        let lead = || Some(own["speedup"].as_f64()? / row("against")["speedup"].as_f64()?);
        let mut meets_event = || {
            let (result, _) = compute(session, text, own["variant"].as_u64().unwrap() as usize);
            each(&result["events"], "title").contains(&&about[0])
        };
        let holds = match fact["kind"].as_str().unwrap() {
            "wins" => {
                let speed = |row: &Value| row["speedup"].as_f64();
                let is_fastest = rows.iter().all(|row| row["ghost"] == true || speed(row) <= speed(own));
                let is_named = words.to_lowercase().contains(&own["label"].as_str().unwrap().to_lowercase());
                let is_given = |lead: f64| {
                    [lead, 100.0 * (lead - 1.0), 100.0 * (1.0 - 1.0 / lead)]
                        .iter()
                        .any(|&form| gives(&words, form))
                };
                is_fastest && is_named && lead().is_none_or(|lead| lead > 1.0 + TIE && is_given(lead))
            }
            "ties" => own["failure"].is_null() && lead().is_none_or(|lead| lead.max(1.0 / lead) <= 1.0 + TIE),
            "finishes" => own["failure"].is_null(),
            "fails" => own["failure"].is_string(),
            "has_less" => sum(own) < sum(row("against")),
            "has_some" => sum(own) > 0.0,
            "has_none" => sum(own) == 0.0,
            "quoted" => UNITS.iter().any(|unit| gives(&words, sum(own) / unit)),
            // The events of a run without its latest change are not asked for.
            "meets_event" => own["ghost"] == true || meets_event(),
            "avoids_event" => own["ghost"] == true || !meets_event(),
            other => panic!("no check for {other}"),
        };
        faults.extend((!holds).then(|| format!("{fact} does not hold in: {words}")));
    }
    (comparison, faults)
}

/// One, percent, ms, µs, ns, KiB and MiB.
const UNITS: [f64; 7] = [1.0, 1e-2, 1e-3, 1e-6, 1e-9, 1024.0, 1024.0 * 1024.0];

/// Whether a number in the words is this value, rounded to the digits that it has.
fn gives(words: &str, value: f64) -> bool {
    words.replace(',', "").split(|letter: char| !letter.is_ascii_digit() && letter != '.').any(|number| {
        let number = number.trim_end_matches('.');
        let decimals = number.split_once('.').map_or(0, |(_, decimals)| decimals.len());
        number.parse::<f64>().is_ok() && format!("{value:.decimals$}") == number
    })
}
