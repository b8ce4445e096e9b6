//! What is known of the hardware that sampled a trace, and of how it was set up.

use super::timer::Timer;
use serde::{Deserialize, Serialize};

/// Whose sampling hardware a host has. It decides what a data source and a period mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Vendor {
    /// Precise event-based sampling (PEBS).
    Intel,
    /// Instruction-based sampling (IBS).
    Amd,
    /// The statistical profiling extension (SPE).
    Arm,
}

impl Vendor {
    /// From an x86 vendor id, with which perf's `cpuid` starts, or from the name of an architecture.
    pub fn of_cpu(text: &str) -> Option<Self> {
        match text.split(',').next()?.trim() {
            "GenuineIntel" => Some(Self::Intel),
            "AuthenticAMD" | "HygonGenuine" => Some(Self::Amd),
            "aarch64" | "arm64" => Some(Self::Arm),
            _ => None,
        }
    }

    /// From the name of an event that only one vendor has.
    pub fn of_event(name: &str) -> Option<Self> {
        if name.starts_with("ibs_op") {
            Some(Self::Amd)
        } else if name.starts_with("arm_spe") {
            Some(Self::Arm)
        } else if name.contains("ldlat=") || name.contains("mem-loads-aux") {
            // POWER has `mem-loads` too, but no latency threshold.
            Some(Self::Intel)
        } else {
            None
        }
    }
}

/// What the recorder said of its own work.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Capture {
    /// The names of the sampled events.
    pub events: Vec<String>,
    pub lost_samples: Option<u64>,
    /// Faster loads were not sampled: Intel's `ldlat`.
    pub threshold_cycles: Option<u32>,
    #[serde(default)]
    pub vendor: Option<Vendor>,
    /// Periods weigh the samples against each other, but do not add up to the number of accesses.
    ///
    /// Intel's load-latency event counts only the loads that the hardware chose to follow, an unstated share.
    /// AMD's IBS counts cycles unless `cnt_ctl` is set, and `l3missonly` restarts its count.
    #[serde(default)]
    pub relative_periods: bool,
    /// The file counts time in ticks and does not give their rate, so the samples' times rest on a usual one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_clock_assumed: bool,
    /// Set if the samples were taken on a timer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timer: Option<Timer>,
}

impl Capture {
    /// Adds what the events' names tell. perf's text and version 1 recordings have nothing else.
    pub fn completed(mut self) -> Self {
        for name in &self.events {
            let term = |key: &str| name.split(['/', ',']).find_map(|term| term.strip_prefix(key));
            let is_set = |key: &str| term(key).is_some_and(|value| value != "=0");
            self.vendor = self.vendor.or(Vendor::of_event(name));
            self.threshold_cycles = self.threshold_cycles.or_else(|| term("ldlat=")?.parse().ok());
            self.relative_periods |= match name.starts_with("ibs_op") {
                true => !is_set("cnt_ctl") || is_set("l3missonly"),
                false => name.contains("mem-loads") || name.to_ascii_lowercase().contains("load_latency"),
            };
        }
        self.relative_periods |= self.threshold_cycles.is_some() && self.vendor != Some(Vendor::Amd);
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_events_name_tells_its_vendor_and_whether_its_period_counts_accesses() {
        let cases = [
            ("cpu/mem-loads,ldlat=30/P", Some(Vendor::Intel), Some(30), true),
            ("MEM_TRANS_RETIRED.LOAD_LATENCY_GT_64", None, None, true),
            ("mem_load_l3_miss_retired.remote_dram:pp", None, None, false),
            ("ibs_op//", Some(Vendor::Amd), None, true),
            ("ibs_op/cnt_ctl=0/", Some(Vendor::Amd), None, true),
            ("ibs_op/cnt_ctl=1/", Some(Vendor::Amd), None, false),
            ("ibs_op/cnt_ctl=1,l3missonly=1/", Some(Vendor::Amd), None, true),
            ("arm_spe_0/ts_enable=1,min_latency=30/", Some(Vendor::Arm), None, false),
        ];
        for (name, vendor, threshold, relative) in cases {
            let found = Capture { events: vec![name.into()], ..Capture::default() }.completed();
            assert_eq!(
                (found.vendor, found.threshold_cycles, found.relative_periods),
                (vendor, threshold, relative),
                "{name}"
            );
        }
    }
}
