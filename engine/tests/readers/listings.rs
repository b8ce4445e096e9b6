use crate::{fixture, gzip, open, read, refusal, savings, text_fixture};
use numalab_base::Progress;
use numalab_model::trace::Op::{self, Read, Unknown, Write};
use numalab_model::trace::Trace;
use numalab_readers::{Content, InOrder, Opener};

/// The same four accesses in each format.
pub const LISTINGS: [(&str, &str); 7] = [
    ("listings/lackey.trace", "lackey"),
    ("listings/pinatrace.out", "pinatrace"),
    ("listings/dinero.din", "dinero"),
    ("listings/course.trace", "addresses"),
    ("listings/decimal.trace", "decimal-addresses"),
    ("listings/blocks.csv", "pages"),
    ("listings/pages.txt", "pages"),
];
const PAGES: [u64; 4] = [0x1ffefff, 0xa04, 0xa05, 0x1ffefff];

pub fn oracle_general(ids: &[u64]) -> Vec<u8> {
    let record = |(at, id): (usize, &u64)| {
        let next = (at + 1..ids.len()).find(|&later| ids[later] == *id).map_or(-1, |later| later as i64 + 1);
        [&(at as u32).to_le_bytes()[..], &id.to_le_bytes(), &512u32.to_le_bytes(), &next.to_le_bytes()]
            .concat()
    };
    ids.iter().enumerate().flat_map(record).collect()
}

fn pages(trace: &Trace) -> Vec<u64> {
    trace.samples.iter().map(|sample| sample.address >> 12).collect()
}

fn ops(trace: &Trace) -> Vec<Op> {
    trace.samples.iter().map(|sample| sample.op).collect()
}

fn read_as(format: &str, text: &str) -> (Trace, String) {
    let opened = Opener::new(Box::new(Vec::from(text)), Some(format)).unwrap().finish().unwrap();
    let Content::Trace(trace) = opened.content else { panic!("no trace") };
    (trace, crate::warnings_of(&opened.inspection))
}

#[test]
fn each_format_is_recognised_and_gives_the_same_accesses() {
    for (name, format) in LISTINGS {
        let inspection = open(fixture(name)).unwrap().inspection;
        assert_eq!((&*inspection.format, inspection.samples, inspection.usable), (format, Some(4), true));
        let (trace, warnings) = read(fixture(name));
        assert_eq!(pages(&trace), PAGES, "{name}");
        let expected = if name.ends_with("pages.txt") { [Unknown; 4] } else { [Write, Read, Write, Read] };
        assert_eq!(ops(&trace), expected, "{name}");
        assert!(!trace.timed && !trace.is_sampled() && warnings.contains("no times"), "{name}");
    }
}

#[test]
fn the_traces_of_memory_simulators_are_addresses() {
    for text in [
        "0x40 READ 10\n0x1F80 WRITE 99999\n0x80 IFETCH  100000\n",
        "0x40 P_MEM_RD 0\n0x1F80 P_MEM_WR 1\n0x80 P_FETCH 2\n",
        "LD 0x40\nST 0x1f80\nLD 0x80\n",
        "3 R 0x40 0x400123\n9000 W 0x1f80\n0 R 0x80 0x400127\n",
    ] {
        assert_eq!(open(Vec::from(text)).unwrap().inspection.format, "addresses", "{text}");
        let (trace, _) = read(Vec::from(text));
        let addresses = Vec::from_iter(trace.samples.iter().map(|sample| sample.address));
        assert_eq!((addresses, ops(&trace)), (vec![0x40, 0x1f80, 0x80], vec![Read, Write, Read]), "{text}");
    }
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    for (name, _) in LISTINGS {
        let text = text_fixture(name);
        let untidy = [
            ("blank lines and spaces", format!("\n\n{}", text.replace('\n', " \t\n\n")).into()),
            ("comments", format!("# made on Friday\n{text}// the end\n\x1a").into()),
            ("hard spaces", text.replace('\n', "\u{a0}\n").into()),
        ];
        for (how, bytes) in savings(&text).into_iter().chain(untidy) {
            assert_eq!(read(bytes), read(text.clone()), "{name}: {how}");
        }
        let joined = read(format!("{text}\u{feff}{text}")).0;
        assert_eq!(pages(&joined), [PAGES, PAGES].concat(), "{name}");
    }
}

#[test]
fn fetches_stay_apart_until_they_are_asked_for() {
    for name in ["listings/lackey.trace", "listings/dinero.din"] {
        let (trace, warnings) = read(fixture(name));
        assert!(warnings.contains("Its 4 instruction fetches are left out"), "{warnings}");
        let whole = trace.with_fetches();
        assert_eq!(pages(&whole), [0x401, 0x1ffefff, 0x401, 0xa04, 0x402, 0xa05, 0x1ffefff, 0x402]);
        assert_eq!(ops(&whole), [Read, Write, Read, Read, Read, Write, Read, Read]);
        assert!(whole.samples.is_sorted_by_key(|sample| sample.time_ns) && whole.fetches.is_empty());
    }
}

#[test]
fn a_malformed_line_is_named_wherever_it_is() {
    let cases = [
        (" L 00a04ffe,4", " L 00a0zffe,4", "I, L, S or M"),
        ("0x401000: W 0xa05010", "0x401000: X 0xa05010", "R or W"),
        ("0 a04ffe", "7 a04ffe", "a label from 0 to 4"),
        ("00a04ffe R", "00a04ffe", "a hexadecimal address and R or W"),
        ("00a04ffe R", "100000000000a04ffe R", "a hexadecimal address"),
        ("R 10506238", "R 105o6238", "a decimal address"),
        ("2564", "abc", "a page id"),
        ("2564", "-3", "a page id"),
        ("2564", "25 64", "a page id"),
        ("2564", "#N/A", "a page id"),
    ];
    for (good, bad, expected) in cases {
        for (before, after) in [(0, 3), (1, 2), (3, 0), (150_000, 1)] {
            let rows = |count| format!("{good}\n").repeat(count);
            let problem = refusal(format!("{}{bad}\n{}", rows(before), rows(after)));
            assert_eq!(problem.line, Some(before as u32 + 1), "{problem}");
            assert!(problem.message.contains(expected) && problem.message.contains(bad.trim()), "{problem}");
        }
    }
}

#[test]
fn a_last_line_is_dropped_only_if_it_is_the_start_of_a_record() {
    for text in
        [" L 00a04ffe,4\n S 00a0", "0x4010: R 0xa04ffe\n0x40", "00a04ffe R\n00a0", "2 4a0\n0 a04ffe\n1"]
    {
        let (trace, warnings) = read(text);
        assert!(pages(&trace) == [0xa04] && warnings.contains("cut off at line"), "{text}: {warnings}");
    }
    assert_eq!(refusal("00a04ffe R\n00a04ffe X").line, Some(2));
    let packed = gzip((0..50_000).map(|n| format!("{n}\n")).collect::<String>().as_bytes());
    let (trace, warnings) = read(&packed[..packed.len() / 2]);
    assert!(pages(&trace).into_iter().eq(0..trace.samples.len() as u64) && warnings.contains("cut off"));
}

#[test]
fn lackey_tells_a_programs_output_from_damage() {
    let text = text_fixture("listings/lackey.trace");
    assert!(read(text.clone()).1.contains("own output: 2"));
    for damaged in [" M 00a05010", " X 00a05010,4"] {
        assert_eq!(refusal(text.replace(" M 00a05010,4", damaged)).line, Some(10));
    }
    let untraced = open("==71== Lackey, an example Valgrind tool\n==71== Exit code: 0\n").unwrap().inspection;
    assert!(!untraced.usable && untraced.warnings[0].text.contains("--trace-mem=yes"));
}

#[test]
fn pin_keeps_threads_and_dinero_its_escapes() {
    let (trace, _) = read("0x400810: R 0x602040; TID: 9\n0x400814: W (nil); TID: 4\n");
    let tids: Vec<u32> =
        trace.samples.iter().map(|sample| trace.threads[sample.thread as usize].tid).collect();
    assert_eq!((tids, pages(&trace)), (vec![9, 4], vec![0x602, 0]));
    let (trace, warnings) = read("0 a000\n4 0\n3 b000\n");
    assert_eq!((pages(&trace), ops(&trace)), (vec![10, 11], vec![Read, Unknown]));
    assert!(warnings.contains("(label 4) left out: 1"));
}

#[test]
fn bare_numbers_are_guessed_aloud_and_a_header_or_a_format_settles_them() {
    let guesses: [(&str, &[u64], &str); 6] = [
        ("00000001\n00000010\n", &[1, 10], "--format addresses"),
        ("0\n8192\n", &[0, 8192], "--format decimal-addresses"),
        ("0x2000\n0x3fff\n", &[2, 3], "--format pages"),
        ("2000 R\n10000 W\n", &[2, 16], "--format decimal-addresses"),
        ("R 8192\nW 10000\n", &[2, 2], "--format addresses"),
        ("3 R\n12 W\n", &[3, 12], "--format addresses"),
    ];
    for (text, expected, remedy) in guesses {
        let (trace, warnings) = read(text);
        assert!(pages(&trace) == expected && warnings.contains(remedy), "{text}: {warnings}");
    }
    let settled: [(_, &[u64]); 7] = [
        (read("Page ID\n0x20\n0x1f\n"), &[32, 31]),
        (read("My run\n\n\"op\";\"address\"\n\"read\";\"0x2000\"\n"), &[2]),
        (read("7, 0, 1, 2, 0\n"), &[7, 0, 1, 2, 0]),
        (read_as("pages", "0x20\n0x1f\n"), &[32, 31]),
        (read_as("pages", "00000010 R\n00000011 W\n"), &[10, 11]),
        (read_as("decimal-addresses", "0\n8192\n"), &[0, 2]),
        (read_as("addresses", "R 8192\nW 10000\n"), &[8, 16]),
    ];
    for ((trace, warnings), expected) in settled {
        assert!(pages(&trace) == expected && !warnings.contains("--format"), "{expected:?}: {warnings}");
    }
    assert_eq!(refusal("age\n36\n41\n").line, Some(1));
    assert_eq!(refusal("page\n1.2E+07\n1.000\n").line, Some(2));
}

#[test]
fn huge_ids_stay_distinct() {
    let ids = [u64::MAX, 5, 5 + (1 << 52), 1 << 51, u64::MAX, 5 + (1 << 52)];
    let text: String = ids.iter().map(|id| format!("{id}\n")).collect();
    for bytes in [text.into(), oracle_general(&ids), gzip(&oracle_general(&ids))] {
        let pages = pages(&read(bytes).0);
        let first_places: Vec<_> =
            pages.iter().map(|page| pages.iter().position(|other| other == page).unwrap()).collect();
        assert_eq!((first_places, pages[1]), (vec![0, 1, 2, 3, 0, 2], 5));
    }
    let (trace, warnings) = read(&oracle_general(&[4, 5, 6])[..60]);
    assert!(pages(&trace) == [4, 5] && warnings.contains("cut off"));
}

#[test]
fn accesses_in_order_are_those_of_the_trace() {
    let text = text_fixture("listings/dinero.din").repeat(20_000);
    let opener = |text: &str| Opener::new(Box::new(Vec::from(text)), None).unwrap();
    let InOrder::Listed(mut accesses) = opener(&text).in_order().unwrap() else { panic!("not listed") };
    let (mut all, mut slice, mut slices) = (Vec::new(), Vec::new(), 0);
    while {
        let step = accesses.advance(&mut slice).unwrap();
        all.extend(slice.iter().map(|access| (access.address, access.op)));
        matches!(step, Progress::Working(_))
    } {
        slices += 1;
    }
    let trace = read(text.clone()).0.with_fetches();
    assert!(slices > 4 && trace.samples.iter().map(|sample| (sample.address, sample.op)).eq(all));
    let mut thinned = opener(&text);
    thinned.thin(4);
    let InOrder::Other(thinned) = thinned.in_order().unwrap() else { panic!("thinning was skipped") };
    assert!(matches!(thinned.finish().unwrap().content, Content::Trace(trace) if trace.is_sampled()));
}
