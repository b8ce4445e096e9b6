//! Talking to the engine as the app does.

use numalab_session::Session;
use serde_json::{Value, json};

#[track_caller]
pub fn assert_near(found: f64, expected: f64, share: f64, what: &str) {
    assert!(
        (found - expected).abs() <= share * expected.abs(),
        "{what}: {found} is not within {share} of {expected}"
    );
}

/// The reply as JSON, with its `floats`. Every slice is as short as can be, as on a slow device.
pub fn ask(session: &mut Session, request: Value) -> Value {
    let request = serde_json::from_value(request).unwrap();
    let mut polls = 0;
    loop {
        let answer = session.handle(&request, &mut || {
            polls += 1;
            polls % 50 != 0
        });
        let mut reply = json!(answer.reply);
        if reply["kind"] != "pending" {
            reply["floats"] = json!(answer.floats);
            return reply;
        }
    }
}

pub fn open(session: &mut Session, name: &str, bytes: impl Into<Vec<u8>>, on_screen: Option<&str>) -> Value {
    session.attach(0, Box::new(bytes.into()));
    ask(session, json!({ "kind": "open", "file": 0, "name": name, "text": on_screen }))
}

pub fn repository_file(path: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}
