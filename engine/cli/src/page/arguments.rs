//! The arguments of `page`, checked before the trace is read.

use crate::failure::{About, Failure, Outcome};
use crate::files::ReadOptions;
use crate::scripts;
use numalab_base::{Problem, Result};
use numalab_lab::scenario::document::parse_value;
use numalab_paging::replacement::{Choice, REGISTRY, Seeing};
use serde_json::Map;

#[derive(clap::Args)]
#[command(override_usage = "numalab page <TRACE> [--policy <P>...] --frames <N> [OPTIONS]")]
pub struct Args {
    /// Any trace that `inspect` can read; `-` is standard input
    trace: Option<String>,
    /// A replacement policy: fifo, lru, lfu, random, scanning-fifo, clock, s3-fifo, opt or a script's FILE.rhai. Name several to compare them; all by default
    #[arg(long = "policy", value_name = "P", num_args = 1..)]
    policies: Vec<String>,
    /// How many pages fit in memory. Repeat it or write 32,64,128 for several sizes
    #[arg(
        long,
        value_name = "N",
        value_delimiter = ',',
        value_parser = frames,
        allow_negative_numbers = true,
        required_unless_present = "curve"
    )]
    pub frames: Vec<usize>,
    /// What a policy can see: every access, or only each page's fault and first write
    #[arg(long, value_parser = ["every-access", "faults-only"], default_value = "every-access")]
    seeing: String,
    /// Count instruction fetches too, as reads
    #[arg(long)]
    pub instructions: bool,
    /// The page size: a power of two, such as 512, 4K or 2M
    #[arg(long = "page-size", value_name = "BYTES", value_parser = page_shift, default_value = "4K")]
    pub page_shift: u8,
    /// Set a policy's parameter, such as clock.set_on_load=false (see `numalab list`)
    #[arg(long = "set", value_name = "POLICY.NAME=VALUE")]
    settings: Vec<String>,
    /// The seed of the random policy
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Print LRU's faults for every number of frames
    #[arg(long)]
    pub curve: bool,
    #[command(flatten)]
    pub read: ReadOptions,
}

fn frames(text: &str) -> std::result::Result<usize, &'static str> {
    match text.trim().parse::<u32>() {
        Ok(0) => Err("memory needs at least 1 frame"),
        Ok(frames) => Ok(frames as usize),
        Err(_) => Err("expected a whole number of frames, from 1 to 4294967295"),
    }
}

fn page_shift(text: &str) -> std::result::Result<u8, &'static str> {
    let text = text.to_ascii_uppercase();
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let unit = ["", "K", "M", "G"].iter().position(|known| *known == unit.trim_end_matches(['I', 'B']));
    let number = number.parse::<u32>().ok().filter(|number| number.is_power_of_two());
    let shift = number.zip(unit).map(|(number, unit)| number.ilog2() as u8 + 10 * unit as u8);
    shift.ok_or("expected a power of two, such as 512, 4K or 2M")
}

impl Args {
    pub fn seeing(&self) -> Seeing {
        if self.seeing == "faults-only" { Seeing::FaultsOnly } else { Seeing::EveryAccess }
    }

    /// `--policy` takes several words, and so also a trace that is named after it.
    pub fn take_trace(&mut self) -> Outcome<String> {
        let is_trace = |word: &String| {
            word.split(',').any(|part| Choice::new(part).is_err() && !scripts::is_script(part))
        };
        let named = self.trace.take();
        let named =
            named.or_else(|| self.policies.iter().rposition(is_trace).map(|at| self.policies.remove(at)));
        named
            .ok_or_else(|| Failure::Input("name a trace: numalab page TRACE --policy lru --frames 64".into()))
    }

    /// Each as it was typed, with its parameters.
    pub fn policies(&self) -> Outcome<Vec<(String, Choice)>> {
        if self.frames.is_empty() && !self.policies.iter().all(|typed| typed.eq_ignore_ascii_case("lru")) {
            return Err(Failure::Input(
                "--curve works only for LRU. For other policies, give --frames.".into(),
            ));
        }
        if self.curve && self.seeing() == Seeing::FaultsOnly {
            return Err(Failure::Input(
                "--curve needs LRU to see every access; list sizes with --frames".into(),
            ));
        }
        let typed: Vec<&str> = match self.policies.is_empty() {
            true => REGISTRY.iter().map(|entry| entry.info.id).collect(),
            false => self.policies.iter().flat_map(|word| word.split(',')).collect(),
        };
        let chosen = typed.iter().map(|&typed| Ok((typed.into(), choice(typed)?)));
        let mut chosen = chosen.collect::<Outcome<Vec<_>>>()?;
        for setting in &self.settings {
            set(&mut chosen, setting).about("--set")?;
        }
        Ok(chosen)
    }
}

fn choice(typed: &str) -> Outcome<Choice> {
    if !scripts::is_script(typed) {
        return Choice::new(typed).about("--policy");
    }
    let choice = Choice::new(numalab_lab::script::POLICY)?.with(&scripts::parameters(typed)?);
    choice.map_err(|problem| Failure::of(typed, &Problem { key: None, ..problem }))
}

/// The key is `POLICY.NAME`, or in full as `run` and `replay` take it.
fn set(chosen: &mut [(String, Choice)], setting: &str) -> Result<()> {
    let malformed = || Problem::new(format!("expected POLICY.NAME=VALUE, found `{setting}`"));
    let (key, value) = setting.split_once('=').ok_or_else(malformed)?;
    let (["variants", policy, "parameters", name] | [policy, name]) =
        key.trim().split('.').collect::<Vec<_>>()[..]
    else {
        return Err(malformed());
    };
    let id = Choice::new(policy)?.entry.info.id;
    if chosen.iter().all(|(_, choice)| choice.entry.info.id != id) {
        return Err(Problem::new(format!("`{policy}` is not among the policies being replayed"))
            .hint(format!("Add `--policy {id}`.")));
    }
    let values = Map::from_iter([(name.to_owned(), parse_value(value))]);
    for (_, choice) in chosen.iter_mut().filter(|(_, choice)| choice.entry.info.id == id) {
        *choice = choice.clone().with(&values)?;
    }
    Ok(())
}
