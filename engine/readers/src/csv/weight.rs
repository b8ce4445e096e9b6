//! A column named `weight`. To perf it is a sample's latency; to others, the accesses that a row stands for.

use super::columns::{Columns, Role};
use super::values::FirstRows;
use crate::cells::plain_name;
use crate::registry::Picks;
use numalab_base::prose::excerpt;
use numalab_base::{Problem, Result};

/// Fields of perf's samples, which show where a table came from.
const PERF_NAMES: [&str; 7] = ["datasrc", "physaddr", "dso", "sym", "inslat", "datapagesize", "event"];

/// Gives the column its role, or refuses a table that does not show which it has.
pub fn settle(columns: &mut Columns, rows: &FirstRows, picks: &Picks) -> Result<()> {
    let names = Vec::from_iter(columns.names.iter().map(|name| plain_name(name)));
    let unread = names.iter().position(|name| name == "weight").filter(|&at| columns.role_at(at).is_none());
    let Some(place) = unread else { return Ok(()) };
    // An empty pick says that no column has the role.
    let is_taken = |role, name| columns.place(role).is_some() || picks.contains_key(name);
    let mut cells = rows.cells(place);
    let first = cells.next().unwrap_or_default();
    let role = match (is_taken(Role::Period, "period"), is_taken(Role::Latency, "latency")) {
        (true, true) => return Ok(()),
        (true, false) => Role::Latency,
        (false, true) => Role::Period,
        _ if names.iter().any(|name| PERF_NAMES.contains(&name.as_str())) => Role::Latency,
        // Measured latencies vary, and no period is 0.
        _ if cells.all(|cell| cell == first) => {
            if first == "0" {
                Role::Latency
            } else {
                Role::Period
            }
        }
        _ => {
            let message = format!(
                "column {} ({}) could be perf's latency in cycles, or the accesses that a row stands for",
                place + 1,
                excerpt(&columns.names[place])
            );
            return Err(Problem::at_line(columns.preamble, message).hint(
                "Name it `latency` or `period`, or give `--column latency=weight` or `--column period=weight`.",
            ));
        }
    };
    columns.assign(role, Some(place), None);
    Ok(())
}
