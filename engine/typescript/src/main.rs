//! Writes the API's TypeScript types into the folder named by the first argument.

use numalab_classroom::protocol::{ClassReply, ClassRequest};
use numalab_core::api::protocol::{Reply, Request};
use numalab_host::agent::{LiveReply, LiveRequest};
use ts_rs::{Config, TS};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args().nth(1).ok_or("usage: numalab-typescript FOLDER")?;
    let config = Config::new().with_out_dir(folder).with_large_int("number");
    Request::export_all(&config)?;
    Reply::export_all(&config)?;
    ClassRequest::export_all(&config)?;
    ClassReply::export_all(&config)?;
    LiveRequest::export_all(&config)?;
    LiveReply::export_all(&config)?;
    Ok(())
}
