//! Every reader behind gzip, zstd and bzip2.

use crate::perf_writer::{Access, MINOR_FAULTS, Writer};
use crate::{fixture, gzip, open, read};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use std::io::Read;

pub fn zstd(bytes: &[u8]) -> Vec<u8> {
    compress_to_vec(bytes, CompressionLevel::Fastest)
}

pub fn bzip2(bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    bzip2::read::BzEncoder::new(bytes, bzip2::Compression::fast()).read_to_end(&mut packed).unwrap();
    packed
}

#[test]
fn a_packed_file_reads_as_the_plain_one_in_one_stream_or_two() {
    let skippable = [0x50, 0x2a, 0x4d, 0x18, 2, 0, 0, 0, 7, 7];
    for name in [
        "perf-data/plain.perf.data",
        "perf-data/zstd.perf.data",
        "perf-text/plain.txt",
        "access-csv/plain.csv",
        "listings/lackey.trace",
    ] {
        let plain = fixture(name);
        let (first, second) = plain.split_at(100);
        let joined = [gzip, zstd, bzip2].map(|pack| [pack(first), pack(second)].concat());
        for packed in joined.into_iter().chain([zstd(&plain), [&skippable[..], &zstd(&plain)].concat()]) {
            assert_eq!(read(packed), read(plain.clone()), "{name}");
        }
    }
}

#[test]
fn a_long_packed_perf_data_is_unpacked_again_beyond_what_is_kept() {
    let mut file = Writer::new(&[MINOR_FAULTS]);
    while file.0.len() < 40 << 20 {
        file.sample(Access {
            time: file.0.len() as u64,
            address: 0x1000 + file.0.len() as u64,
            ..Access::default()
        });
    }
    let (packed, plain) = (open(gzip(&file.0)).unwrap(), open(file.0).unwrap());
    assert_eq!((packed.hash, packed.inspection), (plain.hash, plain.inspection));
}

#[test]
fn a_packed_text_that_is_cut_off_gives_its_whole_lines() {
    let rows: String = (0..40_000u64).map(|n| format!("{n},1,{:#x}\n", 64 + n * n)).collect();
    for pack in [gzip, zstd, bzip2] {
        let packed = pack(format!("time_ns,tid,addr\n{rows}").as_bytes());
        let (trace, warnings) = read(&packed[..packed.len() / 2]);
        assert!((1000..30_000).contains(&trace.samples.len()) && warnings.contains("cut off"), "{warnings}");
        assert!(trace.samples.iter().all(|sample| sample.address == 64 + sample.time_ns * sample.time_ns));
    }
}
