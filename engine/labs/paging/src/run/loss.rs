//! Pages of which neither the rack nor a frame has enough left.

use crate::rack::layout::{ServerSet, members};
use crate::run::Run;
use numalab_base::{Problem, prose};

const NAMED_PAGES: usize = 6;

pub struct Loss {
    pub time_us: f64,
    /// Ascending.
    pub pages: Vec<u32>,
    /// Those whose pieces of these pages are gone.
    pub servers: ServerSet,
    /// Why the level could not bear it.
    pub cause: String,
    /// The count, the first pages and the cause.
    pub message: String,
}

impl Loss {
    /// A script's error stops a run in the same way, with no page lost.
    pub fn of_policy(problem: &Problem, time_us: f64) -> Self {
        Self {
            time_us,
            pages: Vec::new(),
            servers: 0,
            cause: String::new(),
            message: problem.message.clone(),
        }
    }

    pub fn of(run: &Run, time_us: f64) -> Self {
        let (store, work) = (&run.rack.store, &run.plan.job.work);
        let mut safe = vec![false; work.pages];
        for slice in &run.slices {
            let latest = slice.cache.resident().filter(|resident| slice.has_latest(*resident, store));
            latest.for_each(|resident| safe[resident.page as usize] = true);
        }
        // One thread cannot reach into another's frames, so the page that it asked for counts too.
        let is_lost = |page: &u32| {
            !store.is_readable(*page) && (!safe[*page as usize] || run.rack.refused == Some(*page))
        };
        let pages: Vec<u32> = (0..store.page_count()).filter(is_lost).collect();
        let servers =
            pages.iter().fold(0, |servers, &page| servers | store.layout.holders(page) & !store.held(page));

        let mut names: Vec<String> =
            pages.iter().take(NAMED_PAGES).map(|&page| work.page_name(page)).collect();
        if pages.len() > NAMED_PAGES {
            names.push(format!("{} more", prose::whole((pages.len() - NAMED_PAGES) as f64)));
        }
        let tolerance = match store.layout.failures_survived() {
            0 if store.layout.holders(0).count_ones() == 1 => "A page without RAID has one copy".into(),
            0 => format!("{} survives no failure", store.layout.level.label()),
            most => {
                format!("{} survives {}", store.layout.level.label(), prose::counted(most as f64, "failure"))
            }
        };
        let gone: Vec<u32> = members(servers).map(|server| server as u32).collect();
        let own = if gone.len() == 1 { "its" } else { "their" };
        let mut cause = format!("{tolerance}, and {} lost {own} memory.", prose::listed("server", &gone));
        if let Some(page) = run.rack.refused.filter(|page| safe[*page as usize]) {
            cause += &format!(
                " Page {} is still in another thread's frame, but threads share only through the rack.",
                work.page_name(page)
            );
        }
        let (count, time) = (prose::counted(pages.len() as f64, "page"), prose::duration(time_us / 1e6));
        let message = format!("{count} lost at {time}: {}. {cause}", prose::and(&names));
        Self { time_us, pages, servers, cause, message }
    }
}
