use crate::{ask, ask_in, builtin, file, refusal};
use numalab_session::Session;
use serde_json::{Value, json};

fn frozen() -> String {
    file("tests/fixtures/classroom/lesson-version-1.toml")
}

fn judged(edit: Value) -> Value {
    let scene = &ask(json!({ "kind": "lesson", "lesson": frozen() }))["lesson"]["steps"][1]["scene"];
    let text = &ask(json!({ "kind": "edit", "text": scene, "edits": edit }))["text"];
    ask(json!({ "kind": "lesson_goal", "lesson": frozen(), "step": 1, "text": text }))["goal"].clone()
}

#[test]
fn the_frozen_lesson_gets_its_figures_and_its_right_answer_from_the_run() {
    let step =
        |lesson: String| ask(json!({ "kind": "lesson_step", "lesson": lesson, "step": 0 }))["step"].clone();
    let view = step(frozen());
    // Two of twelve requests are remote.
    assert_eq!(
        view["text"][0][1]["figure"],
        json!({ "value": (10.0 * 90.0 + 2.0 * 150.0) / 12.0, "unit": "ns" })
    );
    assert_eq!(view["text"][1][1]["meaning"], "A word of this lesson's own.");
    assert_eq!((&view["prediction"]["right"], &view["flaws"]), (&json!([0]), &json!([])));

    let other =
        step(frozen().replacen("scenario =", "set = { workload.requests = \"0:1 1:1 1:1\" }\nscenario =", 1));
    assert_eq!(other["prediction"]["right"], json!([1]));
    assert!(other["flaws"][0].as_str().unwrap().contains("does not hold"));
}

#[test]
fn a_goal_is_met_only_within_its_rules() {
    let swap = |policy: &str| json!({ "kind": "swap_policy", "variant": 0, "policy": policy, "at_s": null });
    assert_eq!(judged(json!([]))["met"], false);
    assert_eq!(judged(json!([swap("bind:1")]))["met"], true);
    assert_eq!(
        judged(json!([{ "kind": "set", "key": "machine.interconnect.latency_ns", "value": 1 }]))["met"],
        true
    );
    let faster = "machine.memory.latency_ns";
    for (edit, words) in [
        (json!({ "kind": "set", "key": faster, "value": 10 }), faster),
        (json!({ "kind": "set_variant", "variant": 0, "key": faster, "value": 10, "at_s": null }), faster),
        (json!({ "kind": "set_from", "key": faster, "value": 10, "at_s": 0 }), faster),
        (json!({ "kind": "set", "key": "workload.requests", "value": "0:0" }), "workload.requests"),
        (swap("preferred:1"), "does not count here"),
    ] {
        let goal = judged(json!([edit]));
        assert_eq!((&goal["needs"][0]["met"], &goal["met"]), (&json!(true), &json!(false)), "{edit}");
        assert!(goal["objection"].as_str().unwrap().contains(words), "{goal}");
    }
    let elsewhere =
        ask(json!({ "kind": "lesson_goal", "lesson": frozen(), "step": 1, "text": builtin("belady") }));
    assert_eq!(
        elsewhere["goal"]["objection"],
        "This goal belongs to another lab. Undo your change of lab, or start the step again."
    );
}

#[test]
fn a_mistake_in_a_lesson_is_named_with_its_line() {
    for (from, to, words) in [
        ("version = 1", "version = 2", "newer numalab"),
        ("point =", "metric = \"latency\"\npoint =", "Did you mean `latency_ns`?"),
        ("point =", "piont =", "Did you mean `point`?"),
        ("\"eight-pages\"", "\"eight-page\"", "Did you mean `eight-pages`?"),
        ("text = \"{first-touch.latency_ns}", "text = \"{first-touch.latency}", "Did you mean `latency_ns`?"),
        ("text = \"{first-touch.latency_ns}", "text = \"{first-touch.latency_ns", "has no }"),
        ("[[widget]]", "[[gadget]]", "has no meaning yet"),
        ("local_pct > 80", "local_pct>80", "Put spaces"),
    ] {
        let lesson = frozen().replacen(from, to, 1);
        let line = frozen().lines().position(|line| line.contains(from)).unwrap() as u64 + 1;
        let (found_line, found) =
            refusal(&ask(json!({ "kind": "lesson_step", "lesson": lesson, "step": 0 })));
        assert!(found.contains(words) && found_line == Some(line), "{to}: {found} at {found_line:?}");
    }
}

#[test]
fn the_first_screens_engine_runs_placement_and_asks_for_the_rest() {
    let lacks = |request: Value| {
        let request = numalab_classroom::protocol::AnyRequest::parse(&request.to_string()).unwrap();
        request.answer(&mut Session::starter(), &mut || true).0.missing_part().map(|part| part.id())
    };
    assert_eq!(lacks(json!({ "kind": "lesson_step", "lesson": frozen(), "step": 0 })), None);
    let paging = file("scenarios/lessons/08-replacement.toml");
    assert_eq!(lacks(json!({ "kind": "lesson_step", "lesson": paging, "step": 0 })), Some("labs"));
    assert_eq!(lacks(json!({ "kind": "preview", "file": 0 })), Some("labs"));
}

#[test]
fn a_goal_is_judged_in_short_slices_although_its_runs_fill_the_memory_for_old_ones() {
    let lesson = file("scenarios/lessons/08-replacement.toml");
    let step = &ask(json!({ "kind": "lesson", "lesson": lesson }))["lesson"]["steps"][4];
    let request =
        json!({ "kind": "lesson_goal", "lesson": lesson, "step": 4, "text": step["task"]["solution"] });
    let request = numalab_classroom::protocol::AnyRequest::parse(&request.to_string()).unwrap();
    let load = json!({ "kind": "load", "text": step["scene"] });
    let mut session = Session::default();
    let mut polls = 0;
    let replies = (0..500).map(|_| {
        ask_in(&mut session, load.clone());
        let mut slice = || {
            polls += 1;
            polls % 40 != 0
        };
        json!(request.answer(&mut session, &mut slice).0)
    });
    let last = replies.enumerate().find(|(_, reply)| reply["kind"] != "pending").unwrap();
    assert!(last.0 > 3 && last.1["goal"]["met"] == true, "{last:?}");
}
