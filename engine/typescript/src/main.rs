//! Writes the API's TypeScript types into the folder named by the first argument.

use numalab_classroom::protocol::{ClassReply, ClassRequest};
use numalab_host::agent::{LiveReply, LiveRequest};
use numalab_lab::{Lab, LabKeys};
use numalab_session::labs::{LabVisitor, for_each_lab};
use numalab_session::protocol::{Reply, Request};
use std::path::Path;
use ts_rs::{Config, TS};

/// The types that the session erases, by lab, for `labs.ts` to give back to the app.
#[derive(Default)]
struct OwnTypes {
    config: Config,
    outcomes: String,
    moments: String,
    studies: Vec<String>,
    actions: Vec<String>,
}

impl OwnTypes {
    /// Writes the type, and gives the way to name it.
    fn export<T: TS + 'static>(&self) -> String {
        let name = T::name(&self.config);
        if T::output_path().is_none() {
            return name;
        }
        T::export_all(&self.config).expect("the folder can be written");
        format!("import(\"./{name}\").{name}")
    }

    fn text(&self) -> String {
        format!(
            "export interface LabOutcomes {{\n{}}}\nexport interface LabMoments {{\n{}}}\n\
             export type Study = {};\nexport type StudyKind = Study[\"kind\"];\nexport type LabAction = {};\n",
            self.outcomes,
            self.moments,
            self.studies.join(" | "),
            self.actions.join(" | ")
        )
    }
}

impl LabVisitor for OwnTypes {
    fn visit<L: Lab>(&mut self) {
        self.outcomes += &format!("  {:?}?: {};\n", L::ID, self.export::<L::Outcome>());
        self.moments += &format!("  {:?}?: {};\n", L::ID, self.export::<L::Moment>());
        self.studies.push(self.export::<L::Study>());
        self.actions.push(format!("Partial<{}>", self.export::<<L::Keys as LabKeys>::Action>()));
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args().nth(1).ok_or("usage: numalab-typescript FOLDER")?;
    let config = Config::new().with_out_dir(&folder).with_large_int("number");
    Request::export_all(&config)?;
    Reply::export_all(&config)?;
    ClassRequest::export_all(&config)?;
    ClassReply::export_all(&config)?;
    LiveRequest::export_all(&config)?;
    LiveReply::export_all(&config)?;
    let mut own = OwnTypes { config, ..OwnTypes::default() };
    for_each_lab(&mut own);
    Ok(std::fs::write(Path::new(&folder).join("labs.ts"), own.text())?)
}
