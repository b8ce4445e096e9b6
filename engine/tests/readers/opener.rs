use crate::perf_writer::{Access, MINOR_FAULTS, PERIOD, Writer};
use crate::{fixture, open, refusal, text_fixture};
use numalab_base::{Progress, Result};
use numalab_readers::{ByteSource, Content, Opener};

#[test]
fn what_is_no_input_gets_a_short_message_with_the_nearest_guess() {
    let cases: [(&[u8], &str); 15] = [
        (b"", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "image"),
        (b"Give me the time and the address, and a thread to sew with.\n", "numalab record"),
        (b"name,age,city\nAda,36,London\n", "not a trace"),
        (b"when,who,where\n1,2,0x10\n", "--column"),
        (b"# captured on: Friday\n# sample_type = IP|TID|TIME|ADDR|CPU\nls 7 |OP LOAD|\n", "printed by perf"),
        (b"\xfd7zXZ\0\0", "unpack"),
        (b"PAR1\x15\x04", "numalab convert"),
        (b"\x7fELF\x02\x01", "a program"),
        (b"%%MatrixMarket matrix coordinate pattern symmetric\n3 3 1\n2 1\n", "Matrix Market"),
        (b"me@db:~$ sudo /usr/bin/lscpu\nbash: no such file here\n", "most like the output of `lscpu`"),
        (b"$ perf mem report -D\nfailed to open the file\n", "most like the output of `perf mem report -D`"),
        (b"<object type=\"NUMANode\" cpuset=\"0x3\"/>\n", "most like hwloc's XML"),
        (b"0,LD,RETIRED:L1D-ACCESS:TLB-ACCESS,0xffff9100\n", "`--format spe-parser`"),
        (b"AMD Processor Family: 0x17\nIbsOpBrnResync: 0\n", "AMD's IBS Toolkit"),
    ];
    for (bytes, phrase) in cases {
        let said = refusal(bytes).to_string();
        assert!(said.contains(phrase) && said.lines().count() <= 3 && said.len() < 250, "{phrase}: {said}");
    }
}

#[test]
fn a_named_format_overrides_detection() {
    let with = |format| Opener::new(Box::new(fixture("access-csv/plain.csv")), Some(format))?.finish();
    assert!(matches!(with("toml").unwrap().content, Content::Toml(_)));
    assert!(with("perf.data").err().unwrap().message.contains("PERFILE2"));
    assert_eq!(with("perf-data").err().unwrap().hint.unwrap(), "Did you mean `perf.data`?");
}

#[test]
fn toml_is_passed_on_even_if_broken() {
    let quoting =
        format!("version = 1\nlab = 'placement'\ntitle = '''\n{}'''", text_fixture("numactl/four-nodes.txt"));
    for text in
        ["# Mine\nversion = 1\nlab = \"placem\n[machine\n", "[[nodes]]\nid = 0", "verison = 1", &quoting]
    {
        let Content::Toml(read) = open(format!("\u{feff}{text}")).unwrap().content else { panic!("{text}") };
        assert_eq!(read, text);
    }
    let largest = format!("version = 1\n{}", "#".repeat((1 << 20) - 12));
    assert!(open(largest.clone()).is_ok());
    assert!(refusal(largest + "#").message.contains("1 MiB"));
}

fn long_recording() -> Vec<u8> {
    let mut file = Writer::new(&[MINOR_FAULTS]);
    for n in 0..100_000 {
        file.sample(Access { time: n * 7919 % 100_000, address: 0x1000 + n, ..Access::default() });
    }
    file.0
}

#[test]
fn the_hash_covers_every_byte_in_whatever_order_they_were_read() {
    let mut unread_tail = fixture("perf-data/plain.perf.data");
    unread_tail.extend(vec![1; 3 << 20]);
    for bytes in [long_recording(), unread_tail, fixture("numactl/mail.txt")] {
        let expected = format!("{:016x}", xxhash_rust::xxh3::xxh3_64(&bytes));
        assert_eq!(open(bytes).unwrap().hash, expected);
    }
}

struct SmallReads(Vec<u8>);

impl ByteSource for SmallReads {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn read_at(&mut self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        assert!(buffer.len() <= 1 << 20);
        self.0.read_at(offset, buffer)
    }
}

#[test]
fn a_long_file_is_read_in_small_steps_and_can_be_thinned() {
    let mut opener = Opener::new(Box::new(SmallReads(long_recording())), None).unwrap();
    opener.thin(8);
    let mut progress = Vec::new();
    let opened = loop {
        match opener.advance().unwrap() {
            Progress::Working(done) => progress.push(done),
            Progress::Done(opened) => break opened,
        }
    };
    assert!(progress.is_sorted() && progress.last() == Some(&1.0));
    assert!(progress.windows(2).all(|pair| pair[1] - pair[0] < 0.25), "{progress:?}");
    let Content::Trace(trace) = opened.content else { panic!("no trace") };
    assert_eq!((opened.inspection.samples, trace.samples.len()), (Some(100_000), 12_500));
    assert!(trace.samples.iter().all(|sample| sample.weight == 8.0 * PERIOD as f32));
    assert!(opened.inspection.warnings.iter().any(|warning| warning.text.contains("one sample in 8")));
}
