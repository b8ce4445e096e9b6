//! The command line's promises: names, JSON keys and exit statuses.

mod support;

use serde_json::{Value, json};
use std::process::Command;
use support::{json, names, numalab};

#[test]
fn run_reports_every_variant_with_every_metric() {
    let document = json("run scenarios/placement/swaptions.toml");
    assert_eq!(names(&document), ["first-touch", "interleave", "autonuma", "carrefour"]);
    let keys = "runtime_s local_pct latency_ns latency_cycles controller_imbalance_pct link_usage_pct link_imbalance_pct mpki ipc migrations";
    assert!(keys.split(' ').all(|key| document["variants"][0]["metrics"][key].is_number()));
}

#[test]
fn run_takes_settings_a_machine_and_a_trace() {
    let changed =
        json("run local-remote --set workload.mpki=5 --seed 3 --machine public/samples/autonuma.numactl.txt");
    assert!((changed["variants"][0]["metrics"]["mpki"].as_f64().unwrap() - 5.0).abs() < 1e-9);
    assert_eq!(changed["variants"][1]["bytes_by_node"], json!({ "0": 0, "1": 100 << 20, "2": 0, "3": 0 }));
    let replayed = json("run streamcluster --input public/samples/kmeans.csv");
    assert_eq!(replayed["verdict"]["policy"], "interleave");
}

#[test]
fn replay_names_variants_as_typed_and_writes_huge_pages_out() {
    let pages = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("pages.csv");
    let mut command = Command::new(env!("CARGO_BIN_EXE_numalab"));
    command.args("replay ../../public/samples/kmeans.csv --json --policy bind:1 --policy interleave --page-size 2M --pages-csv".split(' '));
    let document: Value = serde_json::from_slice(&command.arg(&pages).output().unwrap().stdout).unwrap();
    assert_eq!(names(&document), ["bind:1", "interleave"]);
    let text = std::fs::read_to_string(pages).unwrap();
    assert!(
        text.starts_with("pid,address,node\n")
            && text.lines().skip(1).all(|row| row.contains(",0x") && row.ends_with("000,1"))
    );
    assert_eq!(json!((text.lines().count() - 1) * 4096), document["variants"][0]["bytes_by_node"]["1"]);
    assert_eq!((text.lines().count() - 1) % 512, 0);
}

#[test]
fn inspect_machine_and_reproduce() {
    let inspected = json("inspect public/samples/autonuma.perf.data");
    assert_eq!(
        (&inspected["format"], &inspected["samples"], &inspected["usable"]),
        (&json!("perf.data"), &json!(8307), &json!(true))
    );
    let machine = json("machine public/samples/autonuma.numactl.txt");
    assert_eq!(
        (&machine["nodes"][0]["cpus"], &machine["distances"][0]),
        (&json!([0, 4]), &json!([10, 16, 22, 32]))
    );
    assert_eq!(json("machine public/samples/autonuma.perf.data")["distances"], Value::Null);
    assert_eq!(json("machine scenarios/machines/cxl.toml"), json("machine cxl"));
    let claim = json("reproduce local-remote")["claims"][0].take();
    assert_eq!(
        (&claim["id"], &claim["role"], &claim["holds"]),
        (&json!("remote-penalty"), &json!("predicted"), &json!(true))
    );
}

#[test]
fn bad_input_exits_with_2_and_says_why() {
    let cases = [
        ("run streamclustr", "Did you mean `streamcluster`?"),
        ("run swaptions --set workload.mkpi=3", "Did you mean `mpki`?"),
        ("run swaptions --set workload.mpki", "expected KEY=VALUE"),
        ("run public/samples/kmeans.csv", "numalab replay"),
        ("replay LICENSE", "numalab record"),
        ("replay public/samples/autonuma.numactl.txt", "not a trace"),
        ("replay public/samples/kmeans.csv --policy interleeve", "Did you mean `interleave`?"),
        ("replay public/samples/kmeans.csv --policy bind:9", "no node 9"),
        ("replay public/samples/kmeans.csv --page-size 1G", "4K, 2M"),
        ("machine public/samples/kmeans.csv", "numactl -H"),
        ("inspect missing.data", "missing.data"),
        ("inspect docs", "folder"),
        ("run swaptions --set workload.mpki=nan", "expected a number"),
        ("replay docs/../LICENSE --pages-csv LICENSE", "overwrite"),
    ];
    for (arguments, said) in cases {
        let (status, output, errors) = numalab(arguments);
        assert!(status == 2 && output.is_empty() && errors.contains(said), "{arguments}: {status} {errors}");
    }
}

#[test]
fn a_lab_without_a_report_of_its_own_prints_its_warnings() {
    let (status, _, errors) = numalab("run ddr4-2400 --input public/samples/kmeans.csv");
    assert_eq!(status, 0, "{errors}");
    assert!(errors.contains("The trace's times are not used"), "{errors}");
}
