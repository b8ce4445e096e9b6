//! The caches against a naive twin, and the directory against plain memory.

use numalab_base::Random;
use numalab_coherence::memory::{Ages, Costs, Flush, LineState, Memory};
use std::collections::BTreeMap;

const LINES: u32 = 6;
const SOCKETS: usize = 3;

/// Every store is kept, and a copy of a word is the number of the store that it came from.
#[derive(Default)]
struct Twin {
    stores: Vec<(u32, f64)>,
    global: BTreeMap<u32, usize>,
    caches: [BTreeMap<u32, ([usize; 8], bool)>; SOCKETS],
}

impl Twin {
    fn line(&mut self, socket: usize, line: u32) -> &mut ([usize; 8], bool) {
        let word = |word| self.global.get(&(8 * line + word as u32)).copied().unwrap_or(0);
        self.caches[socket].entry(line).or_insert((std::array::from_fn(word), false))
    }

    fn write_back(&mut self, socket: usize, line: u32) {
        if let Some((words, dirty @ true)) = self.caches[socket].get_mut(&line) {
            *dirty = false;
            self.global.extend((8 * line..).zip(*words));
        }
    }

    fn drop_line(&mut self, socket: usize, line: u32) {
        self.write_back(socket, line);
        self.caches[socket].remove(&line);
    }
}

#[test]
fn reads_return_what_a_naive_twin_does_and_the_monitor_knows_their_ages() {
    for (seed, capacity) in (0..12).zip([1, 2, 3, 6].into_iter().cycle()) {
        let mut memory = Memory::new(LINES as usize, SOCKETS, capacity, Costs::default(), false);
        let (mut random, mut twin) = (Random::new(seed, "memory"), Twin::default());
        let (mut stale_reads, mut ages) = (0, Ages::default());
        for step in 0..1500 {
            let (socket, address) = (random.below(SOCKETS), 4 * random.below(2 * LINES as usize) as u32);
            let (line, word) = (address / 8, address as usize % 8);
            memory.wait_until(socket, 1e4 * f64::from(step));
            match random.below(10) {
                0 => {
                    memory.flush(socket, line, [Flush::Clflush, Flush::Clflushopt][random.below(2)]);
                    twin.drop_line(socket, line);
                }
                1 => {
                    memory.flush(socket, line, Flush::Clwb);
                    twin.write_back(socket, line);
                }
                2..5 => {
                    let words = word..word + 1 + random.below(8 - word);
                    let numbers: Vec<u64> = (twin.stores.len() as u64 + 1..).take(words.len()).collect();
                    memory.store_words(socket, address, &numbers);
                    for word in words.clone() {
                        let since_ns = (words.end - word - 1) as f64 * memory.costs.hit_ns;
                        twin.stores.push((8 * line + word as u32, memory.sockets[socket].now_ns - since_ns));
                        let number = twin.stores.len();
                        let (copy, dirty) = twin.line(socket, line);
                        (copy[word], *dirty) = (number, true);
                    }
                }
                _ => {
                    let number = twin.line(socket, line).0[word];
                    assert_eq!(memory.load(socket, address), number as u64);
                    if let Some((_, replaced_ns)) =
                        twin.stores[number..].iter().find(|(at, _)| *at == address)
                    {
                        stale_reads += 1;
                        ages.add(memory.sockets[socket].now_ns - memory.costs.hit_ns - replaced_ns);
                    }
                }
            }
            // The twin has no replacement policy, so it follows the choice of victim.
            let gone = |line: &&u32| memory.state(socket, **line).is_none();
            let victims: Vec<u32> = twin.caches[socket].keys().filter(gone).copied().collect();
            assert_eq!(victims.len(), twin.caches[socket].len().saturating_sub(capacity));
            victims.into_iter().for_each(|victim| twin.drop_line(socket, victim));
        }
        assert!(stale_reads > 10);
        assert_eq!(memory.sockets.iter().map(|socket| socket.counts.stale_reads).sum::<u64>(), stale_reads);
        assert_eq!(memory.monitor.running, ages);
    }
}

#[test]
fn under_a_directory_every_read_is_current_and_an_owner_is_alone() {
    for capacity in [1, 3, 6] {
        let mut memory = Memory::new(LINES as usize, SOCKETS, capacity, Costs::default(), true);
        let (mut random, mut plain) = (Random::new(capacity as u64, "directory"), [0; 8 * LINES as usize]);
        for value in 1..4000 {
            let (socket, address) = (random.below(SOCKETS), random.below(plain.len()));
            if random.chance(0.3) {
                memory.store(socket, address as u32, value);
                plain[address] = value;
            } else {
                assert_eq!(memory.load(socket, address as u32), plain[address]);
            }
            let states: Vec<_> =
                (0..SOCKETS).filter_map(|socket| memory.state(socket, address as u32 / 8)).collect();
            assert!(
                states.len() == 1 || states.iter().all(|state| *state == LineState::Shared),
                "{states:?}"
            );
        }
        assert_eq!(memory.monitor.running, Ages::default());
    }
}

#[test]
fn the_directory_sends_the_messages_of_the_textbook() {
    let mut memory = Memory::new(1, SOCKETS, 1, Costs::default(), true);
    let mut sent = |access: &dyn Fn(&mut Memory)| {
        let total = |memory: &Memory| {
            memory.directory_messages
                + memory.sockets.iter().map(|socket| socket.counts.messages_out).sum::<u64>()
        };
        let before = total(&memory);
        access(&mut memory);
        total(&memory) - before
    };
    assert_eq!(sent(&|memory| _ = memory.load(0, 0)), 2, "a request and its data");
    assert_eq!(sent(&|memory| memory.store(0, 0, 1)), 0, "an exclusive line is written in silence");
    assert_eq!(sent(&|memory| _ = memory.load(1, 0)), 4, "the owner is asked too");
    assert_eq!(sent(&|memory| _ = memory.load(2, 0)), 2, "a shared line comes from memory");
    assert_eq!(sent(&|memory| memory.store(2, 0, 2)), 6, "two sharers are invalidated, and acknowledge");
}

#[test]
fn a_flush_costs_most_on_a_modified_line_and_least_on_a_clean_one() {
    for instruction in [Flush::Clflush, Flush::Clflushopt, Flush::Clwb] {
        let mut memory = Memory::new(3, 1, 3, Costs::default(), false);
        memory.load(0, 0);
        memory.store(0, 16, 7);
        let [clean, invalid, modified] = [0, 1, 2].map(|line| {
            let before_ns = memory.sockets[0].now_ns;
            memory.flush(0, line, instruction);
            memory.sockets[0].now_ns - before_ns
        });
        assert!(0.0 < clean && clean < invalid && invalid < modified);
        assert_eq!(memory.in_memory(2)[0].value, 7);
        assert_eq!(memory.state(0, 2).is_some(), instruction == Flush::Clwb);
    }
}

#[test]
fn an_age_falls_between_the_edges_of_its_bin() {
    for age_ns in [1.0, 1.5, 999.0, 1024.0, 1e6, 3.3e10] {
        let mut ages = Ages::default();
        ages.add(age_ns);
        let bin = ages.bins.iter().position(|&reads| reads == 1).unwrap();
        assert!((Ages::edge_ns(bin)..Ages::edge_ns(bin + 1)).contains(&age_ns), "{age_ns}");
    }
}
