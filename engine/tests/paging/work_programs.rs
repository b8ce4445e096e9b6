//! PageRank and sort against plain versions of themselves.

use crate::work_support::{Watched, generate, rehearse, spec};
use numalab_base::Random;
use numalab_model::graph::Graph;
use numalab_paging::replacement::{Choice, Seeing, replay};
use numalab_paging::work::{Job, Source, Stopped};
use serde_json::json;
use std::collections::BTreeSet;
use std::rc::Rc;

/// A third of the vertices have no links out, and the ids are not their places.
fn random_graph(vertices: usize, seed: u64) -> Rc<Graph> {
    let mut random = Random::new(seed, "test graph");
    let edge = |_| {
        let popular = 1 + random.below(vertices);
        (random.below((2 * vertices).div_ceil(3)) as u32, random.below(popular) as u32)
    };
    let mut edges = Vec::from_iter((0..4 * vertices).map(edge).collect::<BTreeSet<_>>());
    random.shuffle(&mut edges);
    Rc::new(Graph {
        ids: (0..vertices as u64).map(|vertex| 7 * vertex + 3).collect(),
        edges,
        ..Graph::default()
    })
}

fn power_iteration(graph: &Graph, damping: f64, iterations: usize) -> Vec<f64> {
    let vertices = graph.ids.len();
    let mut degrees = vec![0.0; vertices];
    graph.edges.iter().for_each(|&(from, _)| degrees[from as usize] += 1.0);
    let mut ranks = vec![1.0 / vertices as f64; vertices];
    for _ in 0..iterations {
        let dangling: f64 =
            (0..vertices).filter(|&vertex| degrees[vertex] == 0.0).map(|vertex| ranks[vertex]).sum();
        let mut next = vec![(1.0 - damping + damping * dangling) / vertices as f64; vertices];
        for &(from, to) in &graph.edges {
            next[to as usize] += damping * ranks[from as usize] / degrees[from as usize];
        }
        ranks = next;
    }
    ranks
}

#[test]
fn pagerank_equals_a_plain_power_iteration_on_any_number_of_threads() {
    for (vertices, iterations) in [(1, 1), (5, 2), (1023, 3), (2500, 6)] {
        let graph = random_graph(vertices, vertices as u64);
        let source = Source::Graph(spec(json!({ "iterations": iterations, "damping": 0.8 })), graph.clone());
        let alone = rehearse(source.clone(), 1, 0);
        let mut memory = Watched::new(&alone);
        memory.run(&alone, 0).unwrap();
        let ranks = memory.region(&alone, "ranks").iter().map(|&word| f64::from(f32::from_bits(word)));
        let mut ranks: Vec<(String, f64)> = graph.ids.iter().map(u64::to_string).zip(ranks).collect();
        for ((id, rank), expected) in ranks.iter().zip(power_iteration(&graph, 0.8, iterations)) {
            assert!((rank / expected - 1.0).abs() < 1e-6, "vertex {id} has {rank}, not {expected}");
        }
        ranks.sort_by(|a, b| b.1.total_cmp(&a.1));
        assert_eq!(alone.answer.as_ref().unwrap().top, ranks[..vertices.min(10)]);

        for threads in [2, 3, 8, 64] {
            let work = rehearse(source.clone(), threads, 0);
            let programs = Watched::new(&work).run(&work, threads as u64).unwrap();
            assert_eq!(
                (&programs[0].answer(), &work.answer),
                (&alone.answer, &alone.answer),
                "{threads} threads"
            );
        }
    }
}

#[test]
fn pagerank_names_its_phases_and_its_winner() {
    let star =
        Rc::new(Graph { ids: vec![10, 20, 30], edges: vec![(0, 1), (2, 1), (1, 1)], ..Graph::default() });
    let work = rehearse(Source::Graph(spec(json!({ "iterations": 2 })), star), 1, 0);
    let (mut program, mut memory) = (work.programs[0].clone(), Watched::new(&work));
    let mut phases = vec![program.phase()];
    while program.answer().is_none() {
        program.step(&mut memory).unwrap();
        phases.push(program.phase());
    }
    phases.dedup();
    let expected = "Building rows, Counting links, Setting first ranks, Iteration 1, Iteration 2, Reading the ranks, Done";
    assert_eq!(phases.join(", "), expected);
    assert_eq!(program.answer().unwrap().summary, "Top vertex 20, rank 0.900 after 2 iterations");
}

#[test]
fn a_generated_graph_has_the_edges_asked_for_and_no_repeats() {
    for (vertices, edges, skew) in
        [(1, 1, 0.8), (30, 900, 2.0), (40, 1000, 4.0), (500, 3, 0.0), (2000, 9000, 1.0)]
    {
        let work =
            generate(json!({ "vertices": vertices, "edges": edges, "skew": skew, "iterations": 1 }), 1);
        let mut memory = Watched::new(&work);
        memory.run(&work, 0).unwrap();
        let (mut start, mut lengths) = (0, Vec::new());
        for &end in &memory.region(&work, "row offsets")[..vertices] {
            let row = &memory.region(&work, "edges")[start..end as usize];
            assert_eq!(BTreeSet::from_iter(row).len(), row.len());
            lengths.push(row.len());
            start = end as usize;
        }
        assert_eq!(start, edges);
        if skew == 1.0 {
            lengths.sort_by(|a, b| b.cmp(a));
            assert!(lengths[0].abs_diff(10 * lengths[9]) <= 10, "{:?}", &lengths[..10]);
        }
    }
}

#[test]
fn sort_equals_the_standard_sort_on_any_number_of_threads() {
    for items in [1, 2, 3, 1000, 1024, 1025, 4096, 7001] {
        let table = json!({ "kind": "sort", "items": items });
        let alone = generate(table.clone(), 1);
        let mut memory = Watched::new(&alone);
        memory.run(&alone, 0).unwrap();
        let mut keys = memory.written[..items].to_vec();
        assert!(items < 1000 || !keys.is_sorted());
        keys.sort();

        for threads in [1, 2, 3, 5, 7, 16] {
            let work = generate(table.clone(), threads);
            let mut memory = Watched::new(&work);
            let programs = memory.run(&work, threads as u64).unwrap();
            let sorted = |name| memory.region(&work, name)[..items] == keys;
            assert!(sorted("keys") || sorted("merge buffer"), "{items} keys, {threads} threads");
            assert_eq!((&programs[0].answer(), &work.answer), (&alone.answer, &alone.answer));
        }
    }
}

#[test]
fn a_wrong_word_in_memory_shows_in_the_answer() {
    let work = generate(json!({ "kind": "sort", "items": 1024 }), 1);
    let (mut program, mut memory) = (work.programs[0].clone(), Watched::new(&work));
    while program.answer().is_none() {
        if program.phase() == "Checking the order" {
            memory.words[500] = 0;
        }
        program.step(&mut memory).unwrap();
    }
    let (right, wrong) = (work.answer.unwrap(), program.answer().unwrap());
    assert_eq!([right.summary, wrong.summary], ["1,024 keys in order", "1,024 keys out of order"]);
    assert_ne!(right.digest, wrong.digest);
}

#[test]
fn the_seed_chooses_the_input_and_stopped_memory_stops_the_program() {
    for table in [json!({ "vertices": 50, "edges": 300 }), json!({ "kind": "sort", "items": 200 })] {
        let [first, again, other] =
            [1, 1, 2].map(|seed| rehearse(Source::Generated(spec(table.clone())), 1, seed));
        assert!(first.answer == again.answer && first.answer != other.answer);
        for patience in (0..first.references(0).len()).step_by(97) {
            let mut memory = Watched::new(&first);
            memory.patience = patience;
            assert_eq!(memory.run(&first, 0).err(), Some(Stopped));
        }
    }
}

#[test]
fn too_long_a_pagerank_is_refused_with_the_iterations_that_fit() {
    let job = |iterations| Job::new(Source::Generated(spec(json!({ "iterations": iterations }))), 1, 0);
    let refusal = job(1000).err().unwrap();
    assert_eq!(
        (refusal.key.unwrap(), refusal.hint.unwrap()),
        ("iterations".into(), "This graph allows up to 55.".into())
    );
    assert!(job(55).is_ok() && job(56).is_err());
}

#[test]
fn lfu_collapses_on_pagerank_with_a_third_of_it_local() {
    let work = generate(json!({}), 1);
    let faults = |id| {
        let choice = Choice::new(id).unwrap();
        replay(&choice, work.references(0), work.pages, work.pages / 3, Seeing::FaultsOnly, 1).faults as f64
    };
    let [lru, lfu, random] = ["lru", "lfu", "random"].map(faults);
    assert!(lfu >= 5.0 * lru && (random / lru - 1.0).abs() <= 0.3, "LRU {lru}, LFU {lfu}, random {random}");
}

#[test]
fn references_are_listed_only_on_demand_and_in_slices() {
    let work = rehearse(Source::Generated(spec(json!({ "vertices": 2000, "edges": 20_000 }))), 2, 1);
    let unlisted_bytes = work.size_bytes();
    let slices = std::iter::from_fn(|| (!work.advance_listing()).then_some(())).count();
    assert!(slices > 1, "{slices}");
    assert_eq!([0, 1].map(|thread| work.references(thread).len()), work.lengths[..]);
    assert_eq!(work.size_bytes() - unlisted_bytes, 4 * work.lengths.iter().sum::<usize>());
}
