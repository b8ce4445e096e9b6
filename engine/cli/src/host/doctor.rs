//! `doctor`: each source of live data, and why it is missing.

use crate::failure::{Failure, Outcome};
use crate::output::{self, wrapped};
use numalab_host::events::recording;
use numalab_host::monitor::Monitor;
use numalab_host::root::Root;
use std::time::Duration;

pub fn doctor(json: bool) -> Outcome<()> {
    let host = Monitor::new(Root::default(), Duration::from_secs(1)).map_err(Failure::of_host)?.host;
    let record = recording::command(&Root::default()).command;
    if json {
        return output::json(
            &serde_json::json!({ "kernel": host.kernel, "is_guest": host.is_guest, "sources": host.sources, "recording_command": record }),
        );
    }
    output::line(&format!("{}, Linux {}\n", host.name, host.kernel))?;
    for source in &host.sources {
        output::line(&format!("{:<9}{}", if source.available { "yes" } else { "missing" }, source.name))?;
        output::line(&wrapped(&source.detail, 9))?;
        source.fix.iter().try_for_each(|fix| output::line(&format!("{:9}Fix: {fix}", "")))?;
    }
    output::line(&format!("\nTo record this host for the explorer:\n  {record}"))?;
    if host.is_guest { output::paragraph(super::GUEST_NOTE) } else { Ok(()) }
}
