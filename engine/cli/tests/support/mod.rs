//! Runs the built binary in the repository's root.

use serde_json::Value;
use std::process::Command;

/// Exit status, standard output and standard error.
pub fn numalab(arguments: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_numalab"));
    let output = command
        .args(arguments.split(' '))
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

pub fn json(arguments: &str) -> Value {
    let (status, output, errors) = numalab(&format!("{arguments} --json"));
    assert_eq!(status, 0, "{errors}");
    serde_json::from_str(&output).unwrap()
}

pub fn names(document: &Value) -> Vec<&str> {
    document["variants"].as_array().unwrap().iter().map(|variant| variant["name"].as_str().unwrap()).collect()
}
