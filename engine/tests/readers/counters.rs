//! Counters and snapshots, against figures worked out by hand.

use crate::{open, savings, text_fixture};
use numalab_advisor::counters::CountersView;
use numalab_readers::Content;

pub const COUNTERS: [&str; 9] = [
    "pcm.csv",
    "pcm-memory.csv",
    "pcm-numa.txt",
    "perf-stat.txt",
    "perf-stat.csv",
    "perf-stat.jsonl",
    "numastat.txt",
    "numa_maps.txt",
    "vmstat.txt",
];

fn text(name: &str) -> String {
    text_fixture(&format!("counters/{name}"))
}

/// With the frames' values and the warnings.
fn view(bytes: impl Into<Vec<u8>>) -> (CountersView, Vec<f32>, String) {
    let opened = open(bytes).unwrap();
    let (Content::Counters(counters), mut floats) = (opened.content, Vec::new()) else {
        panic!("read as {}", opened.inspection.format)
    };
    (numalab_advisor::counters::view(&counters, &mut floats), floats, crate::warnings_of(&opened.inspection))
}

fn row(view: &CountersView, label: &str) -> Vec<Option<f64>> {
    let mut rows = view.tables.iter().flat_map(|table| &table.rows);
    rows.find(|row| row.label.starts_with(label))
        .unwrap_or_else(|| panic!("no {label} in {view:?}"))
        .values
        .iter()
        .map(|value| value.map(|value| (value * 1e6).round() / 1e6))
        .collect()
}

fn figures(view: &CountersView) -> Vec<Vec<Option<f64>>> {
    view.tables.iter().flat_map(|table| &table.rows).map(|row| row.values.clone()).collect()
}

#[test]
fn every_tool_puts_the_same_traffic_on_stage() {
    for name in ["pcm.csv", "pcm-memory.csv", "perf-stat.txt", "perf-stat.csv", "perf-stat.jsonl"] {
        let (view, floats, _) = view(text(name));
        let traffic = view.traffic.expect(name);
        let frames = &traffic.result.frames;
        let gbps = |node: usize| floats[frames.metrics.len() + node * frames.node_fields.len() + 1];
        assert_eq!((traffic.names.join(", "), frames.frame_s), ("Socket 0, Socket 1".into(), 2.0), "{name}");
        assert_eq!([gbps(0), gbps(1)], [36.0, 4.0], "{name}");
    }
}

#[test]
fn the_channels_of_an_unmerged_event_add_up() {
    for name in ["perf-stat.txt", "perf-stat.csv", "perf-stat.jsonl"] {
        let (merged, twice) = (text(name), |line: &str| {
            let of_channel = |channel| {
                let named = |line: String, end| line.replace(end, &format!("{end} [uncore_imc_{channel}]"));
                [".rd", ".wr"].into_iter().fold(format!("{line}\n"), named)
            };
            [0, 1].map(of_channel).concat()
        });
        let (unmerged, _, warnings) = view(String::from_iter(merged.lines().map(twice)));
        let doubled = row(&view(merged).0, "unc_m_cas_count.rd").into_iter().map(|one| Some(2.0 * one?));
        assert_eq!(row(&unmerged, "unc_m_cas_count.rd"), Vec::from_iter(doubled), "{name}: {warnings}");
    }
}

#[test]
fn any_share_of_a_counter_but_all_is_multiplexed() {
    for (share, is_multiplexed) in [("50.00", true), ("66.67", true), ("100.00", false)] {
        let warnings = view(text("perf-stat.txt").replace(".rd\n", &format!(".rd  ({share}%)\n"))).2;
        assert_eq!(warnings.contains("shared a hardware counter"), is_multiplexed, "{share}");
    }
}

#[test]
fn a_link_carries_what_arrives_at_its_end() {
    let (view, floats, _) = view(text("pcm.csv"));
    let traffic = view.traffic.unwrap();
    let frames = &traffic.result.frames;
    assert_eq!((traffic.machine.links[0].from, traffic.machine.links[0].to), (0, 1));
    assert_eq!(floats[frames.metrics.len() + 2 * frames.node_fields.len() + 1..][..2], [14.0, 30.0]);
}

#[test]
fn what_was_not_counted_is_unknown() {
    assert_eq!(row(&view(text("pcm-memory.csv")).0, "Per channel: Ch0Read"), [Some(30.0), None]);
    let (view, _, warnings) = view(text("perf-stat.csv").replace(",187500000,", ",<not supported>,"));
    assert_eq!(row(&view, "unc_m_cas_count.wr"), [None, Some(2.0)]);
    assert!(warnings.contains("not counted"));
}

#[test]
fn snapshots_use_each_lines_page_size_and_are_never_traffic() {
    let maps = view(text("numa_maps.txt")).0;
    assert_eq!(row(&maps, "/anon_hugepage (deleted)"), [Some(10.0 * 1048576.0); 2]);
    assert_eq!(row(&maps, "/opt/my app/bin"), [Some(12288.0), Some(0.0)]);
    assert_eq!(row(&view(text("numastat.txt")).0, "Huge")[0], Some(120.0 * 1073741824.0));
    for name in ["numa_maps.txt", "numastat.txt", "vmstat.txt"] {
        assert!(view(text(name)).0.traffic.is_none(), "{name}");
    }
    assert!(view(text("pcm-numa.txt")).0.findings[0].starts_with("25% of the loads from memory are remote"));
}

#[test]
fn a_file_reads_the_same_however_it_is_saved() {
    for name in COUNTERS {
        let original = text(name);
        let mut ways = savings(&original);
        ways.push(("a title", format!("Monday on db7\n\n{original}").into()));
        ways.push(("empty rows", original.replace('\n', "\n\n").into()));
        ways.push(("lower case", original.to_lowercase().into()));
        ways.push(("upper case", original.to_uppercase().into()));
        if name.ends_with(".csv") {
            let quoted = original.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\"")));
            ways.push(("quotes", String::from_iter(quoted).into()));
            ways.push(("tabs", original.replace(',', "\t").into()));
            ways.push(("decimal commas", original.replace(',', ";").replace(".0", ",0").into()));
        }
        for (way, bytes) in ways {
            let found = std::panic::catch_unwind(|| figures(&view(bytes).0)).ok();
            assert_eq!(found, Some(figures(&view(original.clone()).0)), "{name} with {way}");
        }
    }
}

#[test]
fn a_cut_file_keeps_its_whole_rows_and_says_so() {
    for name in ["pcm.csv", "pcm-memory.csv", "perf-stat.txt", "perf-stat.csv", "perf-stat.jsonl"] {
        let whole = text(name);
        let last = whole.trim_end().rfind('\n').unwrap() + 1;
        for end in last + 8..whole.trim_end().len() {
            let (cut, _, warnings) = view(&whole[..end]);
            let is_same = figures(&cut) == figures(&view(whole.clone()).0);
            assert!(
                is_same || warnings.contains("cut short"),
                "{name} cut at {:?}: {:?}",
                &whole[last..end],
                figures(&cut)
            );
            assert!(
                warnings.contains("cut ") || is_same && end + 24 > whole.len(),
                "{name} cut at {:?}",
                &whole[last..end]
            );
        }
    }
}

#[test]
fn a_damaged_cell_is_named() {
    let problem = crate::refusal(text("pcm.csv").replacen("60.00", "6o.00", 1));
    assert_eq!(problem.line, Some(3));
    assert!(problem.message.contains("6o.00"), "{problem}");
}

#[test]
fn a_damaged_row_is_named_and_does_not_count_as_zero() {
    for (name, count, line) in [
        ("perf-stat.csv", "937500000", 1),
        ("perf-stat.txt", "937,500,000", 2),
        ("perf-stat.jsonl", "937500000", 1),
    ] {
        let (view, _, warnings) = view(text(name).replacen(count, "n/a", 1));
        assert!(view.findings[0].starts_with("Memory carries 40.0 GB/s"), "{name}: {:?}", view.findings);
        assert!(warnings.contains(&format!("The first is line {line}.")), "{name}: {warnings}");
    }
}

#[test]
fn a_snapshot_cut_within_a_line_or_a_table_says_so() {
    for name in ["numastat.txt", "numa_maps.txt"] {
        let whole = text(name);
        for end in (whole.len() / 2..whole.len())
            .filter(|&end| name == "numastat.txt" || !whole[..end].ends_with('\n'))
        {
            let warnings = crate::warnings_of(&open(&whole[..end]).unwrap().inspection);
            assert!(warnings.contains("cut ") || warnings.contains("complete row"), "{name} cut at {end}");
        }
    }
}

/// The first row of `pcm.csv`, which holds 80 GB, once for each date and time.
fn pcm_stamped(stamps: impl IntoIterator<Item = impl ToString>) -> String {
    let original = text("pcm.csv");
    let lines = Vec::from_iter(original.lines());
    let cells = lines[2].splitn(3, ',').last().unwrap();
    let rows = String::from_iter(stamps.into_iter().map(|stamp| format!("{},{cells}\n", stamp.to_string())));
    format!("{}\n{}\n{rows}", lines[0], lines[1])
}

#[test]
fn pcm_keeps_its_rates_after_a_spreadsheet_saved_it() {
    let tenths = pcm_stamped((3..80).map(|row| format!("5/1/2026,10:00:{:02} AM", row / 10)));
    for (saved, rate) in [
        (pcm_stamped(["5/1/2026,59:58.0", "5/2/2026,00:00.0", "5/2/2026,00:02.0"]), "40.0"),
        (pcm_stamped(["5/1/2026,11:59:58 PM", "5/2/2026,12:00:00 AM", "5/2/2026,12:00:02 AM"]), "40.0"),
        (pcm_stamped(["May 1,12:59:58 PM", "May 1,1:00:00 PM"]), "40.0"),
        (text("pcm.csv").replace("Time", "Zeit"), "40.0"),
        (text("pcm-memory.csv").replace(",30000.00", ",\"30,000\""), "40.0"),
        (tenths, "800"),
    ] {
        let (view, _, warnings) = view(saved.clone());
        assert!(
            view.findings[0].starts_with(&format!("Memory carries {rate}")),
            "{saved}{:?}",
            view.findings
        );
        assert!(!warnings.contains("interval"), "{warnings}");
    }
}

#[test]
fn pcm_times_that_lost_the_interval_are_refused() {
    for (times, line, cause) in [
        (["23:59", "23:59", "0:00"], 3, "hours and minutes"),
        (["10:00:00", "10:00:00", "10:00:00"], 4, "same time"),
        (["10:00:04", "10:00:02", "10:00:00"], 4, "time order"),
        (["10:00:00", "0.41669", "10:00:04"], 4, "not a time"),
    ] {
        let problem = crate::refusal(pcm_stamped(times.map(|time| format!("5/1/2026,{time}"))));
        assert!(problem.line == Some(line) && problem.message.contains(cause), "{problem}");
    }
}
