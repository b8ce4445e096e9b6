//! Errors, and the exit status of each: 2 for bad input or usage, 1 for anything else.

use crate::terminal;
use numalab_base::Problem;
use std::io;
use std::process::{ExitCode, ExitStatus};

pub enum Failure {
    Input(String),
    Output(io::Error),
    /// The host lacks or refuses something.
    Host(String),
    /// The command that `record` ran has failed, and its status becomes ours.
    Command(ExitStatus),
}

pub type Outcome<T> = Result<T, Failure>;

impl Failure {
    /// A problem with the file or argument called `name`.
    pub fn of(name: &str, problem: &Problem) -> Self {
        Self::Input(format!("{name}: {problem}"))
    }

    pub fn of_host(problem: Problem) -> Self {
        Self::Host(problem.to_string())
    }

    pub fn report(self) -> ExitCode {
        let (status, message) = match self {
            // The reader has what it wanted, as with `| head`.
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
            Self::Output(error) => (1, format!("cannot write: {error}")),
            Self::Host(message) => (1, message),
            Self::Input(message) => (2, message),
            Self::Command(status) => (as_in_a_shell(status), format!("the command ended with {status}")),
        };
        terminal::note(&format!("error: {message}"));
        ExitCode::from(status)
    }
}

pub trait About<T> {
    /// Puts a problem down to the file or argument called `name`.
    fn about(self, name: &str) -> Outcome<T>;
}

impl<T> About<T> for Result<T, Problem> {
    fn about(self, name: &str) -> Outcome<T> {
        self.map_err(|problem| Failure::of(name, &problem))
    }
}

fn as_in_a_shell(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal as u8;
    }
    status.code().and_then(|code| code.try_into().ok()).unwrap_or(1)
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self::Input(problem.to_string())
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}
