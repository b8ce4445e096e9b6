//! The rack's bytes against a plain list of pages.

use crate::support::racks;
use numalab_base::Random;
use numalab_paging::rack::layout::{Layout, members};
use numalab_paging::rack::pointer::{Pointer, route_to};
use numalab_paging::rack::store::{Lost, Store};
use numalab_paging::rack::{Rack, Stopwatch};
use numalab_paging::spec::{RackSpec, RaidSpec};
use numalab_paging::views::PieceKind;
use serde_json::json;
use std::collections::BTreeSet;
use std::net::Ipv6Addr;

const PAGES: usize = 20;

fn raid(level: &str) -> RaidSpec {
    serde_json::from_value(json!({ "level": level })).unwrap()
}

fn layout(level: &str, servers: usize) -> Layout {
    Layout::new(&raid(level), servers as u32).unwrap()
}

#[test]
fn every_byte_read_is_the_byte_written_or_the_page_is_refused() {
    let (mut repairs, mut refusals) = (0.0, 0);
    for (level, servers, survived) in racks() {
        let mut random = Random::new(servers as u64, level);
        let mut twin = Vec::new();
        let store = Store::new(layout(level, servers), PAGES, 4096, |_, contents| {
            random.fill(contents);
            twin.push(contents.to_vec());
        });
        let mut rack =
            Rack::new(RackSpec::default(), RaidSpec { detector: random.chance(0.5), ..raid(level) }, store);
        let mut watch = Stopwatch::new(0.0);
        // The twin's own account of who has lost a piece of which page.
        let (mut down, mut lacking) = (BTreeSet::new(), vec![BTreeSet::new(); PAGES]);
        for step in 0..500 {
            let (page, server) = (random.below(PAGES), random.below(servers));
            let holds = |page: usize, server: usize| level != "none" || page % servers == server;
            let is_safe = |lacking: &BTreeSet<usize>| lacking.len() <= survived;
            match random.below(20) {
                // Within the level's tolerance at first, then beyond it.
                0 if step > 400 || lacking.iter().all(|lacking| lacking.len() < survived) => {
                    rack.fail(server, watch.now_us());
                    down.insert(server);
                    (0..PAGES)
                        .filter(|&page| holds(page, server))
                        .for_each(|page| _ = lacking[page].insert(server));
                }
                1 | 2 if down.remove(&server) => rack.replace(server, watch.now_us()),
                3 => rack.slow_down(server, [0.0, 50.0, 5000.0][random.below(3)], watch.now_us()),
                4..=9 => {
                    if let Some(page) = rack.rebuild_page() {
                        assert!(is_safe(&lacking[page as usize]));
                        lacking[page as usize].retain(|server| down.contains(server));
                    }
                }
                10..=13 => {
                    let mut contents = vec![0; 4096];
                    random.fill(&mut contents);
                    let missed = down.iter().copied().filter(|&server| holds(page, server)).collect();
                    assert_eq!(rack.store(page as u32, &contents, &mut watch).is_ok(), is_safe(&missed));
                    if is_safe(&missed) {
                        (twin[page], lacking[page]) = (contents, missed);
                    }
                }
                _ => {
                    let mut contents = vec![0; 4096];
                    let read = rack.fetch(page as u32, &mut contents, &mut watch);
                    assert_eq!(read.is_ok(), is_safe(&lacking[page]), "{level} on {servers}, step {step}");
                    assert!(read.is_err() || contents == twin[page], "{level} on {servers}, step {step}");
                    assert!(read.is_ok() || step > 400);
                    refusals += usize::from(read.is_err());
                }
            }
        }
        repairs += rack.repairs;
    }
    assert!(repairs > 1000.0 && refusals > 500, "{repairs} repairs and {refusals} refusals");
}

#[test]
fn a_repair_shows_bytes_whose_xor_is_the_missing_stripe() {
    for servers in 3..=16 {
        let (mut random, mut written) = (Random::new(1, "bytes"), Vec::new());
        let mut store = Store::new(layout("raid5", servers), 1, 4096, |_, contents| {
            random.fill(contents);
            written = contents.to_vec();
        });
        // Page 0 has its parity on server 0, so server 1 has the first stripe.
        store.erase(1);
        let mut contents = vec![0; 4096];
        assert_eq!(store.read(0, store.held(0), &mut contents), Ok(Some(1)));
        let repair = store.repair_view(0, store.held(0), 1, &contents);
        let xor: Vec<u8> =
            (0..16).map(|at| repair.survivors.iter().fold(0, |sum, row| sum ^ row.bytes[at])).collect();
        assert_eq!((&xor[..], &repair.rebuilt.bytes[..]), (&written[..16], &written[..16]));
        store.erase(2);
        assert_eq!(store.read(0, u16::MAX, &mut contents), Err(Lost));
    }
}

#[test]
fn stripes_cover_the_page_and_parity_rotates() {
    let four = layout("raid5", 4);
    let lengths = |page| (0..4).map(|server| four.stored_bytes(page, server)).collect::<Vec<_>>();
    assert_eq!([lengths(0), lengths(3)], [[1366, 1366, 1365, 1365], [1366, 1365, 1365, 1366]]);
    let parity =
        |layout: Layout, page| (0..4).position(|server| layout.piece(page, server).kind == PieceKind::Parity);
    for page in 0..8 {
        assert_eq!(
            (parity(four, page), parity(layout("raid4", 4), page)),
            (Some(page as usize % 4), Some(3))
        );
    }
    for (level, servers, survived) in racks() {
        let (ideal, n) = (layout(level, servers), servers as f64);
        let factor = match level {
            "raid1" => n,
            "raid4" | "raid5" => n / (n - 1.0),
            _ => 1.0,
        };
        assert!((ideal.storage_factor() - factor).abs() < 1.0 / 4096.0);
        assert_eq!(Layout { padded: true, ..ideal }.storage_factor(), if level == "none" { 1.0 } else { n });
        assert_eq!(ideal.failures_survived(), survived);
    }
}

#[test]
fn every_piece_has_its_own_address_within_its_servers_route() {
    for (level, servers, _) in racks() {
        let (layout, mut ends) = (layout(level, servers), vec![0; servers]);
        for page in 0..40 {
            for server in members(layout.holders(page)) {
                let view = Pointer::view(&layout, page, server);
                let address = u128::from(view.text.parse::<Ipv6Addr>().unwrap());
                let route =
                    u128::from(route_to(server).strip_suffix("/64").unwrap().parse::<Ipv6Addr>().unwrap());
                assert_eq!(address >> 64, route >> 64);
                assert_eq!(view.fields.iter().map(|field| field.bits).sum::<u32>(), 128);
                assert!(address >= ends[server], "{level} on {servers}: page {page} overlaps another");
                ends[server] = address + layout.stored_bytes(page, server) as u128;
            }
        }
    }
}
