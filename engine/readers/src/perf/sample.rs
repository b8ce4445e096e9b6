//! One `PERF_RECORD_SAMPLE`, in the order of `perf_output_sample` in `kernel/events/core.c`.

use super::bytes::Bytes;
use super::event::{Event, field};

/// Fields that the event does not record are `None`, or 0 where the kernel too writes 0 for unknown.
#[derive(Default)]
pub struct RawSample {
    pub pid: u32,
    pub tid: u32,
    pub time_ns: Option<u64>,
    pub address: u64,
    pub cpu: Option<u32>,
    pub period: Option<u64>,
    pub latency_cycles: u32,
    pub data_src: u64,
    pub physical_address: u64,
    pub page_bytes: u64,
}

/// `None` if the record is shorter than its event says.
pub fn decode(event: &Event, body: &[u8]) -> Option<RawSample> {
    let mut bytes = Bytes(body);
    let word = |bytes: &mut Bytes, field| if event.has(field) { bytes.u64().map(Some) } else { Some(None) };
    let mut sample = RawSample::default();
    word(&mut bytes, field::IDENTIFIER)?;
    word(&mut bytes, field::IP)?;
    if event.has(field::TID) {
        (sample.pid, sample.tid) = (bytes.u32()?, bytes.u32()?);
    }
    sample.time_ns = word(&mut bytes, field::TIME)?;
    sample.address = word(&mut bytes, field::ADDR)?.unwrap_or(0);
    if sample.address == 0 {
        return Some(sample);
    }
    word(&mut bytes, field::ID)?;
    word(&mut bytes, field::STREAM_ID)?;
    sample.cpu = word(&mut bytes, field::CPU)?.map(|cpu| cpu as u32);
    sample.period = word(&mut bytes, field::PERIOD)?.or(event.fixed_period);
    skip_variable_fields(event, &mut bytes)?;
    // In WEIGHT_STRUCT the upper half holds two other figures.
    sample.latency_cycles = word(&mut bytes, field::WEIGHT | field::WEIGHT_STRUCT)?.unwrap_or(0) as u32;
    sample.data_src = word(&mut bytes, field::DATA_SRC)?.unwrap_or(0);
    word(&mut bytes, field::TRANSACTION)?;
    if event.has(field::REGS_INTR) {
        skip_registers(&mut bytes, event.interrupt_registers)?;
    }
    sample.physical_address = word(&mut bytes, field::PHYS_ADDR)?.unwrap_or(0);
    word(&mut bytes, field::CGROUP)?;
    sample.page_bytes = word(&mut bytes, field::DATA_PAGE_SIZE)?.unwrap_or(0);
    Some(sample)
}

fn skip_variable_fields(event: &Event, bytes: &mut Bytes) -> Option<()> {
    if event.has(field::READ) {
        // `read_format`: time enabled 1, time running 2, id 4, group 8, lost 16.
        let words = |bits: u64| u64::from((event.read_format & bits).count_ones());
        let counters = if words(8) == 1 { bytes.u64()? } else { 1 };
        bytes.skip_words(words(1 | 2))?;
        bytes.skip_words(counters.checked_mul(1 + words(4 | 16))?)?;
    }
    if event.has(field::CALLCHAIN) {
        let depth = bytes.u64()?;
        bytes.skip_words(depth)?;
    }
    if event.has(field::RAW) {
        let length = bytes.u32()?;
        bytes.take(length.into())?;
    }
    if event.has(field::BRANCH_STACK) {
        let (hardware_index, counters) =
            (event.branch_sample_type >> 17 & 1, event.branch_sample_type >> 19 & 1);
        let branches = bytes.u64()?;
        bytes.skip_words(hardware_index)?;
        bytes.skip_words(branches.checked_mul(3 + counters)?)?;
    }
    if event.has(field::REGS_USER) {
        skip_registers(bytes, event.user_registers)?;
    }
    if event.has(field::STACK_USER) {
        let length = bytes.u64()?;
        bytes.take(length)?;
        // The size really used follows, unless there is no stack.
        bytes.skip_words((length > 0).into())?;
    }
    Some(())
}

/// An ABI of 0 means that there were no registers to save.
fn skip_registers(bytes: &mut Bytes, count: u32) -> Option<()> {
    let abi = bytes.u64()?;
    bytes.skip_words(if abi == 0 { 0 } else { count.into() })
}
