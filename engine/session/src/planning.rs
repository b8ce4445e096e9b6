//! Answers the requests for a plan, whose host comes as text.

use numalab_base::{Problem, Result, limits};
use numalab_lab::Document;
use numalab_lab::scenario::document::locate;
use numalab_lab::scenario::{self, builtin};
use numalab_model::machine::cpus::Cpu;
use numalab_model::machine::import::import;
use numalab_model::machine::spec::MachineSpec;
use numalab_model::machine::topology::Topology;
use numalab_readers::{Content, Opener};
use serde::Deserialize;

#[derive(Debug, Clone, Deserialize, ts_rs::TS)]
pub struct PlanHost {
    /// The id of a built-in machine, or what the user pasted.
    pub text: String,
    /// It overrules the name in the text, unless it is empty.
    pub cpu: String,
}

impl PlanHost {
    pub(crate) fn machine(&self) -> Result<MachineSpec> {
        let cpu = Some(self.cpu.trim()).filter(|name| !name.is_empty());
        cpu.map(Cpu::asked_for).transpose().map_err(|problem| problem.under("cpu"))?;
        // A machine file's own keys must not be taken for fields of the form.
        self.read(cpu).map_err(|problem| Problem::at_key("host", problem.to_string()))
    }

    fn read(&self, cpu: Option<&str>) -> Result<MachineSpec> {
        if self.text.len() > limits::TEXT_BYTES {
            return Err(Problem::new("the text is larger than the limit of 1 MiB"));
        }
        let mut machine = match builtin::MACHINES.iter().any(|(id, _)| *id == self.text) {
            true => builtin::machine(&self.text)?,
            false => {
                let opened = Opener::new(Box::new(self.text.clone().into_bytes()), None)?.finish()?;
                match (&opened.content, opened.topology()) {
                    (Content::Toml(text), _) => scenario::machine_file(&Document::parse(text)?)
                        .map_err(|problem| locate(problem, text))?,
                    (content, Some(topology)) => {
                        content.check_has_every_node()?;
                        let named = Topology {
                            cpu: cpu.map(str::to_owned).or(topology.cpu.clone()),
                            ..topology.clone()
                        };
                        import("Your host", &named, content.speeds(), None)?.spec.to_brief_json()
                    }
                    _ => {
                        return Err(Problem::new("this describes no machine")
                            .hint("Paste the output of `numactl -H`."));
                    }
                }
            }
        };
        cpu.into_iter().for_each(|name| machine["cpu"] = name.into());
        MachineSpec::from_json(machine)
    }
}
