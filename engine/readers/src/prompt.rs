//! The lines of a terminal session on which someone typed a command.

/// `#` also starts comments and headings, and a command may be pasted with no prompt at all. These are then known by name.
const PROGRAMS: [&str; 36] = [
    "numactl",
    "numastat",
    "migratepages",
    "migspeed",
    "memhog",
    "taskset",
    "lscpu",
    "lstopo",
    "lstopo-no-graphics",
    "hwloc-ls",
    "likwid-topology",
    "virsh",
    "nvidia-smi",
    "rocm-smi",
    "perf",
    "pcm",
    "pcm-memory",
    "pcm-numa",
    "amduprofpcm",
    "mlc",
    "sysctl",
    "dmesg",
    "dmidecode",
    "journalctl",
    "systemctl",
    "docker",
    "lspci",
    "lsmem",
    "uname",
    "sudo",
    "cat",
    "grep",
    "egrep",
    "echo",
    "ps",
    "free",
];
/// Of those, the ones that are never a word of prose or a label of a table.
const UNMISTAKABLE: usize = 6;
const LONGEST_PROMPT: usize = 120;

/// Without the marks of quoted mail and the spaces around it.
pub fn unquoted(line: &str) -> &str {
    line.trim_start_matches(|c: char| c.is_whitespace() || c == '>' || c == '\u{feff}').trim_end()
}

/// Some pages turn every space into a no-break one. In a line that has plain spaces too, those group digits.
pub fn with_plain_spaces(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        match line.contains(' ') || line.is_ascii() {
            true => plain.push_str(line),
            false => plain.push_str(&line.replace('\u{a0}', " ")),
        }
    }
    plain
}

/// What was typed, if this line has a prompt or is plainly a command. It is empty for a prompt alone.
pub fn command(line: &str) -> Option<&str> {
    let line = unquoted(line).trim_matches('`');
    let start = line.char_indices().take_while(|(at, _)| *at < LONGEST_PROMPT);
    let mut signs = start.filter(|(_, sign)| "$#%>+❯➜".contains(*sign));
    let after_prompt = signs.find_map(|(at, sign)| {
        let (before, after) = (line[..at].trim_end(), &line[at + sign.len_utf8()..]);
        let (typed, is_spaced) =
            (after.trim_start(), after.is_empty() || after.starts_with(char::is_whitespace));
        let is_certain = match (before, sign) {
            ("", '$' | '❯') => is_spaced,
            (_, '$' | '#' | '%' | '>') => {
                names_a_login(before) && (is_spaced || !typed.starts_with(char::is_numeric))
            }
            _ => false,
        };
        // Oh My Zsh puts the folder after its arrow.
        let typed = if sign == '➜' {
            typed.split_once(' ').map_or("", |(_, rest)| rest.trim_start())
        } else {
            typed
        };
        let is_known = before.split_whitespace().count() <= 2 && starts_program(typed, &PROGRAMS);
        (is_certain || is_known).then_some(typed)
    });
    let has_arguments = |line: &&str| {
        let second = line.split_whitespace().nth(1);
        second.is_some_and(|word| word.starts_with(|c: char| c == '-' || c == '$' || c.is_ascii_digit()))
    };
    let bare = Some(line.strip_prefix("sudo ").unwrap_or(line)).filter(has_arguments);
    after_prompt
        .or(bare.filter(|line| PROGRAMS[..UNMISTAKABLE].contains(&line.split(' ').next().unwrap_or(""))))
}

/// Such as `ops@box:~`, `[root@box tmp]`, `(base) me@box dir`, `box:/etc` or `bash-5.1`.
fn names_a_login(prompt: &str) -> bool {
    let words = Vec::from_iter(prompt.split_whitespace());
    let is_login = |word: &&str| {
        let word = word.trim_start_matches('[');
        word.split_once('@')
            .is_some_and(|(user, host)| !user.is_empty() && !host.is_empty() && !user.contains(['<', '=']))
            || word.ends_with(":~")
            || word.contains(":~/")
            || ["bash-", "sh-"].iter().any(|shell| word.starts_with(shell))
    };
    words.len() <= 3 && words.iter().any(is_login)
}

fn starts_program(typed: &str, programs: &[&str]) -> bool {
    let first = typed.split_whitespace().next().unwrap_or_default();
    let name = first.rsplit('/').next().unwrap_or_default().trim_end_matches(".x").to_ascii_lowercase();
    programs.contains(&name.as_str())
        && (first.contains('/') || !first.starts_with(char::is_uppercase) || name == "amduprofpcm")
        || first.starts_with("./")
}

/// The words of a command from its program on, without `sudo`, variables or a folder, and up to any pipe.
pub fn words(command: &str) -> Vec<&str> {
    let is_preamble =
        |word: &&str| ["sudo", "time", "nohup", "env", "exec"].contains(word) || word.contains('=');
    let words = command.split_whitespace().skip_while(is_preamble);
    let mut words = Vec::from_iter(words.take_while(|word| !word.starts_with(['|', '>', '&', ';', '#'])));
    if let Some(program) = words.first_mut() {
        *program = program.rsplit('/').next().unwrap_or_default();
    }
    words
}

#[cfg(test)]
mod tests {
    use super::command;

    #[test]
    fn finds_what_was_typed_after_any_prompt() {
        let prompts = [
            "$ ",
            "# ",
            "#",
            "% ",
            "+ ",
            "ops@box1:~$ ",
            "[root@host ~]# ",
            "(base) me@box:/srv/x$ ",
            "box:~ # ",
            "> > $ ",
            "bash-5.1$ ",
            "❯ ",
            "➜  ~ ",
            "me@mac dir % ",
            "",
        ];
        for prompt in prompts {
            assert_eq!(command(&format!("{prompt}numastat -p 7")), Some("numastat -p 7"), "{prompt}");
        }
        assert_eq!(command("ops@box1:~$ ./server --port 1"), Some("./server --port 1"));
    }

    #[test]
    fn takes_no_output_or_prose_for_a_command() {
        let others = [
            "# started on Tue Jan  7 10:00:00 2025",
            "#           time             counts unit events",
            "# CPU,Core,Socket,Node",
            "    PU L#0 (P#0)",
            "     1,234      cycles   #    2.1 GHz",
            "Model name: Intel(R) Xeon(R) Gold 6140 CPU @ 2.30GHz",
            "On Monday, A User <user@example.org> wrote:",
            "numactl shows two nodes",
            "# Free memory",
            "free 50% of it",
        ];
        others.iter().for_each(|line| assert_eq!(command(line), None, "{line}"));
    }
}
