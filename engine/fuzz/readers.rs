//! Any bytes give a problem or a result, never a panic. `NUMALAB_FORMAT` names the reader to give them to.

#![no_main]

use numalab_model::machine::Machine;
use numalab_model::machine::import::import;
use numalab_readers::{Content, Opener};
use std::sync::LazyLock;

static FORMAT: LazyLock<Option<String>> = LazyLock::new(|| std::env::var("NUMALAB_FORMAT").ok());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if FORMAT.is_none() {
        _ = numalab_readers::preview(Box::new(bytes.to_vec()));
    }
    let Ok(opened) = Opener::new(Box::new(bytes.to_vec()), FORMAT.as_deref()).and_then(Opener::finish) else {
        return;
    };
    match &opened.content {
        Content::Trace(trace) => assert!(trace.samples.is_sorted_by_key(|sample| sample.time_ns)),
        Content::Counters(counters) => _ = numalab_advisor::counters::view(counters, &mut Vec::new()),
        Content::Session(evidence) => {
            _ = numalab_advisor::diagnose::diagnose(evidence, Vec::new(), Default::default())
        }
        Content::Machine(machine) | Content::Measured(machine, _) => {
            _ = import("host", machine, opened.content.speeds(), None)
                .and_then(|host| Machine::new(host.spec));
        }
        _ => {}
    }
});
