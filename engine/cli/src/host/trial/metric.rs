//! A figure that a command prints.

use itertools::Itertools;
use regex_lite::Regex;

#[derive(Clone)]
pub struct Metric(Regex);

impl Metric {
    pub fn new(pattern: &str) -> Result<Self, regex_lite::Error> {
        // `^` and `$` are those of a line, as in grep.
        regex_lite::RegexBuilder::new(pattern).multi_line(true).build().map(Self)
    }

    pub fn pattern(&self) -> String {
        self.0.as_str().into()
    }

    /// The last match counts, since programs print their progress first and their result last.
    pub fn find_in(&self, output: &str) -> Option<f64> {
        let groups = self.0.captures_iter(output).last()?;
        number_in(groups.iter().skip(1).flatten().next().or(groups.get(0))?.as_str())
    }
}

/// The only number in the text. A comma must separate thousands, since `12,5` is not 125.
fn number_in(text: &str) -> Option<f64> {
    let number = Regex::new(r"-?(\d{1,3}(,\d{3})+(\.\d+)?|\d*\.\d+|\d+)([eE][-+]?\d+)?")
        .expect("the pattern is valid");
    let only = number.find_iter(text).exactly_one().ok()?;
    only.as_str().replace(',', "").parse().ok().filter(|value: &f64| value.abs() < 1e100)
}
