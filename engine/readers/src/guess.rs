//! What to say of a file that no reader takes: the one thing that it most likely is, and what to do.

use crate::registry::{Format, Head};
use crate::{Recorded, csv, own_recording_command};
use numalab_base::Problem;

/// So many marks make a guess. A command at a prompt counts as that many.
const FEWEST_MARKS: usize = 2;
const STUDIED_LINES: usize = 200;

/// By format: phrases in lower case that a part of its text still shows. One without a line here is guessed from its command.
const MARKS: [(&str, &[&str]); 16] = [
    ("numactl", &["available:", " cpus:", " size:", " free:", "node distances"]),
    ("lscpu", &["architecture:", "cpu(s):", "socket(s):", "per core:", "model name:", "numa node"]),
    ("hwloc", &["<topology", "<object ", "cpuset=", "numanode"]),
    ("lstopo", &["package l#", "core l#", "pu l#", "hostbridge"]),
    ("likwid-topology", &["hwthread", "cache topology", "cpu stepping:", "domain:"]),
    ("virsh", &["<capabilities", "<host>", "<cell ", "<sibling "]),
    ("pcm-memory", &["memory channel monitoring", "writes(mb/s)", "throughput(mb/s)"]),
    ("uprof", &["df metrics", "package-0", "mem ch-a", "number of ccds"]),
    ("mlc", &["memory latency checker", "idle latenc", "numa node", "inject", "mb/sec"]),
    ("numastat", &["numa_hit", "numa_miss", "other_node", "per-node", "node 0", "memfree"]),
    ("numa-maps", &["anon=", "dirty=", "n0=", "kernelpagesize", "mapped="]),
    ("vmstat", &["nr_free_pages", "pgfault", "numa_hint_faults", "pgmigrate"]),
    ("perf-stat", &["performance counter stats", "seconds time elapsed", "insn per cycle", "<not counted>"]),
    ("pcm", &["performance counter monitor", "skt0", "upi0", "mem read"]),
    ("ibs-toolkit", &["ibsoprip", "ibsdc", "cpu_number", "amd processor family", "ibsop"]),
    ("spe-parser", &["l1d-access", "tlb-access", "total_lat", "xlat_lat"]),
];

/// What a file is known to be, with the remedy.
fn mistake(head: &Head) -> Option<&'static str> {
    let starts = |magics: &[&[u8]]| magics.iter().any(|magic| head.magic.starts_with(magic));
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| head.text.contains(phrase));
    Some(if head.unpacked.starts_with(b"PAR1") {
        "this is Parquet, which only the command line reads, from an unpacked file: `numalab convert FILE trace.numalab` makes one that opens anywhere"
    } else if starts(&[b"PK\x03\x04", b"\xd0\xcf\x11\xe0"]) {
        "this is an archive or a spreadsheet: unpack the archive, or save the sheet as CSV"
    } else if starts(&[b"\xfd7zXZ", b"\x04\x22\x4d\x18", b"7z\xbc\xaf"]) {
        "this file is packed with xz, lz4 or 7-Zip: unpack it first"
    } else if starts(&[b"\x7fELF"]) {
        "this is a program, not a trace. To record a trace of it, run `numalab record -o run.data -- PROGRAM`"
    } else if head.mentions(&["%%matrixmarket"]) {
        "this is a Matrix Market file, which is not read: give the graph as a list of edges"
    } else if mentions(&["# Samples:", "# captured on", "Trace Event Information", "|OP ", "mem-loads"]) {
        "this is text printed by perf, in a form without samples: open the perf.data that it came from"
    } else {
        return None;
    })
}

/// Whether a line runs the tool that a format's id starts with, and how many of the id's words it has.
fn command_score(line: &str, id: &str) -> Option<usize> {
    let is_prompt = |(before, _): &(&str, &str)| before.trim().is_empty() || before.contains(['@', '~']);
    let (_, command) = ["$ ", "# "].iter().find_map(|end| line.split_once(end).filter(is_prompt))?;
    let words = |text| {
        Vec::from_iter(str::split(text, |c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()))
    };
    let (typed, own) = (words(command), words(id));
    let tool = typed.iter().find(|word| !["sudo", "usr", "bin", "sbin"].contains(word))?;
    (Some(tool) == own.first()).then(|| FEWEST_MARKS + own.iter().filter(|word| typed.contains(word)).count())
}

fn nearest<'a>(head: &Head, formats: &'a [Format]) -> Option<&'a Format> {
    let score = |format: &Format| {
        let marks = MARKS.iter().filter(|(id, _)| *id == format.id).flat_map(|(_, marks)| marks.iter());
        let commands =
            head.text.lines().take(STUDIED_LINES).filter_map(|line| command_score(line, format.id));
        marks.filter(|mark| head.mentions(&[mark])).count() + commands.max().unwrap_or(0)
    };
    let scored = formats.iter().rev().map(|format| (score(format), format));
    scored
        .filter(|(score, _)| *score >= FEWEST_MARKS)
        .max_by_key(|(score, _)| *score)
        .map(|(_, format)| format)
}

pub fn refusal(head: &Head, formats: &[Format]) -> Problem {
    const UNKNOWN: &str = "this file is not a trace, a graph, a machine or a scenario";
    let general = |message: &str| {
        Problem::new(message).hint(format!(
            "numalab reads traces, graphs, and the output of tools such as `numactl -H`. To record a trace:\n  {}",
            own_recording_command(Recorded::Program).command
        ))
    };
    if head.text.trim().is_empty() {
        general("this file is empty")
    } else if [&b"\x89PNG"[..], b"\xff\xd8\xff", b"GIF8"].iter().any(|magic| head.magic.starts_with(magic)) {
        general("this is an image. If it shows a terminal, copy the terminal's text instead")
    } else if let Some(message) = mistake(head) {
        Problem::new(message)
    } else if let Some(Format { id, summary, .. }) = nearest(head, formats) {
        let what = if summary.is_empty() { format!("the format `{id}`") } else { (*summary).into() };
        Problem::new(format!("this file cannot be read. It is most like {what}"))
            .hint(format!("Use the whole file, unchanged. To see what is missing, add `--format {id}`."))
    } else if csv::preview(&head.text).is_some() {
        Problem::new(format!("{UNKNOWN}. It is most like a table with other columns")).hint(csv::PICK_HINT)
    } else {
        general(UNKNOWN)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn marks_belong_to_formats_and_are_in_lower_case() {
        for (id, marks) in super::MARKS {
            assert!(crate::FORMATS.iter().any(|format| format.id == id), "{id}");
            assert!(marks.iter().all(|mark| *mark == mark.to_lowercase()), "{id}");
        }
    }
}
