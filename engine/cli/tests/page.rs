//! `numalab page`, on traces whose counts are known from a textbook or from the program that made them.

mod support;

use serde_json::{Value, json};
use support::{json, names, numalab};

/// The reference string of Silberschatz's *Operating System Concepts*.
const TEXTBOOK: &str = "tests/fixtures/listings/textbook.txt";
const LACKEY: &str = "tests/fixtures/listings/lackey.trace";
const MATRIX: &str = "public/samples/matrix.lackey.gz";

fn metric(document: &Value, key: &str) -> Value {
    document["variants"].as_array().unwrap().iter().map(|variant| variant["metrics"][key].clone()).collect()
}

fn faults(arguments: &str) -> Value {
    metric(&json(&format!("page {arguments}")), "faults")
}

#[test]
fn gives_the_textbooks_counts_and_leaves_unknown_what_it_cannot_know() {
    let document = json(&format!("page {TEXTBOOK} --policy fifo --policy LRU --policy opt --frames 3"));
    assert_eq!(names(&document), ["fifo", "LRU", "opt"]);
    assert_eq!(metric(&document, "faults"), json!([15, 12, 9]));
    let expected = json!({
        "faults": 15, "write_backs": null, "references": 20, "pages": 6, "fault_pct": 75.0, "runtime_s": null,
    });
    assert_eq!(document["variants"][0]["metrics"], expected);
    let (_, table, _) = numalab(&format!("page {TEXTBOOK} --policy lru --frames 3"));
    assert!(
        table.split_whitespace().collect::<Vec<_>>().ends_with(&["lru", "3", "12", "60%", "unknown"]),
        "{table}"
    );
}

#[test]
fn policies_and_sizes_may_be_listed_in_any_way() {
    for arguments in
        ["TRACE --policy fifo lru", "TRACE --policy fifo,lru", "--policy fifo --policy lru TRACE"]
    {
        assert_eq!(faults(&format!("{} --frames 3", arguments.replace("TRACE", TEXTBOOK))), json!([15, 12]));
    }
    let document = json(&format!("page {TEXTBOOK} --policy lru --frames 3,4 --frames 4294967295"));
    assert_eq!(names(&document), ["lru@3", "lru@4", "lru@4294967295"]);
    assert_eq!(metric(&document, "faults"), json!([12, 8, 6]));
    let all = faults(&format!("{TEXTBOOK} --frames 4294967295"));
    assert!(all.as_array().is_some_and(|all| all.len() >= 7 && all.iter().all(|faults| faults == 6)));
}

#[test]
fn the_shipped_trace_thrashes_down_the_columns_until_the_matrix_fits() {
    let document = json(&format!("page {MATRIX} --policy lru --frames 8,49 --curve"));
    // Filling and summing rows fault once a row, the sums' page once, and the columns at every cell.
    let thrashing = 48 + 48 + 1 + 48 * 64;
    assert_eq!(metric(&document, "faults"), json!([thrashing, 49]));
    assert_eq!(metric(&document, "write_backs"), json!([48, 0]));
    let curve = document["curve"].as_array().unwrap();
    assert_eq!(curve[1], json!({ "frames": 2, "faults": thrashing }));
    assert_eq!(curve.last().unwrap(), &json!({ "frames": 49, "faults": 49 }));
}

#[test]
fn options_change_what_is_counted() {
    let roomy = format!("{LACKEY} --policy lru --frames 9");
    assert_eq!(faults(&roomy), json!([3]));
    assert_eq!(faults(&format!("{roomy} --instructions")), json!([5]));
    assert_eq!(faults(&format!("{roomy} --page-size 2M")), json!([2]));
    assert_eq!(faults(&format!("{TEXTBOOK} --policy lru --frames 3 --page-size 2M")), json!([12]));
    // With reads unheard, LRU has only the order of loading to go by.
    assert_eq!(faults(&format!("{TEXTBOOK} --policy lru --frames 3 --seeing faults-only")), json!([15]));
    let random = |seed| faults(&format!("{MATRIX} --policy random --frames 30 --seed {seed}"));
    assert!(random(1) == random(1) && random(1) != random(2));
    let clock = |setting| faults(&format!("{TEXTBOOK} --policy clock --frames 3 --set {setting}"));
    assert_ne!(clock("clock.set_on_load=true"), clock("variants.clock.parameters.set_on_load=false"));
}

#[test]
fn only_a_sampled_trace_is_called_so() {
    let traces = [
        ("public/samples/kmeans.csv", true),
        ("public/samples/autonuma.perf.data", true),
        (&format!("{MATRIX} --thin 4"), true),
        (MATRIX, false),
    ];
    for (trace, sampled) in traces {
        let (status, _, errors) = numalab(&format!("page {trace} --policy lru --frames 64"));
        assert_eq!((status, errors.contains("is sampled")), (0, sampled), "{trace}: {errors}");
    }
}

#[test]
fn bad_input_exits_2_and_says_what_is_wrong() {
    let cases = [
        ("TRACE --policy lru --frames 0", "at least 1 frame"),
        ("TRACE --policy lru --frames -4", "whole number of frames"),
        ("TRACE --policy lru", "--frames"),
        ("TRACE --policy lur --frames 3", "no replacement policy `lur`"),
        ("TRACE --frames 3 --page-size 3K", "power of two"),
        ("TRACE --frames 3 --set clock.set_on_lod=true", "Did you mean `set_on_load`?"),
        ("TRACE --frames 3 --policy lru --set clock.set_on_load=true", "Add `--policy clock`"),
        ("TRACE --curve --policy fifo", "only for LRU"),
        ("--policy lru --frames 3", "name a trace"),
        (
            "tests/fixtures/listings/malformed.trace --frames 3",
            "line 3: expected a hexadecimal address and R or W",
        ),
        ("tests/fixtures/edge-list/snap.txt --frames 3", "a graph, not a trace"),
        ("tests/fixtures/perf-data/no-addresses.perf.data --frames 3", "perf mem record"),
        ("- --frames 3", "empty"),
    ];
    for (arguments, phrase) in cases {
        let (status, output, errors) = numalab(&format!("page {}", arguments.replace("TRACE", TEXTBOOK)));
        assert!(
            status == 2 && output.is_empty() && errors.contains(phrase),
            "{arguments}: {status} {errors}"
        );
    }
}
