//! Traces of a program that was already running, where a careless replay gives confident nonsense.
//!
//! Four threads, one on each node of the test guest, each read their own 64 pages.

use crate::support::{ask, assert_near, open, repository_file};
use numalab_session::Session;
use serde_json::{Value, json};

const PAGES: u64 = 256;

struct Attached {
    /// Between samples; there are 8,000.
    step_us: u64,
    period: Option<u64>,
    /// The node that a sample names, given its number and its thread.
    home: fn(u64, u64) -> Option<u64>,
    with_host: bool,
    page_size: Option<&'static str>,
}

const MISPLACED: Attached =
    Attached { step_us: 1500, period: Some(10_000), home: |_, _| Some(0), with_host: true, page_size: None };

impl Attached {
    fn compare(&self) -> Value {
        let mut csv = format!(
            "time_us,thread,cpu,address,op,node{}\n",
            if self.period.is_some() { ",period" } else { "" }
        );
        for row in 0..8000 {
            let (thread, cell) =
                (row % 4, |value: Option<u64>| value.map_or(String::new(), |value| format!(",{value}")));
            let address = 0x20_0000 + ((thread * 64 + row / 4 % 64) << 12);
            let home = (self.home)(row, thread).map_or(String::new(), |node| node.to_string());
            csv += &format!(
                "{},{thread},{thread},{address:#x},R,{home}{}\n",
                row * self.step_us,
                cell(self.period)
            );
        }
        let mut session = Session::default();
        let mut text = open(&mut session, "trace", csv, None)["opened"]["text"].take();
        if self.with_host {
            let host = repository_file("public/samples/autonuma.numactl.txt");
            text = open(&mut session, "host", host, text.as_str())["opened"]["text"].take();
        }
        let edits = json!([{ "kind": "set", "key": "page_size", "value": self.page_size }, { "kind": "show", "variants": [0, 1] }]);
        let text = ask(&mut session, json!({ "kind": "edit", "text": text, "edits": edits }))["text"].take();
        let mut comparison =
            ask(&mut session, json!({ "kind": "compare", "text": text }))["comparison"].take();
        comparison["verdict"] =
            ask(&mut session, json!({ "kind": "verdict", "text": text }))["verdict"].take();
        comparison
    }
}

#[track_caller]
fn assert_starts(text: &Value, start: &str) {
    assert!(text.as_str().unwrap().starts_with(start), "{text}");
}

fn metrics<'a>(comparison: &'a Value, label: &str) -> &'a Value {
    &comparison["rows"].as_array().unwrap().iter().find(|row| row["label"] == label).unwrap()["metrics"]
}

#[test]
fn first_touch_is_only_a_bound_and_is_never_advised() {
    let comparison = MISPLACED.compare();
    assert_starts(&comparison["headline"], "At best, First-touch");
    assert_eq!(comparison["verdict"]["policy"], "autonuma");
    assert!(
        comparison["verdict"]["text"]
            .as_str()
            .unwrap()
            .contains("on a different node from the threads that use them")
    );
}

#[test]
fn without_homes_or_first_touches_it_is_never_left_alone() {
    assert_starts(&Attached { home: |_, _| None, ..MISPLACED }.compare()["verdict"]["text"], "Cannot tell");
    assert_starts(
        &Attached { home: |_, thread| Some(thread), ..MISPLACED }.compare()["verdict"]["text"],
        "Leave it",
    );
}

#[test]
fn a_page_starts_where_a_later_sample_shows_it() {
    let comparison = Attached { home: |row, _| (row >= PAGES).then_some(0), ..MISPLACED }.compare();
    assert_eq!(metrics(&comparison, "AutoNUMA")["migrations"], 192.0);
}

#[test]
fn without_a_period_costs_are_not_set_against_single_accesses() {
    let comparison = Attached { period: None, ..MISPLACED }.compare();
    assert_eq!(metrics(&comparison, "AutoNUMA")["stall_s"], Value::Null);
    assert!(comparison["rows"][3]["speedup"].as_f64().unwrap() > 1.2, "{comparison}");
}

#[test]
fn measured_homes_are_not_set_against_invented_threads() {
    let comparison = Attached { with_host: false, ..MISPLACED }.compare();
    assert_eq!(metrics(&comparison, "As recorded")["local_pct"], Value::Null);
    assert_starts(&comparison["headline"], "This trace cannot tell");
    assert_starts(&comparison["verdict"]["text"], "Cannot tell");
}

#[test]
fn a_part_of_the_pages_does_not_stand_for_all() {
    let comparison = Attached { home: |_, thread| (thread == 0).then_some(0), ..MISPLACED }.compare();
    let recorded = metrics(&comparison, "As recorded");
    assert_near(recorded["known_home_pct"].as_f64().unwrap(), 25.0, 1e-9, "known");
    assert_eq!(recorded["stall_s"], Value::Null);
    assert_eq!(comparison["rows"][0]["bytes_per_node"], json!([null, null, null, null]));
    assert_starts(&comparison["verdict"]["text"], "Cannot tell");
}

#[test]
fn a_short_trace_of_misplaced_pages_is_not_left_alone() {
    let verdict = Attached { step_us: 100, ..MISPLACED }.compare()["verdict"]["text"].take();
    assert!(
        verdict.as_str().unwrap().contains("on a different node from the threads that use them"),
        "{verdict}"
    );
}

#[test]
fn the_recorded_placement_keeps_its_own_page_size() {
    let comparison =
        Attached { home: |_, thread| Some(thread), page_size: Some("2M"), ..MISPLACED }.compare();
    let recorded = metrics(&comparison, "As recorded");
    assert_eq!((&recorded["local_pct"], &recorded["migrations"]), (&json!(100.0), &json!(0.0)));
    assert!(metrics(&comparison, "First-touch")["local_pct"].as_f64().unwrap() < 30.0);
}
