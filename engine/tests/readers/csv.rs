use crate::{fixture, gzip, open, read, refusal, repository_file, savings, text_fixture};
use numalab_model::trace::{Op, Trace};
use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use std::collections::BTreeSet;

const HEADER: &str = "time_ns,thread,cpu,address,op\n";

fn rows(trace: &Trace) -> Vec<(u64, u32, Option<u16>, u64, Op)> {
    let tid = |thread: u32| trace.threads[thread as usize].tid;
    trace.samples.iter().map(|s| (s.time_ns, tid(s.thread), s.cpu, s.address, s.op)).collect()
}

#[test]
fn reads_the_five_columns() {
    let (trace, warnings) = read(fixture("access-csv/plain.csv"));
    let expected = [
        (0, 11, Some(0), 0x7f2c_5e40_0040, Op::Write),
        (750_000, 12, Some(3), 0x7f2c_5e40_1a80, Op::Read),
        (1_500_000, 11, Some(0), 0xffff_8881_003c_2d08, Op::Read),
        (1_499_500_000, 13, Some(2), 0x7f2c_5e40_0040, Op::Write),
        (1_233_999_500_001, 12, Some(3), 0x55d0_c0de_1000, Op::Read),
    ];
    assert_eq!((rows(&trace), trace.weighted, warnings.as_str()), (expected.to_vec(), false, ""));
}

#[test]
fn reads_the_optional_columns() {
    let (trace, warnings) = read(fixture("access-csv/every-column.csv"));
    let seen: Vec<_> = trace
        .samples
        .iter()
        .map(|s| (s.time_ns, s.cpu, s.op, s.weight, s.home(), s.latency_cycles))
        .collect();
    let expected = [
        (0, None, Op::Read, 2500.5, None, 88),
        (2_000_000, Some(1), Op::Write, 10007.0, Some(252), 310),
        (11_750_000, Some(7), Op::Read, 1.0, Some(0), u16::MAX),
    ];
    assert_eq!((seen, trace.weighted, warnings.as_str()), (expected.to_vec(), true, ""));
    let threads: Vec<_> = trace.threads.iter().map(|t| (t.pid, t.name.as_deref().unwrap())).collect();
    assert_eq!(threads, [(40, "reader"), (40, "writer"), (41, "reader")]);
}

#[test]
fn reads_the_same_however_it_was_saved() {
    let text = text_fixture("access-csv/plain.csv");
    let (header, body) = text.split_once('\n').unwrap();
    let by_line =
        |edit: &dyn Fn(&str) -> String| text.lines().map(|line| edit(line) + "\n").collect::<String>();
    let forms = [
        ("semicolons and decimal commas", text.replace(',', ";").replace('.', ",")),
        (
            "quoted decimal commas",
            by_line(&|line| format!("\"{}\"", line.replace(',', "\",\"").replace('.', ","))),
        ),
        ("tabs", text.replace(',', "\t")),
        ("aligned", text.replace(',', "    ")),
        ("padded", text.replace(',', " , ")),
        ("upper case", text.to_uppercase()),
        ("fenced", format!("```csv\n{text}```\n")),
        ("no header", body.to_owned()),
        ("header in a comment", format!("# {text}")),
        (
            "title",
            format!("sep=,\n\"Run 7, the time and address of each\n# thread, cpu, address\n,,,,\n{text}"),
        ),
        ("blank rows and comments", text.replace('\n', "\n\n,,,,\n# it's 5\" long\n")),
        ("columns reversed", by_line(&|line| line.rsplit(',').collect::<Vec<_>>().join(","))),
        ("rows reversed", format!("{header}\n{}", body.lines().rev().collect::<Vec<_>>().join("\n"))),
        ("header repeated", text.replace("\n1.5", &format!("\n{header}\n1.5"))),
        ("a note over two lines", format!("{header},note\n{}", body.replace('\n', ",\"a,\n\n# b\"\n"))),
        ("bare hexadecimal", text.replace("0x", "")),
        ("decimal addresses", text.replace("0x7f2c5e400040", &0x7f2c_5e40_0040_u64.to_string())),
        ("signed addresses", text.replace("0xffff8881003c2d08", &(-0x777e_ffc3_d2f8_i64).to_string())),
        ("words", text.replace(",W", ",store").replace(",R", ",Load")),
        ("flags", text.replace(",op", ",is_write").replace(",W", ",1").replace(",R", ",0")),
    ];
    let expected = read(text.clone()).0;
    for (form, bytes) in forms.into_iter().map(|(form, text)| (form, text.into())).chain(savings(&text)) {
        assert_eq!(open(bytes.clone()).err(), None, "{form}");
        assert_eq!(read(bytes).0, expected, "{form}");
    }
}

#[test]
fn a_time_without_a_unit_follows_the_rule_and_says_so() {
    for (last, nanos, unit) in [("3", 2, "nanoseconds"), ("3.5", 2_500_000_000, "as seconds")] {
        let (trace, warnings) = read(format!("time,tid,addr,rw\n1,1,0x10,R\n{last},1,0x10,R\n"));
        assert_eq!(trace.samples[1].time_ns, nanos);
        assert!(warnings.contains(unit), "{warnings}");
    }
}

#[test]
fn a_bad_cell_is_named_by_line_column_and_value() {
    let cases = [
        ("soon,1,0,0x10,R", "column 1 (`time_ns`): `soon`"),
        ("#DIV/0!,1,0,0x10,R", "`#DIV/0!` is not a time"),
        ("5,,0,0x10,R", "column 2 (`thread`): the cell is blank"),
        ("5,1,8192,0x10,R", "column 3 (`cpu`): `8192`"),
        ("5,1,0,0x1g,R", "column 4 (`address`): `0x1g`"),
        ("5,1,0,0x10000000000000000,R", "64-bit"),
        ("5,1,0,1.4E+14,R", "spreadsheet"),
        ("5,1,0,0x10,1", "is_write"),
        ("5,1,0", "expected 5 cells"),
        ("5,5,1,0,0x10,R", "has 6"),
        ("5,\"1,0,0x10,R", "never closed"),
    ];
    for (row, phrase) in cases {
        let problem = refusal(format!("{HEADER}\n1,1,0,0x10,R\n{row}\n9,1,0,0x10,R\n"));
        assert!(problem.line == Some(4) && problem.message.contains(phrase), "{row}: {problem}");
    }
    assert!(refusal(fixture("access-csv/rounded-by-a-spreadsheet.csv")).message.contains("spreadsheet"));
    assert_eq!(refusal("1,1,0,0x10,X\n2,1,0,0x10,R\n").line, Some(1));
    assert!(refusal("pid,tid,addr\n1,1,0x10\n").message.contains("no `time` column"));
    assert!(refusal("time,cpu,addr,CPU\n1,1,0x10,2\n").message.contains("repeats"));
    assert!(refusal(format!("{HEADER}{}", "7".repeat(3 << 20))).message.contains("1 MiB"));
}

/// Several slices long, with many equal times, and names that UTF-16 writes as pairs.
fn long_table() -> (String, Vec<(u64, u64)>) {
    let mut random = SplitMix64::seed_from_u64(3);
    let mut rows: Vec<(u64, u64)> = (1..=70_000).map(|address| (random.next_u64() % 500, address)).collect();
    let lines: String =
        rows.iter().map(|(time, address)| format!("{time},🐝🐝,0,{address:#x},R\n")).collect();
    rows.sort_by_key(|(time, _)| *time);
    (format!("{HEADER}{lines}"), rows)
}

#[test]
fn equal_times_keep_the_order_of_the_file_across_slices() {
    let (text, expected) = long_table();
    for (form, bytes) in savings(&text) {
        let (trace, warnings) = read(bytes);
        assert!(trace.samples.iter().map(|s| (s.time_ns, s.address)).eq(expected.iter().copied()), "{form}");
        assert_eq!((trace.threads.len(), warnings.as_str()), (1, ""), "{form}");
    }
}

#[test]
fn a_file_cut_off_keeps_its_whole_rows() {
    let (trace, warnings) = read(format!("{HEADER}1,1,0,0x10,R\n2,1,0,0x7f"));
    assert!(trace.samples.len() == 1 && warnings.contains("cut off"));
    let packed = gzip(long_table().0.as_bytes());
    let (trace, warnings) = read(&packed[..packed.len() / 2]);
    assert!((30_000..40_000).contains(&trace.samples.len()) && warnings.contains("cut off"));
}

#[test]
fn the_shipped_access_trace_is_what_its_method_says() {
    let (trace, warnings) = read(repository_file("public/samples/kmeans.csv"));
    let total = |op| trace.samples.iter().filter(|s| s.op == op).map(|s| f64::from(s.weight)).sum::<f64>();
    let (reads, writes) = (total(Op::Read), total(Op::Write));
    let per_us = (reads + writes) / (trace.samples.last().unwrap().time_ns as f64 / 1e3);
    assert!((120.0..250.0).contains(&per_us) && reads > 0.95 * (reads + writes), "{per_us}");
    assert_eq!((trace.threads.len(), warnings.as_str()), (16, ""));
    let mut pages = BTreeSet::new();
    for sample in &trace.samples {
        assert_eq!(
            pages.insert(sample.address >> 12),
            sample.weight == 1.0,
            "only a first touch has period 1"
        );
    }
}

#[test]
fn a_misspelt_header_is_not_taken_for_a_title() {
    let problem = refusal("thread,time,cpu,adress,op\n1,500,0,0x1000,R\n");
    assert!(problem.message.contains("no `address` column"), "{problem}");
}
