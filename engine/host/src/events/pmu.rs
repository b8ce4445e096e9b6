//! A performance monitoring unit, as `Documentation/ABI/testing/sysfs-bus-event_source-devices-*` describes it.

use super::attributes::Attributes;
use crate::root::Root;
use numalab_model::machine::cpu_list;

const DEVICES: &str = "sys/bus/event_source/devices";

pub struct Pmu<'a> {
    root: &'a Root,
    pub name: String,
    pub kind: u32,
}

impl<'a> Pmu<'a> {
    pub fn all(root: &'a Root) -> Vec<Self> {
        let found =
            |name: String| Some(Self { kind: root.value(&format!("{DEVICES}/{name}/type"))?, root, name });
        root.names(DEVICES).into_iter().filter_map(found).collect()
    }

    pub fn file(&self, name: &str) -> Option<String> {
        Some(self.root.text(&format!("{DEVICES}/{}/{name}", self.name))?.trim().into())
    }

    /// Where it may be opened, if not everywhere: one CPU of each socket, or the cores of one kind.
    pub fn cpus(&self) -> Option<Vec<u32>> {
        cpu_list::parse(&self.file("cpumask").or_else(|| self.file("cpus"))?).ok()
    }

    pub fn events(&self) -> Vec<String> {
        let mut names = self.root.names(&format!("{DEVICES}/{}/events", self.name));
        names.retain(|name| !name.contains('.'));
        names
    }

    /// `terms` are as perf takes them between slashes: a listed event, `field=value`, or a field that is set to 1.
    pub fn event(&self, terms: &str) -> Option<Attributes> {
        let mut attributes = Attributes::generic(&format!("{}/{terms}/", self.name), self.kind, 0);
        for term in terms.split(',').filter(|term| !term.is_empty()) {
            let spelt = self.file(&format!("events/{term}")).unwrap_or(term.into());
            spelt.split(',').try_for_each(|term| self.set(term, &mut attributes.config))?;
        }
        Some(attributes)
    }

    /// A format such as `config:0-7,32-35` takes the value's bits in order, from the lowest.
    fn set(&self, term: &str, config: &mut [u64; 3]) -> Option<()> {
        let (name, value) = term.split_once('=').unwrap_or((term, "1"));
        let mut value =
            value.strip_prefix("0x").map_or(value.parse(), |hex| u64::from_str_radix(hex, 16)).ok()?;
        let format = self.file(&format!("format/{name}"))?;
        let (word, bits) = format.split_once(':')?;
        let word = &mut config[["config", "config1", "config2"].iter().position(|name| *name == word)?];
        for bit in cpu_list::parse(bits).ok()? {
            *word = *word & !1u64.checked_shl(bit)? | (value & 1) << bit;
            value >>= 1;
        }
        (value == 0).then_some(())
    }

    /// For a listed event whose unit is one of bytes.
    pub fn bytes_per_count(&self, event: &str) -> Option<f64> {
        let unit = match self.file(&format!("events/{event}.unit"))?.as_str() {
            "MiB" => f64::from(1 << 20),
            "Bytes" | "B" => 1.0,
            _ => return None,
        };
        let scale = self.file(&format!("events/{event}.scale")).map_or(Ok(1.0), |scale| scale.parse::<f64>());
        Some(unit * scale.ok()?)
    }
}
