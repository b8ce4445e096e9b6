//! How the commands refer to the user's program.

use crate::script::command_line;

/// Linux cuts a thread's name to this many bytes.
const NAME_BYTES: usize = 15;

/// The program's own command where it was recorded, and otherwise a placeholder such as `./app`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Invocation {
    /// What `numastat -p` finds the process by.
    pub name: String,
    /// A line of shell.
    pub line: String,
    /// Whether the user has to replace `line` with the real command.
    pub is_placeholder: bool,
}

impl Default for Invocation {
    fn default() -> Self {
        Self::named("app")
    }
}

impl Invocation {
    /// A program chooses its own name, so only one that means nothing to a shell goes into a command.
    pub fn named(name: &str) -> Self {
        let is_plain = name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        match is_plain {
            true => Self { name: name.into(), line: format!("./{name}"), is_placeholder: true },
            false => Self::default(),
        }
    }

    /// Finds the program in the command line of the tool that recorded it, such as `perf record -- numactl -l ./solver 8`.
    /// Wrappers before it are left out, because the advice replaces them.
    pub fn recorded(name: &str, recorder: &[String]) -> Self {
        let named = Self::named(name);
        let is_other = |word: &&String| {
            let file = word.rsplit('/').next().unwrap_or(word);
            file.get(..NAME_BYTES).unwrap_or(file) != named.name
        };
        let started = recorder.iter().skip_while(|word| *word != "--");
        let words = Vec::from_iter(started.skip_while(is_other).cloned());
        match words.is_empty() || words.iter().any(|word| word.contains(char::is_control)) {
            true => named,
            false => Self { line: command_line(&words), is_placeholder: false, ..named },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(name: &str, recorder: &str) -> String {
        Invocation::recorded(name, &Vec::from_iter(recorder.split(' ').map(String::from))).line
    }

    #[test]
    fn takes_the_recorded_command_without_its_wrappers() {
        assert_eq!(line("solver", "perf record -o solver -- numactl -m 0 bin/solver 8"), "bin/solver 8");
        assert_eq!(line("a-very-long-nam", "numalab record -- ./a-very-long-name"), "./a-very-long-name");
        assert_eq!(line("solver", "numalab record -- ./solver $(date)"), "./solver '$(date)'");
    }

    #[test]
    fn falls_back_on_the_name_and_then_on_a_placeholder() {
        assert_eq!(line("redis", "perf record -a -- sleep 10"), "./redis");
        assert_eq!(line("solver", "numalab record -- ./solver a\nb"), "./solver");
        for name in ["$(date)", "-rf", "", "Web Content"] {
            assert_eq!(line(name, "perf record -a"), "./app");
        }
    }
}
