//! Tables whose columns the user names.

use numalab_base::Result;
use numalab_model::trace::Trace;
use numalab_readers::{Content, Opener};

const TABLE: &str = "Exported on Monday\nwhen;who;where;cpu\n1;7;0x1000;0\n3;8;0x2000;1\n";

fn read(picks: &[(&str, &str)]) -> Result<Trace> {
    let picks = picks.iter().map(|&(role, name)| (role.into(), name.into())).collect();
    match Opener::with_columns(Box::new(Vec::from(TABLE)), None, picks)?.finish()?.content {
        Content::Trace(trace) => Ok(trace),
        _ => panic!("no trace"),
    }
}

#[test]
fn unclear_names_are_refused_and_offered() {
    assert!(crate::refusal(TABLE).to_string().contains("--column"));
    let preview = numalab_readers::preview(Box::new(Vec::from(TABLE))).unwrap().unwrap();
    assert_eq!((preview.names.join(" "), preview.rows.len()), ("when who where cpu".into(), 2));
    assert_eq!(Vec::from_iter(preview.guesses), [("cpu", "cpu".into())]);
}

#[test]
fn picks_join_the_clear_names_and_can_undo_them() {
    let picks = [("time_ms", "when"), ("thread", "who"), ("address", "where")];
    let trace = read(&picks).unwrap();
    let last = trace.samples[1];
    assert_eq!((last.time_ns, last.address, last.cpu, trace.threads[1].tid), (2_000_000, 0x2000, Some(1), 8));
    assert_eq!(read(&[&picks[..], &[("cpu", "")]].concat()).unwrap().samples[1].cpu, None);
}

#[test]
fn a_wrong_pick_names_the_near_miss() {
    assert!(read(&[("address", "wher"), ("thread", "who")]).unwrap_err().to_string().contains("where"));
    assert!(read(&[("adress", "where")]).unwrap_err().to_string().contains("address"));
}
