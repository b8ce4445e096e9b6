//! A replacement policy as a script.

use super::sandbox::{Hook, Script, draw, shown};
use numalab_base::{Random, Result};
use numalab_paging::replacement::script::Replacer;
use std::cell::RefCell;
use std::rc::Rc;

const HOOKS: [Hook; 4] =
    [("start", &[]), ("loaded", &["page"]), ("used", &["page", "write"]), ("evict", &[])];

#[derive(Clone)]
struct Scripted {
    script: Script,
    random: Random,
    /// Where `random` lies during a call. Copies of a run share it, but never call at once.
    lent: Rc<RefCell<Random>>,
}

pub fn build(source: &str, random: Random) -> Result<Box<dyn Replacer>> {
    let lent = Rc::new(RefCell::new(random.clone()));
    let borrowed = lent.clone();
    let script = Script::compile(source, &HOOKS, |engine| {
        engine.register_fn("random", move |bound: i64| draw(&mut borrowed.borrow_mut(), bound));
        vec!["random(bound)"]
    })?;
    if !script.defines("evict") {
        return Err(script.blame("evict", "it needs a `fn evict()` that gives the page to evict"));
    }
    let mut scripted = Scripted { script, random, lent };
    scripted.call("start", ()).map(drop)?;
    Ok(Box::new(scripted))
}

impl Scripted {
    fn call(&mut self, hook: &str, arguments: impl rhai::FuncArgs) -> Result<rhai::Dynamic> {
        std::mem::swap(&mut self.random, &mut self.lent.borrow_mut());
        let outcome = self.script.call(hook, arguments);
        std::mem::swap(&mut self.random, &mut self.lent.borrow_mut());
        outcome
    }
}

impl Replacer for Scripted {
    fn loaded(&mut self, page: u32) -> Result<()> {
        self.call("loaded", (i64::from(page),)).map(drop)
    }

    fn used(&mut self, page: u32, write: bool) -> Result<()> {
        self.call("used", (i64::from(page), write)).map(drop)
    }

    fn evict(&mut self, is_resident: &dyn Fn(u32) -> bool) -> Result<u32> {
        let value = self.call("evict", ())?;
        let page =
            value.as_int().ok().and_then(|page| u32::try_from(page).ok()).filter(|&page| is_resident(page));
        page.ok_or_else(|| {
            self.script
                .blame("evict", &format!("`evict` gave {}, which is not a page in memory", shown(&value)))
        })
    }
}
