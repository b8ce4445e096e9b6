//! What a placement script can see and do.

use crate::script::sandbox::{Outcome, draw};
use numalab_base::ratio;
use numalab_model::traffic::tally::Tally;
use numalab_placement::kernel::{Access, Kernel, Mover};
use rhai::{Dynamic, Engine};
use std::cell::RefCell;
use std::rc::Rc;

const MIB: f64 = (1 << 20) as f64;

/// A fault or a sample.
#[derive(Clone, Copy)]
pub struct Seen {
    access: Access,
    count: f64,
    waited_s: f64,
}

impl Seen {
    pub fn new(access: &Access, count: f64, waited_s: f64) -> Self {
        Self { access: *access, count, waited_s }
    }
}

/// What the engine keeps for a script.
#[derive(Clone, Default)]
pub struct Notes {
    pub by_page: Vec<i64>,
    pub said: Option<String>,
    /// The counters at the start and the end of the latest round. A trace of faults has none.
    counters: [Option<Tally>; 2],
}

impl Notes {
    pub fn read_counters(&mut self, kernel: &Kernel) {
        self.counters = [self.counters[1].take(), kernel.counters.clone()];
    }

    /// In percent over the latest round, or nothing if it is unknown.
    fn share(&self, part: impl Fn(&Tally) -> f64, whole: impl Fn(&Tally) -> f64) -> Dynamic {
        let [Some(from), Some(to)] = &self.counters else { return Dynamic::UNIT };
        ratio(100.0 * (part(to) - part(from)), whole(to) - whole(from)).map_or(Dynamic::UNIT, Dynamic::from)
    }
}

/// A registered function cannot borrow, so a run's kernel lies here for the length of a call.
pub struct World {
    kernel: Kernel,
    notes: Notes,
    hook: &'static str,
    mover: Mover,
}

pub type Shared = Rc<RefCell<Option<World>>>;

impl World {
    /// Once to lend the kernel and the notes, and once more to take them back.
    pub fn exchange(
        shared: &Shared,
        kernel: &mut Kernel,
        notes: &mut Notes,
        hook: &'static str,
        mover: Mover,
    ) {
        let mut slot = shared.borrow_mut();
        let world =
            slot.get_or_insert_with(|| Self { kernel: kernel.clone(), notes: Notes::default(), hook, mover });
        std::mem::swap(&mut world.kernel, kernel);
        std::mem::swap(&mut world.notes, notes);
        (world.hook, world.mover) = (hook, mover);
    }

    fn page(&self, page: i64) -> Outcome<usize> {
        index("page", page, self.kernel.layout.pages.len())
    }

    fn node(&self, node: i64) -> Outcome<usize> {
        index("node", node, self.kernel.machine.nodes.len())
    }

    fn reason(&self) -> impl FnOnce() -> String + use<> {
        let hook = self.hook;
        move || format!("The script's `{hook}` asked for it.")
    }

    fn migrate(&mut self, page: i64, node: i64) -> Outcome<bool> {
        let (page, node) = (self.page(page)?, self.node(node)?);
        // As under Carrefour, a page with copies stays where it is.
        Ok(self.kernel.memory.copies(page).count() == 0
            && self.kernel.migrate(page, node, self.mover, self.reason()))
    }

    fn replicate(&mut self, page: i64) -> Outcome<bool> {
        let threads = 0..self.kernel.layout.threads.len();
        let nodes = threads.filter_map(|thread| self.kernel.thread_node(thread)).collect();
        Ok(self.kernel.replicate(self.page(page)?, nodes, self.reason()) > 0)
    }

    fn mark(&mut self, page: i64) -> Outcome<()> {
        let page = self.page(page)?;
        if self.kernel.memory.home(page).is_some() {
            self.kernel.mark(page);
        }
        Ok(())
    }

    fn move_thread(&mut self, thread: i64, node: i64) -> Outcome<bool> {
        let (thread, node) = (index("thread", thread, self.kernel.layout.threads.len())?, self.node(node)?);
        let moves = !self.kernel.machine.nodes[node].cpus.is_empty()
            && self.kernel.thread_node(thread).is_some_and(|now| now != node);
        if moves {
            self.kernel.move_thread(thread, node);
        }
        Ok(moves)
    }

    fn remember(&mut self, page: i64, value: i64) -> Outcome<()> {
        let page = self.page(page)?;
        self.notes.by_page.resize(self.kernel.layout.pages.len(), 0);
        self.notes.by_page[page] = value;
        Ok(())
    }
}

fn index(noun: &str, value: i64, count: usize) -> Outcome<usize> {
    let valid = usize::try_from(value).ok().filter(|&index| index < count);
    valid.ok_or_else(|| format!("there is no {noun} {value}; they are 0 to {}", count - 1).into())
}

/// Registers the lab's functions, and gives their signatures.
pub fn offer(engine: &mut Engine, shared: &Shared) -> Vec<&'static str> {
    let mut signatures = Vec::new();
    engine
        .register_type_with_name::<Seen>("access")
        .register_get("page", |seen: &mut Seen| seen.access.page as i64)
        .register_get("thread", |seen: &mut Seen| seen.access.thread as i64)
        .register_get("node", |seen: &mut Seen| seen.access.node as i64)
        .register_get("write", |seen: &mut Seen| seen.access.write)
        .register_get("count", |seen: &mut Seen| seen.count)
        .register_get("waited", |seen: &mut Seen| seen.waited_s);
    macro_rules! functions {
        ($world:ident: $($name:ident($($argument:ident),*) -> $kind:ty = $body:expr;)*) => {$(
            signatures.push(concat!(stringify!($name), "(", stringify!($($argument),*), ")"));
            let lent = shared.clone();
            engine.register_fn(stringify!($name), move |$($argument: i64),*| -> Outcome<$kind> {
                let mut slot = lent.borrow_mut();
                let $world = slot.as_mut().expect("the kernel is lent for every call");
                $body
            });
        )*};
    }
    functions! { world:
        now() -> f64 = Ok(world.kernel.now_s);
        nodes() -> i64 = Ok(world.kernel.machine.nodes.len() as i64);
        pages() -> i64 = Ok(world.kernel.layout.pages.len() as i64);
        threads() -> i64 = Ok(world.kernel.layout.threads.len() as i64);
        distance(from, to) -> i64 = Ok(world.kernel.machine.distances[world.node(from)?][world.node(to)?].into());
        free_mib(node) -> f64 = Ok(world.kernel.memory.free_bytes(world.node(node)?) as f64 / MIB);
        home(page) -> i64 = Ok(world.kernel.memory.home(world.page(page)?).map_or(-1, |node| node as i64));
        load(node) -> Dynamic = world.node(node).map(|node| world.notes.share(|sum| sum.stations[node].busy_s, |sum| sum.time_s));
        local_pct() -> Dynamic = Ok(world.notes.share(|sum| sum.local_requests, |sum| sum.requests));
        recall(page) -> i64 = Ok(world.notes.by_page.get(world.page(page)?).copied().unwrap_or(0));
        remember(page, value) -> () = world.remember(page, value);
        random(bound) -> i64 = draw(&mut world.kernel.random, bound);
        migrate(page, node) -> bool = world.migrate(page, node);
        replicate(page) -> bool = world.replicate(page);
        mark(page) -> () = world.mark(page);
        move_thread(thread, node) -> bool = world.move_thread(thread, node);
    }
    let lent = shared.clone();
    engine.on_print(move |text| {
        lent.borrow_mut().iter_mut().for_each(|world| world.notes.said = Some(text.into()))
    });
    signatures
}
