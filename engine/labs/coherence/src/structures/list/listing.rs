//! An operation's lines as each scheme spells them.

use crate::schemes::Reuse;
use crate::structures::chains::Chains;
use crate::structures::code::{Line, Operation, Verb};
use crate::views::CodeLine;

pub fn listing(operation: Operation, chains: &Chains) -> Vec<CodeLine> {
    let line =
        |&line| CodeLine { text: spell(line, operation, chains), inert: is_inert(line, operation, chains) };
    operation.verb.lines().iter().map(line).collect()
}

fn is_inert(line: Line, operation: Operation, chains: &Chains) -> bool {
    let rules = chains.runtime.rules();
    match line {
        Line::Enter | Line::Exit => {
            chains.setting().scheme.reuse == Reuse::AtOnce && !rules.takes_turns(operation.updates())
        }
        Line::Retry => !rules.retries_lookups(),
        Line::WriteBack => !rules.writes_back_contents(),
        Line::Reclaim | Line::AwaitReclaim => rules.reuse() == Reuse::AtOnce,
        _ => false,
    }
}

fn spell(line: Line, operation: Operation, chains: &Chains) -> String {
    let (rules, Operation { verb, key }) = (chains.runtime.rules(), operation);
    let by_scheme =
        |plain: &'static str, rcu: &'static str, bi: &'static str| match chains.setting().scheme.reuse {
            Reuse::AtOnce => plain,
            Reuse::AfterReaders => rcu,
            Reuse::AfterQuiescence => bi,
        };
    let turn = |lock: &'static str, owner: &'static str| match operation.updates() {
        updates if rules.goes_to_owner(updates) => owner,
        updates if rules.takes_lock(updates) => lock,
        _ => "",
    };
    let joined = |parts: &[&str], otherwise: &str| {
        let parts: Vec<&str> = parts.iter().copied().filter(|part| !part.is_empty()).collect();
        if parts.is_empty() { otherwise.into() } else { parts.join("; ") }
    };
    let clwb = |is_done: bool, call: &'static str| if is_done { call } else { "" };
    let target = if verb == Verb::Remove { "x.next" } else { "n" };
    match line {
        Line::Enter => {
            joined(&[turn("lock()", "to_owner()"), by_scheme("", "rcu_read_lock()", "bi_enter()")], "begin()")
        }
        Line::Exit => {
            let quiesce = if rules.is_on_demand() { "quiesce()" } else { "" };
            joined(
                &[by_scheme("", "rcu_read_unlock()", "bi_exit()"), turn("unlock()", "reply()"), quiesce],
                "end()",
            )
        }
        Line::ReadHead => {
            by_scheme("p = head", "p = rcu_dereference(head)", "p = bi_dereference(head)").into()
        }
        Line::Walk => format!("while p.key < {key}: p = p.next"),
        Line::Retry => "if missed: flush, retry".into(),
        Line::Lookup if verb == Verb::Insert => format!("p = lookup({key})"),
        Line::Lookup => format!("p, x = lookup({key})"),
        Line::Alloc => {
            let is_tracked = verb != Verb::Reuse && !chains.layout.self_managed;
            let bi = if is_tracked { "n = bi_alloc(TRACKED)" } else { "n = bi_alloc(SELF_MANAGED)" };
            by_scheme("n = alloc()", "n = alloc()", bi).into()
        }
        Line::Initialise => format!("*n = {{{key}, {}.next}}", if verb == Verb::Insert { "p" } else { "x" }),
        Line::WriteBack => "clwb(n)".into(),
        Line::Assign => match by_scheme("", "rcu", "bi") {
            "" => joined(&[&format!("p.next = {target}"), clwb(rules.writes_back_pointer(), "clwb(p)")], ""),
            prefix => format!("{prefix}_assign_pointer(p, {target})"),
        },
        Line::Free => by_scheme("free(x)", "free_rcu(x)", "bi_free(x)").into(),
        Line::Reclaim => by_scheme("reclaim()", "reclaim()", "synchronize_bi(); bi_reclaim()").into(),
        Line::AwaitReclaim => format!("wait for {}reclaim()", by_scheme("", "", "bi_")),
        Line::WriteText => joined(&["*n = \"text\"", clwb(rules.needs_write_back(), "clwb(n)")], ""),
        Line::FreeText => "free(n)".into(),
    }
}
