//! Writes pipe-mode `perf.data`, for what no machine at hand can record.

pub const PAGE_FAULTS: (u32, u64) = (1, 2);
pub const MINOR_FAULTS: (u32, u64) = (1, 5);
pub const CYCLES: (u32, u64) = (0, 0);
pub const MEM_LOADS: (u32, u64) = (4, 0x1cd);
pub const PERIOD: u64 = 10_007;

/// TID, TIME, ADDR, CPU, DATA_SRC, IDENTIFIER, PHYS_ADDR and WEIGHT_STRUCT.
const SAMPLE_TYPE: u64 = 1 << 1 | 1 << 2 | 1 << 3 | 1 << 7 | 1 << 15 | 1 << 16 | 1 << 19 | 1 << 24;

#[derive(Clone, Copy, Default)]
pub struct Access {
    /// Index into the writer's events.
    pub event: u64,
    pub pid: u32,
    pub time: u64,
    pub address: u64,
    pub weight: u64,
    pub data_src: u64,
    pub physical: u64,
}

pub struct Writer(pub Vec<u8>);

pub fn words(words: &[u64]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn pair(low: u32, high: u32) -> u64 {
    u64::from(low) | u64::from(high) << 32
}

fn padded(text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize((text.len() + 1).next_multiple_of(8), 0);
    bytes
}

impl Writer {
    pub fn new(events: &[(u32, u64)]) -> Self {
        let mut writer = Self([b"PERFILE2".as_slice(), &words(&[16])].concat());
        for (id, &(kind, config)) in (100..).zip(events) {
            writer.record(
                64,
                0,
                &words(&[pair(kind, 64), config, PERIOD, SAMPLE_TYPE, 0, 1 << 18, 0, 0, id]),
            );
        }
        writer
    }

    pub fn record(&mut self, kind: u32, misc: u16, body: &[u8]) {
        self.0.extend(words(&[pair(kind, u32::from(misc) | (body.len() as u32 + 8) << 16)]));
        self.0.extend(body);
    }

    pub fn sample(&mut self, access: Access) {
        let Access { event, pid, time, address, weight, data_src, physical } = access;
        self.record(
            9,
            0,
            &words(&[100 + event, pair(pid, pid), time, address, 3, weight, data_src, physical]),
        );
    }

    fn with_trailer(&mut self, kind: u32, misc: u16, body: &[&[u8]], time: u64) {
        self.record(kind, misc, &[body.concat(), words(&[0, time, 0, 100])].concat());
    }

    /// `mode` is the protection and the flags of `mmap`.
    pub fn map(&mut self, time: u64, pid: u32, range: std::ops::Range<u64>, mode: (u32, u32), name: &str) {
        let fields = [pair(pid, pid), range.start, range.end - range.start, 0, 0, 0, 0, pair(mode.0, mode.1)];
        self.with_trailer(10, 0, &[&words(&fields), &padded(name)], time);
    }

    pub fn fork(&mut self, time: u64, pid: u32, parent: u32) {
        self.with_trailer(7, 0, &[&words(&[pair(pid, parent), pair(pid, parent), time])], time);
    }

    pub fn exec(&mut self, time: u64, pid: u32, name: &str) {
        self.with_trailer(3, 1 << 13, &[&words(&[pair(pid, pid)]), &padded(name)], time);
    }

    /// Each node with a bitmap of its blocks of 1 MiB.
    pub fn memory_topology(&mut self, nodes: &[(u64, u64)]) {
        let mut fields = vec![22, 1, 1 << 20, nodes.len() as u64];
        fields.extend(nodes.iter().flat_map(|&(node, bitmap)| [node, 64, 64, bitmap]));
        self.record(80, 0, &words(&fields));
    }
}
