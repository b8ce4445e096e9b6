//! The commands that record a trace. What works with `perf` depends on the CPU's vendor and on the kernel.

use numalab_model::trace::{Trace, TraceKind, Vendor};
use serde::Serialize;

/// From this version of Linux on, IBS gives data addresses.
pub const IBS_ADDRESSES_SINCE: (u32, u32) = (6, 1);
const IBS_PER_PROCESS_SINCE: (u32, u32) = (6, 2);
const PAGE_SIZES_SINCE: (u32, u32) = (5, 11);
const VENDORS: [Vendor; 3] = [Vendor::Intel, Vendor::Amd, Vendor::Arm];
#[derive(Debug, Clone, PartialEq, Eq, Serialize, ts_rs::TS)]
pub struct RecordingCommand {
    /// The hosts that it works on, such as "On Intel".
    pub hosts: &'static str,
    pub command: String,
}

/// What is recorded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Recorded {
    /// A program that perf starts.
    Program,
    /// All that runs on the host.
    Host { seconds: u32 },
}

impl Recorded {
    pub const USUAL: Self = Self::Host { seconds: 30 };

    fn arguments(self, needs_all_cpus: bool) -> String {
        match self {
            Self::Program if needs_all_cpus => "-a -- ./app".into(),
            Self::Program => "-- ./app".into(),
            Self::Host { seconds } => format!("-a -- sleep {seconds}"),
        }
    }
}

/// The usual sampling period, and the shortest that the hardware keeps up with.
fn periods(vendor: Vendor) -> (u32, u32) {
    match vendor {
        Vendor::Intel => (10_007, 1009),
        Vendor::Amd => (100_003, 100_003),
        Vendor::Arm => (10_007, 4099),
    }
}

/// The command that records accesses on this host, or samples of time if it cannot. For an unknown vendor, one for each.
pub fn recording_command(
    vendor: Option<Vendor>,
    kernel: Option<(u32, u32)>,
    what: Recorded,
) -> Vec<RecordingCommand> {
    let command = |vendor| match vendor {
        Vendor::Amd if kernel.is_some_and(|kernel| kernel < IBS_ADDRESSES_SINCE) => RecordingCommand {
            hosts: "On AMD before Linux 6.1, where `perf mem record` gives no addresses",
            ..own_recording_command(what)
        },
        _ => accesses(vendor, kernel, periods(vendor).0, what),
    };
    candidates(vendor).map(command).collect()
}

/// It needs no hardware counters, and for one program no root.
pub fn own_recording_command(what: Recorded) -> RecordingCommand {
    let command = match what {
        Recorded::Program => "numalab record -o run.data -- ./app".into(),
        Recorded::Host { seconds } => format!("sudo numalab record -o host.data --duration {seconds}"),
    };
    RecordingCommand { hosts: "On any Linux host, also without hardware counters", command }
}

/// How to get a file that can be replayed, on a host of which nothing is known.
pub fn record_hint() -> String {
    record_hint_for(None, None)
}

pub(super) fn record_hint_for(vendor: Option<Vendor>, kernel: Option<(u32, u32)>) -> String {
    let mut commands = vec![own_recording_command(Recorded::Program)];
    commands.extend(recording_command(vendor, kernel, Recorded::Program));
    commands.dedup_by(|a, b| a.command == b.command);
    let lines = commands.iter().map(|RecordingCommand { hosts, command }| format!("\n{hosts}:\n  {command}"));
    format!("Record a trace.{}", String::from_iter(lines))
}

fn candidates(known: Option<Vendor>) -> impl Iterator<Item = Vendor> {
    VENDORS.into_iter().filter(move |vendor| known.is_none_or(|known| known == *vendor))
}

fn page_sizes(kernel: Option<(u32, u32)>) -> &'static str {
    if kernel.is_none_or(|kernel| kernel >= PAGE_SIZES_SINCE) { " --data-page-size" } else { "" }
}

fn accesses(vendor: Vendor, kernel: Option<(u32, u32)>, period: u32, what: Recorded) -> RecordingCommand {
    let (hosts, options) = match vendor {
        Vendor::Intel => ("On Intel", format!("{} --all-user", page_sizes(kernel))),
        // IBS refuses to leave the kernel out.
        Vendor::Amd => ("On AMD, with Linux 6.1 or later", page_sizes(kernel).into()),
        Vendor::Arm => ("On Arm, with SPE", " --all-user".into()),
    };
    let arguments =
        what.arguments(vendor == Vendor::Amd && kernel.is_none_or(|kernel| kernel < IBS_PER_PROCESS_SINCE));
    let command = format!("sudo perf mem record --sample-cpu --phys-data{options} -c {period} {arguments}");
    RecordingCommand { hosts, command }
}

/// The command for a recording of the same host that tells more: three times as long, with CPUs and
/// physical addresses, and up to ten times as dense. For an unknown vendor, one for each.
pub fn better_recording(trace: &Trace) -> Vec<RecordingCommand> {
    let lasted_s = trace.samples.last().filter(|_| trace.timed).map_or(0.0, |last| last.time_ns as f64 / 1e9);
    let what = Recorded::Host { seconds: 30 * (lasted_s / 10.0).round().clamp(1.0, 1e6) as u32 };
    // Such a host most likely has no counters, so a line of perf's would fail there.
    if trace.kind == TraceKind::Faults || trace.capture.timer.is_some() {
        return vec![own_recording_command(Recorded::Program)];
    }
    let weights = trace.samples.iter().take(10_000).map(|sample| f64::from(sample.weight));
    let period = (weights.clone().sum::<f64>() / weights.len() as f64) as u32;
    let command = |vendor| {
        let (usual, shortest) = periods(vendor);
        let denser = match vendor {
            _ if !trace.weighted || period <= 1 => usual,
            // A load that is light enough has allowed a shorter period already.
            Vendor::Intel if period < shortest => period,
            _ => ((period / 10) | 1).clamp(shortest, usual),
        };
        // This trace has addresses, so the kernel gives them, whatever its version.
        accesses(vendor, trace.kernel, denser, what)
    };
    candidates(trace.capture.vendor).map(command).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use numalab_model::trace::{Capture, Sample};

    fn only(commands: Vec<RecordingCommand>) -> String {
        let [only] = commands.try_into().expect("one command");
        only.command
    }

    #[test]
    fn amd_never_excludes_the_kernel_and_needs_all_cpus_before_linux_6_2() {
        let on = |kernel| only(recording_command(Some(Vendor::Amd), kernel, Recorded::Program));
        let start = "sudo perf mem record --sample-cpu --phys-data --data-page-size -c 100003";
        assert_eq!(on(Some((6, 12))), format!("{start} -- ./app"));
        assert_eq!([on(Some((6, 1))), on(None)], [0; 2].map(|_| format!("{start} -a -- ./app")));
        assert!(on(Some((5, 15))).starts_with("numalab record"));
    }

    #[test]
    fn an_old_kernel_is_not_asked_for_page_sizes() {
        let on = |kernel| only(recording_command(Some(Vendor::Intel), Some(kernel), Recorded::USUAL));
        assert_eq!([(5, 10), (5, 11)].map(|kernel| on(kernel).contains("--data-page-size")), [false, true]);
    }

    #[test]
    fn an_unknown_host_gets_a_line_for_each_vendor() {
        let each = VENDORS.map(|vendor| recording_command(Some(vendor), None, Recorded::USUAL)).concat();
        assert_eq!(recording_command(None, None, Recorded::USUAL), each);
    }

    #[test]
    fn a_better_recording_is_longer_and_as_dense_as_the_vendor_allows() {
        let cases = [
            (Vendor::Intel, 10_007.0, 10, "-c 1009 -a -- sleep 30"),
            (Vendor::Intel, 101.0, 60, "-c 101 -a -- sleep 180"),
            (Vendor::Amd, 100_003.0, 30, "-c 100003 -a -- sleep 90"),
            (Vendor::Amd, 10_007.0, 1, "-c 100003 -a -- sleep 30"),
        ];
        for (vendor, weight, seconds, end) in cases {
            let trace = Trace {
                samples: vec![Sample { weight, ..Sample::new(seconds * 1_000_000_000, 4096) }],
                weighted: true,
                capture: Capture { vendor: Some(vendor), ..Capture::default() },
                ..Trace::outline(TraceKind::Accesses)
            };
            let command = only(better_recording(&trace));
            assert!(command.ends_with(end) && command.contains("--phys-data"), "{command}");
        }
    }
}
