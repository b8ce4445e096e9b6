//! Tables that could be read in two ways give the right value, or an error that names the line.

use crate::{read, refusal};
use numalab_readers::{Content, Opener};

fn table(name: &str, times: impl IntoIterator<Item = impl ToString>) -> String {
    let rows = (1..).zip(times).map(|(page, time)| format!("{},1,{:#x}\n", time.to_string(), page << 12));
    format!("{name},tid,addr\n{}", String::from_iter(rows))
}

fn duration_s(text: String) -> f64 {
    read(text).0.samples.last().unwrap().time_ns as f64 / 1e9
}

#[test]
fn stray_quotes_do_not_swallow_the_rows_between_them() {
    for strays in [&[10, 900][..], &[10, 11], &[10], &[999]] {
        let note = |row| if strays.contains(&row) { "\"x" } else { "y" };
        let rows = String::from_iter((0..1000).map(|row| format!("{row},1,0x1000,{}\n", note(row))));
        let problem = refusal(format!("time_ns,tid,addr,note\n{rows}"));
        assert!(problem.line == Some(strays[0] + 2) && problem.message.contains("quote"), "{problem}");
    }
}

#[test]
fn a_first_cell_may_still_span_lines() {
    assert_eq!(read("note,time_ns,tid,addr\n\"a\nb\",1,1,0x10\nc,2,1,0x10\n").0.samples.len(), 2);
    assert_eq!(refusal("note,time_ns,tid,addr\n\"a,1,1,0x10\n\"b,2,1,0x10\n").line, Some(2));
}

#[test]
fn a_clock_runs_on_through_midnight() {
    for times in [
        ["23:59:55.0", "23:59:59.5", "00:00:00.5", "00:00:05.0"],
        ["11:59:55 PM", "11:59:59 PM", "12:00:00 AM", "12:00:05 AM"],
        ["12:59:55 PM", "12:59:59 PM", "1:00:00 PM", "1:00:05 PM"],
        ["59:55.0", "59:59.5", "00:00.5", "00:05.0"],
    ] {
        for (order, pages) in [([0, 1, 2, 3], [1, 2, 3, 4]), ([2, 0, 3, 1], [2, 4, 1, 3])] {
            let trace = read(table("time", order.map(|at| times[at]))).0;
            assert_eq!(trace.samples[3].time_ns, 10_000_000_000, "{times:?}");
            assert!(trace.samples.iter().map(|sample| sample.address >> 12).eq(pages), "{times:?}");
        }
    }
    let twelve_hours = refusal(table("time", ["12:59:58", "12:59:59", "1:00:00"]));
    assert!(twelve_hours.line == Some(4) && twelve_hours.message.contains("date"), "{twelve_hours}");
}

#[test]
fn times_whose_digits_are_lost_are_refused() {
    for times in [["1.76723E+18", "1.76723E+18"], ["1.76723E+18", "1.76724E+18"], ["10:00.1", "10:00.3"]] {
        let problem = refusal(table("time_ns", times));
        assert!(problem.line == Some(2) && problem.message.contains("spreadsheet"), "{problem}");
    }
    assert!(refusal(table("time_ns", ["1767230000000000000"; 10])).message.contains("every row"));
    // Enough digits are left in these.
    assert_eq!(duration_s(table("time_ns", ["0", "1e+05", "1.20001E+11"])), 120.001);
    assert_eq!(duration_s(table("time_ns", ["1.7672256000000001e+18", "1.7672256020000001e+18"])), 2.0);
}

#[test]
fn times_since_1970_get_their_unit() {
    let steps = |first: u64, step: u64| table("timestamp", (0..=10).map(|n| first + n * step));
    assert_eq!(duration_s(steps(1_767_225_600, 1)), 10.0);
    assert_eq!(duration_s(steps(1_767_225_600_000, 1000)), 10.0);
    assert_eq!(duration_s(steps(1_767_225_600_000_000, 1000)), 0.01);
    assert_eq!(duration_s(steps(1_767_225_600_000_000_000, 1_000_000_000)), 10.0);
    assert_eq!(duration_s(table("timestamp", ["1767225600000.5", "1767225602000.5"])), 2.0);
    // Half an hour after boot: as milliseconds it would last months.
    assert_eq!(duration_s(steps(1_767_225_600_000, 1_000_000_000)), 10.0);
    let either = steps(1_767_225_600_000_000, 1_000_000);
    let problem = refusal(either.clone());
    assert!(problem.line == Some(1) && problem.to_string().contains("time_us"), "{problem}");
    assert_eq!(duration_s(either.replace("timestamp", "time_us")), 10.0);
}

#[test]
fn weight_is_a_latency_in_perfs_tables() {
    let first = |names: &str, cells: [&str; 2]| {
        let text = format!("time_ns,tid,addr,{names}\n1,1,0x10,{}\n2,1,0x10,{}\n", cells[0], cells[1]);
        let sample = read(text).0.samples[0];
        (sample.weight, sample.latency_cycles)
    };
    assert_eq!(first("weight,period", ["310,1000", "88,1000"]), (1000.0, 310));
    assert_eq!(first("weight,data_src", ["310,0", "88,0"]), (1.0, 310));
    assert_eq!(first("weight,latency", ["310,90", "88,90"]), (310.0, 90));
    assert_eq!(first("weight", ["1000", "1000"]), (1000.0, 0));
    let either = "time_ns,tid,addr,weight\n1,1,0x10,310\n2,1,0x10,88\n";
    assert!(refusal(either).to_string().contains("--column latency=weight"));
    let picks = [("period".into(), "weight".into())].into();
    let picked = Opener::with_columns(Box::new(Vec::from(either)), None, picks).unwrap().finish().unwrap();
    assert!(matches!(picked.content, Content::Trace(trace) if trace.samples[0].weight == 310.0));
}

#[test]
fn a_latency_may_have_a_unit_of_time() {
    for (name, cell) in [("latency_ns", "120"), ("Latency (us)", "0.12"), ("load_latency_cycles", "300")] {
        let trace = read(format!("time_ns,tid,addr,{name}\n1,1,0x10,{cell}\n")).0;
        assert_eq!(trace.samples[0].latency_cycles, 300, "{name}");
    }
}

#[test]
fn a_failed_formula_is_no_thread() {
    assert_eq!(refusal("time_ns,tid,addr\n1,1,0x10\n2,#REF!,0x10\n").line, Some(3));
}

#[test]
fn an_escape_that_is_never_closed_costs_no_row() {
    for escape in ["\x1b]0;x", "\x1bP", "\x1b_", "\x1b[3", "\x1b"] {
        let note = |row| if row == 10 { escape } else { "y" };
        let rows = String::from_iter((0..1000).map(|row| format!("{row},1,0x1000,{}\n", note(row))));
        assert_eq!(read(format!("time_ns,tid,addr,note\n{rows}")).0.samples.len(), 1000, "{escape:?}");
    }
}

#[test]
fn a_letter_that_is_not_utf8_stops_the_reading_where_it_matters() {
    let unmarked = Vec::from_iter("time_ns,tid,addr\n1,1,0x10\n".encode_utf16().flat_map(u16::to_le_bytes));
    for (bytes, line) in [
        (&b"time (\xb5s),tid,addr\n1,1,0x10\n2,1,0x10\n"[..], Some(1)),
        (b"time_ns,thread,addr\n1,t\xe4,0x10\n2,t\xf6,0x10\n", Some(2)),
        (&unmarked, None),
    ] {
        let problem = refusal(bytes);
        assert!(problem.line == line && problem.to_string().contains("UTF-8"), "{problem}");
    }
    assert_eq!(read(&b"time_ns,tid,addr,note\n1,1,0x10,caf\xe9\n"[..]).0.samples.len(), 1);
    let class_list = numalab_readers::whole_text(Box::new(b"Ann\n\xc5sa\n".to_vec()));
    assert_eq!(class_list.unwrap_err().line, Some(2));
}
