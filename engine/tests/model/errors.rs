//! A bad scenario names its line and key, and suggests the near miss.

use crate::support::{built_in, try_experiment};

/// Breaks the Streamcluster scenario by one replacement.
#[track_caller]
fn refused(right: &str, wrong: &str, key: &str, said: &str) {
    let text = built_in("streamcluster").replacen(right, wrong, 1);
    let line = text[..text.find(wrong).unwrap() + wrong.len()].lines().count() as u32;
    let problem = try_experiment(&text, &[]).err().expect("it should be refused");
    assert_eq!((problem.line, problem.key.as_deref().unwrap_or("")), (Some(line), key), "{problem}");
    assert!(problem.to_string().contains(said), "{problem}");
}

#[test]
fn near_misses() {
    refused("base_cpi", "base_cip", "workload.base_cip", "Did you mean `base_cpi`?");
    refused("read_pct = 70", "reads_pct = 70", "workload.phases.0.uses.1.reads_pct", "`read_pct`");
    refused("\"sliced\"", "\"slice\"", "workload.phases.0.uses.2.pattern", "`sliced`");
    refused("region = \"centres\"", "region = \"centers\"", "workload.phases.0.uses.1.region", "`centres`");
    refused("name = \"autonuma\"", "name = \"autonmua\"", "variants.2.name", "`autonuma`");
    refused("\"opteron\"", "\"opterom\"", "machine", "`opteron`");
    refused("\"carrefour\"]", "\"carefour\"]", "show", "`carrefour`");
    refused("metric = \"ipc\"", "metric = \"ipcs\"", "claims.6.metric", "`ipc`");
    refused(
        "name = \"carrefour\"",
        "name = \"carrefour\"\nparameters = { replicate = true }",
        "variants.3.parameters.replicate",
        "`replication`",
    );
}

#[test]
fn wrong_values() {
    refused("mpki = 16.87", "mpki = \"high\"", "workload.mpki", "expected a number");
    refused("mpki = 16.87", "mpki = nan", "workload.mpki", "not finite");
    refused("mpki = 16.87", "threads = 8193", "workload.threads", "maximum of 8192");
    refused("size_mib = 100", "size_mib = -1", "workload.regions.0.size_mib", "minimum");
    refused("version = 1", "version = 2", "version", "newer numalab");
    refused("name = \"autonuma\"", "name = \"bind:7\"", "variants.2.name", "Its nodes are 0-3");
    refused("name = \"autonuma\"", "name = \"recorded\"", "variants.2.name", "needs a trace");
    refused("mpki = 16.87", "mpki = = 3", "", "not valid TOML");
}

#[test]
fn changes_that_a_running_program_cannot_make() {
    let variant = "name = \"carrefour\"";
    let with = |event: &str| format!("{variant}\nevents = [{{ at_s = 1, {event} }}]");
    refused(
        variant,
        &with("set = { workload.threads = 2 }"),
        "variants.3.events.0.set",
        "cannot change in mid-run",
    );
    refused(
        variant,
        &with("move_thread = { thread = 16, node = 0 }"),
        "variants.3.events.0.move_thread.thread",
        "0 to 15",
    );
}

#[test]
fn limits_are_refused_before_any_work() {
    let message = |text: &str, settings: &[&str]| try_experiment(text, settings).err().unwrap().message;
    let text = built_in("swaptions");
    assert!(message(&format!("{text}#{}", "x".repeat(1 << 20)), &[]).contains("1 MiB"));
    assert!(message(&format!("a = {}", "[".repeat(100_000)), &[]).contains("not valid TOML"));
    assert!(message(text, &["workload.repeat=10000"]).contains("epochs"));
    let nodes = |count: u32| {
        (0..count)
            .map(|id| format!("{{ id = {id}, cpus = \"{id}\", memory_gib = 1 }}"))
            .collect::<Vec<_>>()
            .join(",")
    };
    assert!(message(text, &[&format!("machine={{ nodes = [{}] }}", nodes(129))]).contains("1 to 128"));
    assert!(try_experiment(text, &[&format!("machine={{ nodes = [{}] }}", nodes(128))]).is_ok());
}
