//! A serial fill in words.

use super::Labels;
use crate::code::{Object, SerialFill};
use numalab_base::{prose, ratio};

const NAMED_OBJECTS: usize = 3;
/// Objects with less of a fill's traffic are strays, unless together they have more than the second share.
const STRAY_SHARE: f64 = 0.01;
const ALL_STRAYS_SHARE: f64 = 0.05;
/// With fewer samples of each thread, it cannot be told which one takes over from which.
const SAMPLES_PER_THREAD: usize = 3;

impl SerialFill {
    /// As a sentence without its full stop.
    pub fn title(&self, labels: Labels) -> String {
        let what = if self.is_by_one {
            "One thread fills data that many threads use"
        } else {
            "Threads fill different slices than they use"
        };
        format!("{what}{}", labels.at_site(self.site))
    }

    pub fn has_fleeting_users(&self, labels: Labels) -> bool {
        !self.is_sliced
            && (self.usage.samples as usize) < SAMPLES_PER_THREAD * labels.recording.trace.threads.len()
    }

    /// Addresses that an array has left may be used again, as for a thread's stack, and then seem to be filled with it.
    /// The fill's own samples show those addresses too.
    fn without_strays<'a>(&self, labels: Labels<'a>) -> Vec<&'a Object> {
        let objects = self.objects.iter().map(|&number| &labels.code.objects[number as usize]);
        let objects = objects.filter(|object| object.usage.located > 0.0 || self.usage.located == 0.0);
        let share = |object: &Object| object.usage.traffic() / self.usage.traffic();
        let strays: f64 = objects.clone().map(share).filter(|&share| share < STRAY_SHARE).sum();
        objects.filter(|object| strays > ALL_STRAYS_SHARE || share(object) >= STRAY_SHARE).collect()
    }

    /// Such as "`grid` (1.5 GiB)", and whether that is one thing.
    pub fn subject(&self, labels: Labels) -> (String, bool) {
        let objects = self.without_strays(labels);
        let names: Option<Vec<String>> =
            objects.iter().map(|own| Some(format!("`{}`", labels.variable(own)?))).collect();
        let bytes: Option<f64> = objects.iter().map(|own| labels.code.bytes(own)).sum();
        // An array's first and last pages may be counted apart from it.
        let arrays = objects
            .iter()
            .filter(|own| labels.code.bytes(own).zip(bytes).is_none_or(|(own, all)| own >= 0.01 * all))
            .count();
        let (name, is_one) = match names.filter(|names| names.len() <= NAMED_OBJECTS) {
            Some(names) => (prose::and(&names), names.len() == 1),
            None if arrays > 1 => (format!("{arrays} arrays"), false),
            None if objects.len() > NAMED_OBJECTS => ("Data on the heap".into(), true),
            None => ("An array".into(), true),
        };
        (bytes.map_or(name.clone(), |bytes| format!("{name} ({})", prose::bytes(bytes))), is_one)
    }

    /// What happens, and what follows on the machine.
    pub fn text(&self, labels: Labels) -> String {
        let ((subject, is_one), usage) = (self.subject(labels), &self.usage);
        // Filling the data does not make a thread one of its users.
        let filler = usage.main_toucher().filter(|_| self.is_by_one).map(|(seat, _)| seat);
        let filling = self
            .site
            .filter(|&site| Some(site) != usage.main_site())
            .and_then(|site| usage.by_site.get(&site));
        let uses = usage
            .by_user
            .iter()
            .map(|(&seat, all)| all - filling.filter(|_| Some(seat) == filler).unwrap_or(&0.0));
        let users = uses.filter(|own| *own >= 0.1 * usage.traffic() / usage.even_users()).count();
        let used_at = labels.at_site(usage.main_site());
        let fillers =
            if self.is_by_one { "one thread".into() } else { format!("{} threads", usage.touchers()) };
        let used = match (self.is_sliced, self.is_by_one) {
            _ if self.has_fleeting_users(labels) => "by many short-lived threads".into(),
            (true, true) => format!("in slices by {users} threads"),
            (true, false) => format!("in different slices by {users} threads"),
            (false, _) => format!("by all {users} threads"),
        };
        let verb = if is_one { "is" } else { "are" };
        let story = format!(
            "{subject} {verb} filled by {fillers}{}, and then used {used}{used_at}.",
            labels.at_site(self.site)
        );
        match ratio(100.0 * usage.remote, usage.located)
            .filter(|_| labels.code.machine.memory_nodes().count() > 1)
        {
            Some(pct) if labels.recording.trace.is_elsewhere => {
                format!("{story} On {}, {pct:.0}% of those accesses would be remote.", labels.machine())
            }
            Some(pct) => format!("{story} {pct:.0}% of those accesses are remote."),
            None => story,
        }
    }
}
