mod homework;
mod lessons;
mod scripts;

use numalab_classroom::protocol::AnyRequest;
use numalab_session::Session;
use serde_json::{Value, json};

fn file(path: &str) -> String {
    std::fs::read_to_string(format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn ask_in(session: &mut Session, request: Value) -> Value {
    numalab_classroom::script::install();
    json!(AnyRequest::parse(&request.to_string()).unwrap().answer(session, &mut || true).0)
}

fn ask(request: Value) -> Value {
    ask_in(&mut Session::default(), request)
}

fn builtin(id: &str) -> &'static str {
    numalab_session::labs::scenarios().into_iter().find(|(known, _)| *known == id).unwrap().1
}

/// The line and the words of a refusal.
fn refusal(reply: &Value) -> (Option<u64>, String) {
    let problem = &reply["problem"];
    assert_eq!(reply["kind"], "failed", "{reply}");
    (problem["line"].as_u64(), format!("{} {}", problem["message"], problem["hint"]))
}
