use crate::{ask, ask_in, builtin, file, refusal};
use numalab_base::Random;
use numalab_paging::replacement::{Choice, Seeing, replay};
use numalab_session::Session;
use serde_json::{Map, Value, json};

/// A built-in scenario with one of its own variants and a script.
fn race(scenario: &str, rival: &str, source: &str) -> Value {
    let variants = json!([{ "name": rival }, { "name": "script", "parameters": { "source": source } }]);
    let edits = [("claims", json!(null)), ("show", json!(null)), ("variants", variants)];
    let edits = edits.map(|(key, value)| json!({ "kind": "set", "key": key, "value": value }));
    let edited = ask(json!({ "kind": "edit", "text": builtin(scenario), "edits": edits }));
    if edited["kind"] == "failed" {
        edited
    } else {
        ask(json!({ "kind": "compare", "text": edited["text"] }))
    }
}

fn metrics(reply: &Value) -> [&Value; 2] {
    [0, 1].map(|row| &reply["comparison"]["rows"][row]["metrics"])
}

/// Why a script is refused, or why its run stops.
fn error(scenario: &str, source: &str) -> String {
    let reply = race(scenario, if scenario == "belady" { "lru" } else { "interleave" }, source);
    if reply["kind"] == "failed" {
        return refusal(&reply).1;
    }
    assert!(metrics(&reply)[1]["runtime_s"].is_null(), "{source}");
    reply["comparison"]["rows"][1]["failure"].to_string()
}

#[test]
fn scripted_lru_and_fifo_count_exactly_as_the_built_ins() {
    numalab_classroom::script::install();
    for seed in 0..40 {
        let mut random = Random::new(seed, "references");
        let (pages, frames) = (2 + random.below(60), 1 + random.below(24));
        let references: Vec<u32> = (0..1500).map(|_| random.below(2 * pages) as u32).collect();
        let seeing = if seed % 2 == 0 { Seeing::EveryAccess } else { Seeing::FaultsOnly };
        for name in ["lru", "fifo"] {
            let source = Map::from_iter([(
                "source".into(),
                file(&format!("scenarios/scripts/paging/{name}.rhai")).into(),
            )]);
            let choices = [Choice::new(name).unwrap(), Choice::new("script").unwrap().with(&source).unwrap()];
            let [built_in, scripted] =
                choices.map(|choice| replay(&choice, &references, pages, frames, seeing, 0));
            assert_eq!(scripted, built_in, "{name}, seed {seed}");
        }
    }
    let reply = race("raid", "lru", &file("scenarios/scripts/paging/lru.rhai"));
    assert!(metrics(&reply)[0]["faults"].as_f64().unwrap() > 1000.0);
    assert_eq!(metrics(&reply)[1], metrics(&reply)[0]);
}

#[test]
fn a_placement_script_gets_the_built_ins_results_and_pays_their_costs() {
    for (rival, source) in
        [("first-touch", "fn place(t) { t.node }"), ("interleave", "fn place(t) { t.page % nodes() }")]
    {
        let reply = race("handoff", rival, source);
        assert!(metrics(&reply)[0]["runtime_s"].is_number());
        assert_eq!(metrics(&reply)[1], metrics(&reply)[0], "{rival}");
    }
    let watching = race("local-remote", "first-touch", "fn sample(access) {}");
    let [plain, sampled] = metrics(&watching).map(|metrics| metrics["runtime_s"].as_f64().unwrap());
    assert!(sampled > plain * 1.002, "sampling is not free: {sampled} against {plain}");
    for (template, counted) in [("scan", "hint_faults"), ("follow", "migrations"), ("copy", "replications")] {
        let reply = race(
            "streamcluster",
            "first-touch",
            &file(&format!("scenarios/scripts/placement/{template}.rhai")),
        );
        let own = metrics(&reply)[1];
        assert!(
            own[counted].as_f64().unwrap() > 0.0 && own["kernel_pct"].as_f64().unwrap() > 0.0,
            "{template}: {own}"
        );
    }
}

#[test]
fn seeking_back_in_a_scripted_run_equals_playing_to_there() {
    let source = "fn start() { this.n = 0; } fn tick() { this.n += 1; migrate(random(pages()), this.n % nodes()); print(`${this.n}`); }";
    let text =
        format!("{}\n[[variants]]\nname = \"script\"\nparameters.source = '{source}'", builtin("handoff"));
    let close_ups = |times: &[f64]| {
        let mut session = Session::default();
        let run =
            ask_in(&mut session, json!({ "kind": "load", "text": text }))["outcome"]["scenario"]["variants"]
                [4]["run"]
                .clone();
        times
            .iter()
            .map(|time| ask_in(&mut session, json!({ "kind": "close_up", "run": run, "time_s": time })))
            .last()
            .unwrap()
    };
    assert_eq!(close_ups(&[50.0, 20.5]), close_ups(&[20.5]));
    assert_eq!(close_ups(&[20.5])["close_up"]["readings"][0]["detail"], "20");
}

#[test]
fn errors_name_their_line_and_runaways_are_stopped() {
    let evicting = |body: &str| format!("fn evict() {{\n  {body}\n}}");
    for (source, words) in [
        (evicting("let x = ;"), "Line 2 of the script"),
        (evicting("nope"), "Line 2 of the script"),
        (evicting("1 / 0"), "Line 2 of the script: Division by zero"),
        (evicting("loop {}"), "Line 2 of the script: it takes too long"),
        (evicting("try { loop {} } catch {} 0"), "it takes too long"),
        (evicting("let a = [0]; loop { a += a; }"), "Line 2 of the script: it keeps more than"),
        (evicting("let a = []; a.pad(1000000000, 0); 0"), "it keeps more than"),
        (evicting("let s = \"x\"; loop { s += s; }"), "it keeps more than"),
        (
            evicting("let a = []; a.pad(5000, 0); let b = a; for i in 0..5000 { b[i] = a; }"),
            "it keeps more than",
        ),
        (evicting("let a = []; loop { a = [a]; }"), "Line 2 of the script: it nests"),
        (evicting("this.n += 1; 0"), "has not been set"),
        (evicting("evict()"), "nested more than"),
        (evicting("77"), "Line 1 of the script: `evict` gave 77, which is not a page in memory"),
        (evicting(""), "`evict` gave nothing"),
        (evicting("import \"x\"; 0"), "Line 2 of the script"),
        (evicting("eval(\"0\")"), "Line 2 of the script"),
        (evicting("sleep(100); 0"), "there is no function `sleep`"),
        (evicting("timestamp(); 0"), "there is no function `timestamp`"),
        (evicting("let a = [1]; a.shfit()"), "there is no function `shfit`. Did you mean `shift`?"),
        ("\nfn evcit() { 0 }".into(), "Did you mean `evict`?"),
        ("fn evict(page) { 0 }".into(), "write this as `fn evict()`"),
        ("fn evict() { 0 }\nlet queue = [];".into(), "Line 2 of the script: this is outside"),
        (String::new(), "it needs a `fn evict()`"),
        (" ".repeat(20_000), "longer than 16 KiB"),
    ] {
        let found = error("belady", &source);
        assert!(found.contains(words), "{source}: {found}");
    }
    for (source, words) in [
        ("fn tick() { replicat(0); }", "there is no function `replicat`. Did you mean `replicate(page)`?"),
        ("fn tick() { migrate(0); }", "`migrate` cannot take these values. Call it as `migrate(page, node)`"),
        ("fn place(touch) { 9 }", "`place` gave 9, and the nodes are 0 to 3"),
        ("fn tick() {\n migrate(-1, 0); }", "Line 2 of the script: there is no page -1"),
        ("fn start() {\n\n while true {} }", "Line 3 of the script: it takes too long"),
        ("fn sample(access) { for i in 0..5000 {} }", "it takes too long"),
    ] {
        let found = error("streamcluster", source);
        assert!(found.contains(words), "{source}: {found}");
    }
}
