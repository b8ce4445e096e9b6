//! The tools whose output a session may hold, and the lines by which each is known.

use super::join::Facts;
use super::split::Part;
use super::{gpus, kernel, processes};
use crate::counters::{numa_maps, numastat, perf_stat};
use crate::machines::{lscpu, sysfs};
use crate::prompt;
use numalab_base::Result;

pub struct Tool {
    /// Also the id of its format, unless it is read by lines.
    pub id: &'static str,
    /// Whether a line can only be its own. It gets the line and the one before, in lower case and with single spaces.
    pub marks: fn(&str, &str) -> bool,
    /// Whether it may have printed a line that does not mark it.
    pub prints: fn(&str) -> bool,
    pub read: Read,
}

pub enum Read {
    /// Each part by the reader of the format.
    File,
    /// All its parts as one file, since each may hold only a piece.
    Together,
    Lines(fn(&Part, &mut Facts) -> Result<()>),
}

fn has(line: &str, marks: &[&str]) -> bool {
    marks.iter().any(|mark| line.contains(mark))
}

fn starts(line: &str, marks: &[&str]) -> bool {
    marks.iter().any(|mark| line.starts_with(mark))
}

/// The word after `node` and its number.
fn after_node(line: &str) -> Option<&str> {
    let rest = line.split_once("node ")?.1.strip_prefix(|c: char| c.is_ascii_digit())?;
    rest.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(' ')?.split(' ').next()
}

fn is_figures(line: &str) -> bool {
    line.trim_start_matches("node").chars().all(|c| !c.is_alphabetic())
}

fn is_labelled(line: &str) -> bool {
    line.contains([':', '：']) && !starts(line, &["mem:", "swap:"])
}

fn ends_in_figure(line: &str) -> bool {
    line.ends_with(|c: char| c.is_ascii_digit()) && !line.contains(':')
}

/// Where two could claim a line, the first does.
pub static TOOLS: [Tool; 23] = [
    Tool {
        id: "sysfs",
        marks: |line, _| {
            let in_meminfo = after_node(line).is_some_and(|key| {
                starts(key, &["mem", "filepages", "shmem", "hugepages_"]) && key.ends_with(':')
            });
            in_meminfo
                || sysfs::listed(line).is_some_and(|(path, _)| {
                    sysfs::is_wanted(path) && !path.ends_with("cpuinfo") || path.ends_with("_hugepages")
                })
        },
        prints: |line| line.contains('/') || line.starts_with("node "),
        read: Read::Together,
    },
    Tool {
        id: "hwloc",
        marks: |line, _| has(line, &["<!doctype topology", "<topology version", "<object type="]),
        prints: |line| line.contains('<'),
        read: Read::File,
    },
    Tool {
        id: "virsh",
        marks: |line, _| has(line, &["<capabilities>", "<cells num="]),
        prints: |line| line.contains('<'),
        read: Read::File,
    },
    Tool {
        id: "numactl",
        marks: |line, _| {
            line.contains("available: ") && line.contains(" nodes (")
                || line.contains("node distances:")
                || after_node(line).is_some_and(|key| starts(key, &["cpus:", "size:", "free:"]))
        },
        // Mail and logs may leave it with any prefix.
        prints: |line| {
            is_figures(line)
                || has(line, &["=a0", "=20"])
                || line.ends_with("node")
                || after_node(line).is_some()
                || line.ends_with("node 0")
                || line.rsplit(':').next().is_some_and(|end| is_figures(end) && end.trim().contains(' '))
                    && is_labelled(line)
        },
        read: Read::File,
    },
    Tool {
        id: "mlc",
        marks: |line, _| {
            line.contains("memory latency checker")
                || line.starts_with("measuring ") && has(line, &["latenc", "bandwidths"])
        },
        prints: |line| {
            is_figures(line)
                || has(line, &["node", "socket", "read", "using", "latency", "mb/sec", "triad", "***"])
        },
        read: Read::Together,
    },
    Tool {
        id: "likwid-topology",
        marks: |line, _| {
            starts(line, &["numa domains:", "numa topology", "hardware thread topology", "cpu name:"])
        },
        prints: |line| is_labelled(line) || is_figures(line) || has(line, &["topology", "hwthread", "|"]),
        read: Read::File,
    },
    Tool {
        id: "lstopo",
        marks: |line, _| {
            line.starts_with("machine (") && line.contains("b")
                || line.contains("numanode") && line.contains('#')
        },
        prints: |line| has(line, &["#", "bridge", "pci", "\""]),
        read: Read::File,
    },
    Tool {
        id: "lscpu",
        marks: |line, _| {
            starts(line, &["architecture:", "model name:", "socket(s):"]) || lscpu::is_about_nodes(line)
        },
        prints: |line| {
            is_labelled(line) || !line.contains(char::is_numeric) || line.contains('_') || is_figures(line)
        },
        read: Read::File,
    },
    Tool {
        id: "cpuinfo",
        marks: |line, _| line.starts_with("model name :"),
        prints: is_labelled,
        read: Read::Lines(kernel::cpu_name),
    },
    Tool {
        id: "nvidia-smi",
        marks: |line, _| gpus::is_heading(line),
        prints: |line| has(line, &[" x", "=", "legend", "nic"]),
        read: Read::Lines(gpus::read),
    },
    Tool {
        id: "rocm-smi",
        marks: |line, _| line.contains(gpus::ROCM_NODE),
        prints: |line| has(line, &["gpu", "==="]),
        read: Read::Lines(gpus::read_rocm),
    },
    Tool {
        id: "numastat",
        marks: |line, _| line.contains("per-node") && line.contains("(in mbs)") || numastat::is_heading(line),
        prints: |line| ends_in_figure(line) || has(line, &["node", "token"]),
        read: Read::File,
    },
    Tool {
        id: "vmstat",
        marks: |line, before| {
            let is_count = line.split(' ').nth(1).is_some_and(|count| count.parse::<u64>().is_ok());
            // With one node, `numastat` starts with the same line.
            let is_first = line.starts_with("numa_hit ")
                && line.split(' ').count() == 2
                && !numastat::is_heading(before);
            is_count
                && (is_first
                    || starts(
                        line,
                        &["nr_free_pages", "numa_pte_", "numa_hint_", "numa_pages_", "numa_local"],
                    ))
        },
        prints: |line| line.contains('_') || ends_in_figure(line),
        read: Read::File,
    },
    Tool {
        id: "numa-maps",
        marks: |line, _| numa_maps::is_mapping(line),
        prints: |_| false,
        read: Read::File,
    },
    Tool {
        id: "uprof",
        marks: |line, _| has(line, &["amduprofpcm report", "df metrics", "total mem rdbw", "package-0"]),
        prints: |line| has(line, &[",", ";", "|", ":"]) || line.contains("gb/s") || is_figures(line),
        read: Read::File,
    },
    Tool {
        id: "pcm-memory",
        marks: |line, _| {
            line.starts_with('|')
                && has(line, &["socket 0", "mem ch ", "mem read (mb/s)"])
                && !line.contains(',')
                || line.contains("mem read (mb/s) :")
        },
        prints: |line| line.contains('|') || line.contains(':'),
        read: Read::File,
    },
    Tool {
        id: "pcm",
        marks: |line, _| {
            line.starts_with("time elapsed:")
                || has(
                    line,
                    &[
                        "remote dram accesses",
                        "skt0,skt0",
                        "skt0;skt0",
                        "system,system",
                        "system;system",
                        "skt0c0",
                    ],
                )
        },
        prints: |_| true,
        read: Read::File,
    },
    // The program's own output may stand between perf's lines.
    Tool { id: "perf-stat", marks: |line, _| perf_stat::is_own(line), prints: |_| true, read: Read::File },
    Tool {
        id: "taskset",
        marks: |line, _| line.starts_with("pid ") && has(line, &[" current affinity ", " new affinity "]),
        prints: |_| false,
        read: Read::Lines(processes::taskset),
    },
    Tool {
        id: "numactl-show",
        marks: |line, _| {
            starts(line, &["physcpubind:", "membind:", "preferred node:"])
                || line.strip_prefix("policy: ").is_some_and(|mode| starts(mode, &processes::MODES))
        },
        prints: |line| starts(line, &["cpubind", "nodebind", "interleave", "preferred"]) || is_figures(line),
        read: Read::Lines(processes::show),
    },
    Tool {
        id: "proc-status",
        marks: |line, _| {
            starts(line, &["tgid: ", "cpus_allowed", "mems_allowed_list:", "mems_allowed:"])
                || starts(line, &["name: ", "pid: "]) && line.split(' ').count() == 2
        },
        prints: is_labelled,
        read: Read::Lines(processes::status),
    },
    Tool {
        id: "ps",
        marks: |line, _| {
            line.split(' ').any(|word| word == "psr") && line.split(' ').any(|word| word == "pid")
        },
        prints: |line| line.split(' ').filter(|word| word.parse::<u32>().is_ok()).count() >= 2,
        read: Read::Lines(processes::ps),
    },
    Tool {
        id: "kernel",
        marks: |line, _| {
            has(
                line,
                &[
                    "constraint=constraint_",
                    "cgroup out of memory",
                    "hugepages_rsvd:",
                    "invoked oom-killer",
                    "numa_balancing = ",
                    "/numa_balancing:",
                    "/proc/uptime:",
                ],
            )
        },
        prints: |line| {
            starts(line, &["[", "hugepages"])
                || has(line, &["kernel:", "out of memory"])
                || line.ends_with(" kb")
        },
        read: Read::Lines(kernel::messages),
    },
];

pub fn named(id: &str) -> Option<&'static Tool> {
    TOOLS.iter().find(|tool| tool.id == id)
}

pub fn marked_by(line: &str, before: &str) -> Option<&'static Tool> {
    TOOLS.iter().find(|tool| !line.is_empty() && (tool.marks)(line, before))
}

/// A file that holds a bare number or list, which only its name explains.
pub fn is_one_value(path: &str) -> bool {
    sysfs::is_wanted(path)
        || ["_hugepages", "/numa_balancing", "/proc/uptime"].iter().any(|end| path.ends_with(end))
}

/// Whether a command should have printed something that is read here, so that other output means that it failed.
pub fn is_about_numa(command: &str) -> bool {
    let words = prompt::words(command);
    let is_tool =
        words.first().is_some_and(|program| named(program).is_some() || program.starts_with("lstopo"));
    is_tool && !matches!(words[..], ["ps" | "virsh", ..] | ["nvidia-smi" | "rocm-smi"])
        || words.iter().any(|word| word.ends_with("numa_maps"))
}
