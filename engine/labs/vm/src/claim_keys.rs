//! The keys by which a claim asks for a figure beyond the metrics, such as `performance:huge`.

use crate::plan::Work;
use crate::views::{Class, Size};
use itertools::Itertools;

pub const PERFORMANCE: &str = "performance";

/// The mean and the largest of the VMs' spreads over seeds.
pub const SPREADS: [&str; 2] = ["spread", "most_spread"];

/// `performance:huge/small` is the one's over the other's.
pub fn keys(work: &Work) -> Vec<String> {
    let sizes = Size::ALL.map(Size::name);
    let groups = ["all"].into_iter().chain(sizes).map(str::to_owned);
    let groups = groups
        .chain(Class::ALL.map(|class| class.name().to_lowercase()))
        .chain(work.applications.iter().map(|application| application.name.clone()))
        .chain(work.requests.iter().map(|request| request.name.clone()));
    let plain = groups
        .cartesian_product([PERFORMANCE, SPREADS[0], SPREADS[1]])
        .map(|(group, measure)| format!("{measure}:{group}"));
    plain
        .chain(sizes.into_iter().permutations(2).map(|pair| format!("{PERFORMANCE}:{}", pair.join("/"))))
        .collect()
}
