//! What is refused, and in which words.

use super::support::*;
use serde_json::json;

#[test]
fn a_bad_program_names_its_key_and_its_cause() {
    for (key, value, words) in [
        ("initial_keys", json!("10 x"), "`x` is not a key from 1 to 99"),
        ("initial_keys", json!("10, 10"), "key 10 is there twice"),
        ("initial_keys", json!("1 2 3 4 5 6"), "6 keys do not fit into 5 objects"),
        ("writer", json!("insrt 20"), "Did you mean `insert`?"),
        ("writer", json!("insert"), "should have one key"),
        ("writer", json!("insert 20 remove 30"), "Put a semicolon"),
        ("writer", json!("reuse 30"), "should have no key"),
        ("writer2", json!("remove 100"), "`100` is not a key"),
        ("writer", json!("reuse; ".repeat(13)), "at most 12 operations"),
        ("reader", json!("remove 10"), "a reader cannot `remove`"),
        ("steps", json!("reader writer2"), "step 2 is `writer2`"),
        ("steps", json!("evict2:A"), "step 1 is `evict2:A`"),
        ("steps", json!("tick ".repeat(2001)), "limit of 2000"),
    ] {
        let key = format!("workload.{key}");
        let problem = Case::of("list", "bi").with(json!({ &key: value })).experiment().err().unwrap();
        assert!(problem.key.as_ref() == Some(&key) && problem.to_string().contains(words), "{problem}");
    }
}

#[test]
fn work_beyond_a_limit_is_refused_before_it_starts() {
    for (id, keys, blamed) in [
        ("list", json!({ "workload.writer": "", "workload.reader": " ; " }), "workload.reader"),
        ("list", json!({ "runtime.period_us": 1e6, "workload.step_us": 0.1 }), "workload.step_us"),
        ("hash-table", json!({ "workload.buckets": 15 }), "workload.buckets"),
        ("hash-table", json!({ "costs.miss_ns": 1e5, "workload.work_ns": 10 }), "workload.work_ns"),
    ] {
        let problem = Case::of(id, "bi").with(keys).experiment().err().unwrap();
        assert_eq!(problem.key.as_deref(), Some(blamed), "{problem}");
    }
}
