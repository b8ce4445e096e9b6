//! The workloads that only refer to pages: patterns, typed strings and traces.

use crate::work_support::{Watched, generate, rehearse, spec};
use numalab_base::Problem;
use numalab_model::trace::{Op, Sample, Thread, Trace, TraceKind};
use numalab_paging::work::{Job, Source, Work};
use serde_json::{Value, json};
use std::rc::Rc;

/// A thread's references by name, with a `*` on writes.
fn spelled(work: &Work, thread: usize) -> String {
    let spell = |reference: &u32| work.page_name(reference >> 1) + if reference & 1 == 1 { "*" } else { "" };
    work.references(thread).iter().map(spell).collect::<Vec<_>>().join(" ")
}

fn refusal(table: Value, threads: usize) -> Problem {
    Job::new(Source::Generated(spec(table)), threads, 0).err().expect("a refusal")
}

#[test]
fn a_loop_returns_and_a_scan_does_not() {
    let pattern =
        |kind, pages| generate(json!({ "kind": kind, "pages": pages, "references": 6, "write_pct": 0 }), 2);
    assert_eq!(spelled(&pattern("loop", 4), 0), "0 1 2 3 0 1");
    assert_eq!(spelled(&pattern("loop", 4), 1), "4 5 6 7 4 5");
    assert_eq!(spelled(&pattern("scan", 3), 0), "0 0 1 1 2 2");
    assert_eq!(spelled(&pattern("scan", 100), 0), "0 1 2 3 4 5");
    let table = json!({ "kind": "scan", "pages": 3, "references": 6, "write_pct": 100, "hot_pages": 1 });
    assert_eq!(spelled(&generate(table, 2), 1), "4* 7* 5* 7* 6* 7*");
}

#[test]
fn zipf_follows_its_law_and_its_share_of_writes() {
    let work =
        generate(json!({ "kind": "zipf", "pages": 4, "references": 100_000, "skew": 1, "write_pct": 30 }), 1);
    let share = |wanted: &dyn Fn(u32) -> bool| {
        work.references(0).iter().filter(|&&one| wanted(one)).count() as f64 / 1e5
    };
    for (page, expected) in [(0, 0.48), (1, 0.24), (2, 0.16), (3, 0.12)] {
        assert!((share(&|reference| reference >> 1 == page) - expected).abs() < 0.01, "page {page}");
    }
    assert!((share(&|reference| reference & 1 == 1) - 0.3).abs() < 0.01);
}

#[test]
fn threads_keep_to_their_own_pages_and_digest_what_they_read() {
    for kind in ["scan", "loop", "zipf", "string"] {
        let work = generate(json!({ "kind": kind, "pages": 9, "references": 500, "hot_pages": 2 }), 3);
        let digests = |contents, seed| {
            let mut memory = Watched::new(&work);
            memory.words.fill(contents);
            memory.run(&work, seed).unwrap().iter().map(|program| program.digest()).collect::<Vec<_>>()
        };
        assert_eq!(digests(0, 1), digests(0, 2), "{kind}");
        assert_ne!(digests(0, 1), digests(7, 1), "{kind}");
        assert!(work.answer.is_none());
    }
}

#[test]
fn every_write_stores_a_new_value() {
    let work = generate(json!({ "kind": "loop", "pages": 1, "references": 5000, "write_pct": 100 }), 1);
    let mut memory = Watched::new(&work);
    memory.run(&work, 0).unwrap();
    memory.written.sort();
    memory.written.dedup();
    assert_eq!(memory.written.len(), 5000);
}

#[test]
fn a_typed_string_has_names_and_marked_writes() {
    let work = generate(json!({ "kind": "string", "string": " 1 2 3w 4,A  B*,\n3W row w 1*" }), 2);
    assert_eq!([spelled(&work, 0), spelled(&work, 1)], ["1 2 3* 4 A B* 3* row w 1*"; 2]);
    assert_eq!((work.pages, work.footprints), (16, vec![8, 8]));
}

#[test]
fn a_bad_string_names_the_token_and_its_place() {
    for (string, message) in [
        (" , ", "the reference string is empty"),
        ("1 2 * 3", "reference 3, `*`, marks a write but names no page"),
        ("1, 2;3", "reference 2, `2;3`, has a `;`, but a page's name is letters and digits"),
        (
            "70120304230321201",
            "reference 1, `70120304230321201`, is longer than the 16 characters of a page's name",
        ),
    ] {
        let problem = refusal(json!({ "kind": "string", "string": string }), 1);
        assert_eq!((problem.message.as_str(), problem.key.as_deref()), (message, Some("string")));
    }
}

#[test]
fn work_beyond_the_limits_is_refused_at_its_key() {
    for (table, threads, key) in [
        (json!({ "kind": "loop", "pages": 0 }), 1, "pages"),
        (json!({ "kind": "loop", "pages": 20_000 }), 64, "pages"),
        (json!({ "kind": "scan", "hot_pages": 1_048_576 }), 1, "hot_pages"),
        (json!({ "kind": "zipf", "references": 1_000_000 }), 64, "references"),
        (json!({ "kind": "sort", "items": u32::MAX }), 1, "items"),
        (json!({ "vertices": 10, "edges": 101 }), 1, "edges"),
        (json!({ "vertices": 1_000_000, "edges": u32::MAX }), 1, "edges"),
        (json!({ "vertices": u32::MAX, "iterations": u32::MAX }), 1, "vertices"),
    ] {
        assert_eq!(refusal(table.clone(), threads).key.as_deref(), Some(key), "{table}");
    }
}

/// Of three threads, the last in a process of its own.
fn trace(accesses: impl IntoIterator<Item = (u32, u64, Op)>) -> Rc<Trace> {
    let sample = |(thread, address, op)| Sample { thread, op, ..Sample::new(0, address) };
    Rc::new(Trace {
        samples: accesses.into_iter().map(sample).collect(),
        threads: [(1, 1), (1, 2), (2, 3)]
            .map(|(pid, tid)| Thread { pid, tid, name: None, seat: None })
            .into(),
        timed: false,
        ..Trace::outline(TraceKind::Accesses)
    })
}

#[test]
fn a_long_trace_comes_through_its_slices_whole() {
    for length in [1 << 17, (1 << 17) + 1] {
        let long = trace((0..length).map(|position| (0, (position % 1000) << 12, Op::Read)));
        let expected = (0..length as u32).map(|position| (position % 1000) << 1);
        assert!(rehearse(Source::Trace(long), 1, 0).references(0).iter().copied().eq(expected));
    }
}

#[test]
fn a_traces_threads_are_dealt_out_and_its_processes_kept_apart() {
    let trace = trace([
        (0, 0x7010, Op::Read),
        (1, 0x7ff8, Op::Write),
        (2, 0x7000, Op::Unknown),
        (0, 0xa000, Op::Write),
    ]);
    let alone = rehearse(Source::Trace(trace.clone()), 1, 0);
    assert_eq!(alone.references(0)[..], [0, 1, 2, 5]);
    assert_eq!((spelled(&alone, 0).as_str(), alone.address(2)), ("0x7 0x7* 0x7 0xa*", 0xa000));

    let pair = rehearse(Source::Trace(trace.clone()), 2, 0);
    assert_eq!([spelled(&pair, 0), spelled(&pair, 1)], ["0x7 0x7 0xa*", "0x7*"]);
    Watched::new(&pair).run(&pair, 0).unwrap();
    assert_eq!(rehearse(Source::Trace(trace), 4, 0).footprints, [2, 1, 1, 0]);
}
