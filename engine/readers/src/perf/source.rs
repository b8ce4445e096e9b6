//! What served an access, from `perf_mem_data_src` in `include/uapi/linux/perf_event.h`.
//!
//! Vendors and kernel versions fill that word differently. The encodings are those of `arch/x86/events/intel/ds.c`,
//! `arch/x86/events/amd/ibs.c` and `tools/perf/util/arm-spe.c`.

use numalab_model::trace::{Op, Source, Vendor};

/// Values of `mem_lvl_num`.
mod level {
    pub const UNSET: u64 = 0;
    pub const L1: u64 = 1;
    pub const L3: u64 = 3;
    pub const L4: u64 = 4;
    pub const L2_MISS_BUFFER: u64 = 5;
    pub const MEMORY_SIDE_CACHE: u64 = 6;
    pub const L0: u64 = 7;
    pub const UNCACHED: u64 = 8;
    pub const CXL: u64 = 9;
    pub const IO: u64 = 10;
    pub const ANY_CACHE: u64 = 11;
    pub const FILL_BUFFER: u64 = 12;
    pub const RAM: u64 = 13;
    pub const PERSISTENT: u64 = 14;
    pub const NOT_AVAILABLE: u64 = 15;
}

/// Bits of the older `mem_lvl`.
mod mask {
    pub const HIT: u64 = 0x2;
    pub const MISS: u64 = 0x4;
    pub const L1: u64 = 0x8;
    pub const FILL_BUFFER: u64 = 0x10;
    pub const L2: u64 = 0x20;
    pub const L3: u64 = 0x40;
    pub const LOCAL_RAM: u64 = 0x80;
    pub const REMOTE_RAM: u64 = 0x300;
    pub const CACHE_ONE_HOP: u64 = 0x400;
    pub const CACHE_TWO_HOPS: u64 = 0x800;
    pub const IO_OR_UNCACHED: u64 = 0x3000;
}

/// Bits of the whole word, from `mem_snoop` and `mem_snoopx`.
mod snoop {
    pub const NOT_AVAILABLE: u64 = 1 << 19;
    pub const MODIFIED: u64 = 1 << 23;
    pub const FORWARDED: u64 = 1 << 38;
    pub const PEER: u64 = 1 << 39;
}

/// In `mem_hops`: another core of the same node.
const SAME_NODE: u64 = 1;
/// A server's last-level cache answers within about 120 cycles, and its memory takes 200 or more.
const BEYOND_CACHES_CYCLES: u32 = 150;

pub fn op(data_src: u64) -> Op {
    match data_src & 0b110 {
        0 => Op::Unknown,
        0b010 => Op::Read,
        _ => Op::Write,
    }
}

/// For a load whose line was on its way already.
pub(crate) fn in_flight(latency_cycles: u32) -> Source {
    if latency_cycles >= BEYOND_CACHES_CYCLES { Source::FillBuffer } else { Source::Cache }
}

/// Reads the level number first, and the older mask where that says nothing. A latency of 0 is unknown.
pub fn source(data_src: u64, latency_cycles: u32, vendor: Option<Vendor>) -> Source {
    let (bits, level) = (data_src >> 5 & 0x3fff, data_src >> 33 & 0xf);
    let (has, snooped) = (|wanted: u64| bits & wanted != 0, |wanted: u64| data_src & wanted != 0);
    let has_level = !matches!(level, level::UNSET | level::NOT_AVAILABLE);
    // AMD calls another core's cache remote even on the same node.
    let remote = data_src >> 37 & 1 == 1 && data_src >> 43 & 7 != SAME_NODE;
    // A miss names where the data was not.
    let only_missed = has(mask::MISS) && !has(mask::HIT);
    let own_node = if snooped(snoop::MODIFIED) { Source::PeerCache } else { Source::Cache };
    let in_flight = in_flight(latency_cycles);
    let is_arm = vendor.map_or(snooped(snoop::PEER), |vendor| vendor == Vendor::Arm);
    // Old kernels on Intel set the one-hop bit too, but alone, and with the result of a snoop.
    let is_amd = vendor
        .map_or(has(mask::HIT) && (has(mask::L3) || snooped(snoop::NOT_AVAILABLE)), |vendor| {
            vendor == Vendor::Amd
        });
    match level {
        _ if has(mask::IO_OR_UNCACHED) => Source::Uncached,
        level::UNCACHED | level::IO => Source::Uncached,
        // SPE tells only that the other socket answered. Older perf calls that a cache.
        _ if is_arm && (remote || has(mask::CACHE_ONE_HOP)) => Source::RemoteMemory,
        // Crestmont files lines from another socket's cache under RAM.
        level::RAM if remote && snooped(snoop::MODIFIED | snoop::FORWARDED) => Source::RemoteCache,
        level::RAM if !remote => Source::LocalMemory,
        // CXL and persistent memory are nodes of their own, even on the CPU's socket.
        level::RAM | level::CXL | level::PERSISTENT => Source::RemoteMemory,
        // From Sandy Bridge to Broadwell, Linux files shared lines from remote DRAM under L3.
        _ if has(mask::REMOTE_RAM) => Source::RemoteMemory,
        _ if remote && has_level => Source::RemoteCache,
        level::FILL_BUFFER | level::L2_MISS_BUFFER if !only_missed => in_flight,
        level::L0 | level::L1..=level::L4 | level::MEMORY_SIDE_CACHE | level::ANY_CACHE if !only_missed => {
            own_node
        }
        _ if has(mask::LOCAL_RAM) => Source::LocalMemory,
        // Linux 6.1 marks AMD's own L3 and those of its node with one hop.
        _ if is_amd && has(mask::CACHE_ONE_HOP) => own_node,
        _ if has(mask::CACHE_ONE_HOP | mask::CACHE_TWO_HOPS) => Source::RemoteCache,
        _ if remote => Source::RemoteMemory,
        _ if has(mask::HIT) && has(mask::FILL_BUFFER) => in_flight,
        _ if has(mask::HIT) && has(mask::L1 | mask::L2 | mask::L3) => own_node,
        _ if !only_missed => Source::Unknown,
        _ if is_arm && (has(mask::L3) || level == level::L3) => Source::LocalMemory,
        _ if op(data_src) == Op::Write => Source::UnsourcedStore,
        _ => Source::Unknown,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Source::*;

    const HITM: u64 = 0x10 << 19;
    const FWD: u64 = 1 << 38;

    fn load(mask: u64, level: u64, remote: u64, hops: u64) -> u64 {
        2 | mask << 5 | level << 33 | remote << 37 | hops << 43
    }

    fn store(mask: u64, level: u64) -> u64 {
        4 | mask << 5 | level << 33
    }

    fn check(vendors: &[Option<Vendor>], cases: &[(&str, u64, Source)]) {
        for (vendor, (name, data_src, expected)) in
            vendors.iter().flat_map(|v| cases.iter().map(move |c| (v, c)))
        {
            assert_eq!(source(*data_src, 40, *vendor), *expected, "{name}, as {vendor:?}");
        }
    }

    #[test]
    fn intel() {
        let cases = [
            ("Ivy Bridge L1 hit", 0x6810_0142, Cache),
            ("old local DRAM", load(0x82, 0, 0, 0), LocalMemory),
            ("old remote DRAM", load(0x102, 0, 0, 0), RemoteMemory),
            ("old remote cache", load(0x402, 0, 0, 0) | 4 << 19, RemoteCache),
            ("Broadwell remote DRAM, shared", load(0x102, 3, 1, 0), RemoteMemory),
            ("Broadwell remote cache", load(0x402, 3, 1, 0), RemoteCache),
            ("Skylake remote DRAM", load(2, 13, 1, 0), RemoteMemory),
            ("Skylake remote cache", load(2, 11, 1, 0) | FWD, RemoteCache),
            ("modified in another core", load(0x42, 3, 0, 0) | HITM, PeerCache),
            ("clean in another core", load(0x42, 3, 0, 0) | FWD, Cache),
            ("Crestmont remote DRAM", load(2, 13, 1, 0) | 2 << 19, RemoteMemory),
            ("Crestmont remote cache, clean", load(2, 13, 1, 0) | FWD, RemoteCache),
            ("Crestmont remote cache, modified", load(2, 13, 1, 0) | HITM, RemoteCache),
            ("L0", load(2, 7, 0, 0), Cache),
            ("I/O", load(0x1002, 15, 0, 0), Uncached),
            ("uncached", load(0x2002, 15, 0, 0), Uncached),
            ("store that hit L1", store(0xa, 15), Cache),
            ("store that missed L1", store(0xc, 15), UnsourcedStore),
            ("the same, with a level", store(0xc, 1), UnsourcedStore),
            ("Sapphire Rapids store", store(0x82, 13), LocalMemory),
            ("L3 miss of unknown source", load(0x44, 3, 0, 0), Unknown),
            ("CXL", load(2, 9, 0, 0), RemoteMemory),
            ("not available", 0x1e_0508_0021, Unknown),
        ];
        check(&[Some(Vendor::Intel), None], &cases);
    }

    #[test]
    fn amd_under_linux_6_1_and_6_12() {
        let cases = [
            ("6.1, Zen 3's own L3", load(0x442, 0, 0, 0), Cache),
            ("6.1, Zen 4's near CCX", load(0x402, 15, 0, 0) | 1 << 19, Cache),
            ("6.1, another node's cache", load(0x802, 15, 0, 0), RemoteCache),
            ("6.1, remote DRAM", load(0x102, 15, 0, 0), RemoteMemory),
            ("6.1, remote I/O", load(0x1000, 10, 1, 2), Uncached),
            ("6.12, own L3", load(0x442, 11, 0, 1), Cache),
            ("6.12, near CCX", load(0x402, 11, 1, 1), Cache),
            ("6.12, near CCX, modified", load(0x402, 11, 1, 1) | HITM, PeerCache),
            ("6.12, another node's cache", load(0x802, 11, 1, 2), RemoteCache),
            ("6.12, remote DRAM", load(0x102, 13, 1, 2), RemoteMemory),
            ("6.12, uncached", load(2, 8, 0, 0), Uncached),
        ];
        check(&[Some(Vendor::Amd), None], &cases);
        check(&[Some(Vendor::Amd)], &[("6.1, near CCX, modified", load(0x402, 0, 0, 0) | HITM, PeerCache)]);
    }

    #[test]
    fn arm_as_perf_prints_it() {
        let neoverse = [
            ("DRAM", 0x1a_8810_1042, LocalMemory),
            ("other socket", 0xbe_8800_0022, RemoteMemory),
            ("other socket, older perf", load(0x400, 11, 1, 0) | 1 << 39, RemoteMemory),
            ("other socket, by events", 0x20_8800_0882, RemoteMemory),
        ];
        check(&[Some(Vendor::Arm), None], &neoverse);
        let by_events = [
            ("last-level miss", 0x8800_0882, LocalMemory),
            ("other socket, older perf", load(0x444, 0, 0, 0), RemoteMemory),
        ];
        check(&[Some(Vendor::Arm)], &by_events);
    }

    #[test]
    fn a_fill_buffer_hit_reached_memory_if_it_waited_long() {
        for data_src in [0x118_6810_0242, load(0x12, 0, 0, 0), load(2, 5, 0, 0)] {
            assert_eq!([0, 60, 400].map(|cycles| source(data_src, cycles, None)), [Cache, Cache, FillBuffer]);
        }
    }
}
