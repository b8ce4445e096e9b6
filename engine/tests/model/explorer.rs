//! The explorer's views against sums over the rows, and its findings on traces made to show one thing each.

use crate::support::{ask, assert_near, open, repository_file};
use numalab_base::Random;
use numalab_session::Session;
use serde_json::{Value, json};

/// On the four nodes of the test guest, where CPU n is on node n.
#[derive(Clone, Copy)]
pub struct Access {
    pub thread: usize,
    pub page: usize,
    pub home: usize,
    pub write: bool,
    pub period: usize,
}

pub struct Explored {
    pub session: Session,
    pub text: Value,
}

impl Explored {
    pub fn file(name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        let mut session = Session::default();
        let text = open(&mut session, name, bytes, None)["opened"]["text"].take();
        Self { session, text }
    }

    /// A millisecond apart. Two threads make a process.
    pub fn new(accesses: &[Access]) -> Self {
        let rows = accesses.iter().enumerate().map(|(ms, &Access { thread, page, home, write, period })| {
            let (op, address) = (if write { "W" } else { "R" }, 0x20_0000 + (page << 12));
            format!("{ms},{},{},{thread},{address:#x},{op},{home},{period}\n", 10 + thread / 2, 20 + thread)
        });
        let mut explored = Self::file(
            "trace",
            format!("time_ms,pid,thread,cpu,address,op,node,period\n{}", String::from_iter(rows)),
        );
        explored.add(repository_file("public/samples/autonuma.numactl.txt"));
        explored
    }

    pub fn add(&mut self, file: Vec<u8>) {
        self.text = open(&mut self.session, "more", file, self.text.as_str())["opened"]["text"].take();
    }

    pub fn ask(&mut self, kind: &str, mut request: Value) -> Value {
        (request["kind"], request["text"]) = (json!(kind), self.text.clone());
        let mut reply = ask(&mut self.session, request);
        assert_eq!(reply["kind"], kind, "{reply}");
        reply.get_mut(kind).map(Value::take).unwrap_or(reply)
    }

    fn views(&mut self, focus: Value) -> Value {
        self.ask("views", json!({ "focus": focus, "rough": false }))
    }

    fn findings(&mut self) -> Vec<String> {
        let overview = self.ask("overview", json!({}));
        overview["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|found| found["kind"].as_str().unwrap().into())
            .collect()
    }
}

/// Each thread reads 64 pages of its own.
pub fn private(home: fn(usize) -> usize, period: usize) -> Vec<Access> {
    let access = |row: usize| Access {
        thread: row % 4,
        page: row % 4 * 64 + row / 4 % 64,
        home: home(row % 4),
        write: false,
        period,
    };
    (0..4000).map(access).collect()
}

#[test]
fn any_selection_equals_sums_over_its_rows() {
    let mut random = Random::new(1, "test");
    let access = |_| {
        let page = random.below(50);
        Access {
            thread: random.below(4),
            page,
            home: page % 4,
            write: random.chance(0.2),
            period: 1000 * (1 + random.below(3)),
        }
    };
    let accesses: Vec<Access> = (0..3000).map(access).collect();
    let mut explored = Explored::new(&accesses);
    for _ in 0..40 {
        let (from, length) = (random.below(1500), 500 + random.below(1000));
        let [pid, home] = [2, 4].map(|count| random.chance(0.5).then(|| random.below(count)));
        let part = json!({ "from_s": (from as f64 - 0.5) / 1e3, "to_s": ((from + length) as f64 - 0.5) / 1e3, "pid": pid.map(|pid| 10 + pid) });
        let views = explored.views(json!({ "part": part, "home": home }));
        let is_chosen = |row: &&Access| {
            pid.is_none_or(|pid| row.thread / 2 == pid) && home.is_none_or(|home| row.home == home)
        };
        let chosen: Vec<&Access> = accesses[from..from + length].iter().filter(is_chosen).collect();
        let weight = |keep: &dyn Fn(&Access) -> bool| {
            chosen.iter().filter(|row| keep(row)).map(|row| row.period as f64).sum::<f64>()
        };
        let check = |found: &Value, keep: &dyn Fn(&Access) -> bool| {
            assert_near(found.as_f64().unwrap(), 100.0 * weight(keep) / weight(&|_| true), 1e-6, "a share");
        };
        assert_eq!(views["total"]["samples"], chosen.len());
        check(&views["total"]["remote_pct"], &|row| row.thread != row.home);
        for pair in 0..16 {
            check(&views["matrix"][pair / 4][pair % 4], &|row| {
                (row.thread, row.home) == (pair / 4, pair % 4)
            });
        }
        for thread in views["threads"]["rows"].as_array().unwrap() {
            check(&thread["share_pct"], &|row| thread["part"]["tid"] == 20 + row.thread);
        }
    }
}

#[test]
fn pages_are_told_apart_by_who_reads_and_writes_them() {
    let access = |row: usize| {
        let page = row % 3;
        Access {
            thread: if page == 0 { 0 } else { row / 3 % 2 },
            page,
            home: 0,
            write: page != 1,
            period: 1000 * (3 - page),
        }
    };
    let views = Explored::new(&Vec::from_iter((0..300).map(access))).views(json!({}));
    let kinds = views["pages"]["rows"].as_array().unwrap().iter().map(|row| &row["sharing"][0]);
    assert_eq!(Vec::from_iter(kinds), ["private", "read_shared", "write_shared"]);
}

#[test]
fn a_finding_needs_its_cause() {
    assert_eq!(Explored::new(&private(|thread| thread, 1000)).findings(), [""; 0]);
    assert_eq!(Explored::new(&private(|thread| thread ^ 1, 1000)).findings(), ["threads_away"]);
    assert_eq!(Explored::new(&private(|_| 0, 1000)).findings(), ["one_node_serves", "threads_away"]);
    assert_eq!(Explored::new(&private(|_| 0, 1_800_000)).findings()[0], "swamped_controller");
    let mut kmeans = Explored::file("kmeans.csv", repository_file("public/samples/kmeans.csv"));
    assert!(kmeans.findings().contains(&"one_first_toucher".into()));
}

pub fn database() -> Explored {
    Explored::file("database", repository_file("public/samples/database.perf.data.gz"))
}

#[test]
fn processes_that_map_one_segment_share_its_pages() {
    let mut explored = database();
    let pool = explored.views(json!({}))["mappings"]["rows"][0].take();
    let within = explored.views(json!({ "part": pool["part"] }));
    assert_eq!(
        json!([pool["name"], within["mappings"]["count"], within["processes"]["count"]]),
        json!(["buffer_pool", 1, 8])
    );
    assert_eq!(
        within["pages"]["rows"][0]["sharing"][0].as_str().map(|kind| kind.ends_with("shared")),
        Some(true)
    );
    assert_eq!(explored.views(json!({}))["lines"]["rows"][0]["sharing"][0], "contended");
}

#[test]
fn a_selection_that_goes_to_a_lab_holds_the_same_samples() {
    let mut explored = Explored::new(&private(|thread| thread, 1000));
    let only = json!({ "from_s": 1.0, "to_s": 1.9995, "tid": 21 });
    assert_eq!(explored.views(json!({ "part": only }))["total"]["samples"], 250);
    for lab in ["paging", "coherence"] {
        let text = explored
            .ask("edit", json!({ "edits": [{ "kind": "move_to_lab", "lab": lab, "only": only }] }))["text"]
            .take();
        let trace = ask(&mut explored.session, json!({ "kind": "load", "text": text }))["outcome"]["scenario"]["trace"].take();
        assert_eq!((&trace["threads"], &trace["pages"]), (&json!(1), &json!(64)), "{lab}");
    }
}

#[test]
fn names_stay_text_in_the_report_and_out_of_the_commands() {
    let name = "<img src=x>$(rm)";
    let row = |row: usize| {
        format!(
            "{name} 7/{} [00{}] {}.000000: 10000 mem-loads: 7f00000{:02x}040\n",
            8 + row % 4,
            row % 4,
            1 + row,
            row % 64
        )
    };
    let mut explored = Explored::file("<b>.txt", String::from_iter((0..2000).map(row)));
    let mut report = |anonymous: bool| {
        explored.ask("report", json!({ "anonymous": anonymous }))["html"].as_str().unwrap().to_owned()
    };
    let (named, stripped) = (report(false), report(true));
    assert!(named.contains("&lt;img src=x&gt;") && named.contains("&gt;.txt") && named.contains("0x7f00000"));
    assert!(["<img", "<b>", "<script", "http:", "https:"].iter().all(|mark| !named.contains(mark)));
    assert!(["img src", "7f00000", "&gt;.txt"].iter().all(|mark| !stripped.contains(mark)));
    assert!(!explored.ask("verdict", json!({})).to_string().contains("$(rm)"));
}

#[test]
fn a_hint_fault_meets_its_page_where_it_was_and_not_where_it_went() {
    let mut explored = Explored::file("faults", repository_file("public/samples/autonuma.perf.data"));
    let first_scan = explored.views(json!({ "part": { "from_s": 2, "to_s": 6 } }));
    // The main thread filled the buffer on node 0, and three of the four workers run elsewhere.
    assert_near(first_scan["total"]["remote_pct"].as_f64().unwrap(), 75.0, 0.02, "remote");
    assert_eq!(explored.views(json!({ "part": { "from_s": 12, "to_s": 16 } }))["total"]["remote_pct"], 0.0);
}

#[test]
fn a_handful_of_samples_is_not_called_healthy() {
    let accesses = private(|thread| thread, 1);
    for (count, words) in [(20, "too few samples"), (accesses.len(), "No problem was found")] {
        let mut explored = Explored::new(&accesses[..count]);
        assert!(explored.findings().is_empty());
        assert!(explored.ask("overview", json!({}))["no_findings"].as_str().unwrap().contains(words));
    }
}
