//! `api`: the engine API over standard input and output, for scripts and for checking other builds.

use crate::failure::{Failure, Outcome};
use crate::files;
use numalab_classroom::protocol::AnyRequest;
use numalab_session::Session;
use serde_json::json;
use std::io::{self, Write};

#[derive(clap::Args)]
pub struct Args {
    /// A file that `open` requests can name by number, counted from 0
    #[arg(long, value_name = "FILE")]
    attach: Vec<String>,
}

/// Each answer is `{"reply", "floats"}`, the floats as bit patterns, since JSON has no NaN.
pub fn serve_lines(args: &Args) -> Outcome<()> {
    let mut session = Session::default();
    for (number, path) in (0..).zip(&args.attach) {
        session.attach(number, files::source(path)?);
    }
    for (index, line) in io::stdin().lines().enumerate() {
        let request = line.and_then(|line| Ok(AnyRequest::parse(&line)?));
        let request = request.map_err(|error| Failure::Input(format!("request {}: {error}", index + 1)))?;
        let (reply, floats) = request.answer(&mut session, &mut || true);
        let floats: Vec<u32> = floats.iter().map(|value| value.to_bits()).collect();
        writeln!(io::stdout(), "{}", json!({ "reply": reply, "floats": floats }))?;
    }
    Ok(())
}
