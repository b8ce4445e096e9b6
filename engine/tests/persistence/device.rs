//! The device against what its instructions promise, and its costs against sums by hand.

use numalab_base::Random;
use numalab_persistence::nvm::{Action, Area, Costs, Nvm, Reach, Safeguards, Setting, Site};
use numalab_persistence::statement::{Change, Statement};
use numalab_persistence::structures::bloom;
use numalab_persistence::structures::stream::Stream;
use numalab_persistence::ycsb::{Mix, Skew, Ycsb};

pub fn setting() -> Setting {
    let reach = Reach { device_ns: 320.0, links_ns: 0.0, least_line_ns: 0.0, overlap: 4.0 };
    Setting { costs: Costs::default(), reach, safeguards: Safeguards::default() }
}

fn with_a_page(cache_bytes: usize) -> (Nvm, usize) {
    let mut nvm = Nvm::new(setting(), 1 << 20, cache_bytes);
    let page = nvm.allocate(Area::Tuples, 4096);
    nvm.settle();
    (nvm, page)
}

#[test]
fn a_line_is_safe_only_after_its_flush_and_a_fence() {
    let (mut nvm, page) = with_a_page(8192);
    let surely = |nvm: &Nvm| {
        [0, 64].map(|offset| nvm.moment(Action::NoFence).survivors(|_| false).bytes(page + offset, 1)[0])
    };
    nvm.write(page, &[7; 128]);
    nvm.fence(Site::Data);
    assert_eq!(surely(&nvm), [0, 0]);
    nvm.flush(Site::Data, page, 1);
    assert_eq!(surely(&nvm), [0, 0]);
    nvm.fence(Site::Data);
    assert_eq!(surely(&nvm), [7, 0]);
    assert_eq!(nvm.moment(Action::NoFence).survivors(|_| true).bytes(page, 128), [7; 128]);
}

#[test]
fn stores_and_wear_are_those_of_a_plain_lru_list() {
    // One set of eight ways.
    let ((mut nvm, page), mut random) = (with_a_page(512), Random::new(1, "lines"));
    let (mut held, mut wear, mut loads) = (Vec::<(usize, bool)>::new(), [0; 64], 0.0);
    for _ in 0..5000 {
        let (line, writes) = (random.below(20), random.chance(0.4));
        if writes {
            nvm.write(page + 64 * line, &[1])
        } else {
            nvm.read(page + 64 * line, &mut [0])
        }
        let old = held.iter().position(|(other, _)| *other == line).map(|at| held.remove(at));
        loads += f64::from(u8::from(old.is_none()));
        held.push((line, writes || old.is_some_and(|(_, dirty)| dirty)));
        if held.len() > 8 {
            let (line, dirty) = held.remove(0);
            wear[line] += u32::from(dirty);
        }
    }
    assert_eq!(nvm.memory.wear_by_page().nth(page / 4096), Some(&wear));
    assert_eq!((nvm.counts.loads[0], nvm.counts.stores[0]), (loads, wear.iter().sum::<u32>().into()));
}

#[test]
fn time_adds_up_from_the_costs() {
    let (mut nvm, page) = with_a_page(8192);
    nvm.bytes(page, 1024);
    // Sixteen lines: one wait of 320 ns, and fifteen that overlap four at a time.
    assert_eq!(nvm.counts.now_ns(), 16.0 + 320.0 + 15.0 * 80.0);
    nvm.settle();
    nvm.write_and_flush(Site::Data, page, &[1; 128]);
    nvm.fence(Site::Data);
    assert_eq!(nvm.counts.now_ns(), 2.0 * (1.0 + 5.0 + 80.0) + 10.0 + 320.0);
    assert_eq!(
        nvm.counts.time_at_ns(&Reach { device_ns: 1280.0, ..setting().reach }),
        2.0 * (1.0 + 5.0 + 320.0) + 10.0 + 1280.0
    );
}

#[test]
fn a_bloom_filter_has_every_key_and_few_others() {
    let (mut nvm, mut filter) = (with_a_page(8192).0, Stream::new(Area::Filters));
    filter.append(&mut nvm, &bloom::build(&Vec::from_iter(0..5000)), None);
    let mut held = |keys: std::ops::Range<u64>| {
        keys.filter(|&key| bloom::may_hold(&mut nvm, &filter, 0, 5000, key)).count()
    };
    assert_eq!(held(0..5000), 5000);
    // About 1% at ten bits a key.
    assert!((50..400).contains(&held(5000..25_000)));
}

#[test]
fn ycsb_has_its_mix_and_its_skew() {
    for (skew, every, hot_pct) in [(Skew::Low, 5, 50), (Skew::High, 10, 90)] {
        let mut ycsb = Ycsb::new(Mix::WriteHeavy, skew, 103, 0);
        let all: Vec<Statement> = (0..20_000).map(|number| ycsb.statement(number)).collect();
        let percent =
            |test: &dyn Fn(&Statement) -> bool| all.iter().filter(|one| test(one)).count().div_ceil(200);
        assert!(percent(&|one| matches!(one, Statement::Write(Change::Update(..)))).abs_diff(90) <= 1);
        assert!(percent(&|one| one.key().unwrap() % every == 0).abs_diff(hot_pct) <= 1);
        assert!(
            all.iter()
                .filter_map(|one| one.key())
                .collect::<std::collections::BTreeSet<_>>()
                .into_iter()
                .eq(1..=103)
        );
    }
}
