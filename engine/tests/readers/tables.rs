//! Tables from `convert`, as they were written and after people have worked on them.

use crate::exports::csv;
use crate::{fixture, read, refusal, savings};
use numalab_model::trace::{Sample, Trace};
use numalab_readers::{Content, Opener};

fn faults() -> Trace {
    read(fixture("recording/v1-faults.numalab")).0
}

/// The header, and the rows after `edit`.
fn edited(trace: &Trace, edit: impl FnOnce(&mut Vec<&str>)) -> String {
    let text = csv(trace);
    let (header, rows) = text.split_once('\n').unwrap();
    let mut rows = Vec::from_iter(rows.lines());
    edit(&mut rows);
    format!("{header}\n{}\n", rows.join("\n"))
}

#[test]
fn the_frozen_tables_open_whole() {
    let original = faults();
    assert!(original.topology.is_some() && original.kernel.is_some() && !original.mappings.is_empty());
    assert_eq!(read(fixture("tables/v2.csv")).0, original);
    let unmapped = original.samples.iter().map(|sample| Sample { mapping: Sample::NO_MAPPING, ..*sample });
    let old = read(fixture("tables/v1.csv")).0;
    assert!(unmapped.eq(old.samples) && old.kind == original.kind);
    assert!(refusal(csv(&original).replace("v2", "v3")).message.contains("version 3"));
}

#[test]
fn a_long_description_of_odd_names_outlasts_sorting_and_saving() {
    let mut trace = faults();
    let others =
        ["available: 2 nodes (0-1)\nnode 0 cpus: 0", "<topology version=\"2.0\">", "a;=b|'é🐝' \"> "];
    trace.command_line = others.map(|word| word.repeat(2000)).into();
    let text = edited(&trace, |rows| rows[..20].reverse());
    assert!(text.is_ascii() && !text.contains(';') && text.lines().all(|line| line.len() < 2 * 32_767));
    for (form, bytes) in savings(&text) {
        assert!(read(bytes).0 == trace, "{form}");
    }
    // Fewer samples than pieces.
    trace.samples.truncate(1);
    assert_eq!(read(csv(&trace)).0.command_line, trace.command_line);
}

#[test]
fn a_filtered_table_stays_simulated_and_says_what_it_lost() {
    let trace = Trace { command_line: vec![Trace::SIMULATOR.into()], ..faults() };
    let (rest, warnings) = read(edited(&trace, |rows| _ = rows.remove(0)));
    assert!(rest.is_simulated() && rest.topology.is_none() && warnings.contains("first rows"));
    let (start, warnings) = read(edited(&trace, |rows| rows.truncate(10)));
    assert!(start.topology == trace.topology && warnings.contains("has 10 of its"), "{warnings}");
    let whole = csv(&trace);
    for cut in 2..20 {
        assert!(read(&whole[..whole.len() - cut]).0.samples.len() + 1 >= trace.samples.len());
    }
}

#[test]
fn thinning_keeps_each_sample_in_its_mapping() {
    let trace = faults();
    let mut opener = Opener::new(Box::new(csv(&trace).into_bytes()), None).unwrap();
    opener.thin(3);
    let Content::Trace(thin) = opener.finish().unwrap().content else { panic!("no trace") };
    let place = |sample: &Sample| (sample.address, sample.mapping);
    assert!(thin.samples.len() < trace.samples.len() / 2);
    assert!(thin.samples.iter().all(|kept| trace.samples.iter().any(|sample| place(sample) == place(kept))));
}

#[test]
fn a_damaged_or_second_description_is_named() {
    let (trace, text) = (faults(), csv(&faults()));
    assert_eq!(refusal(text.replace("\"\"kind", "kind")).line, Some(2));
    let joined = text + &csv(&Trace { kernel: Some((3, 10)), ..faults() });
    assert_eq!(refusal(joined).line, Some(trace.samples.len() as u32 + 3));
}
