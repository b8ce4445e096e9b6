//! What `page` prints.

use crate::failure::Outcome;
use crate::output;
use numalab_base::prose;
use numalab_base::warning::Warning;
use serde_json::{Value, json};

/// A longer curve is shown in a table only where memory doubles.
const CURVE_ROWS: usize = 40;

pub struct Variant<'a> {
    pub policy: &'a str,
    pub frames: usize,
    pub faults: u64,
    pub write_backs: Option<u64>,
}

pub struct Report<'a> {
    pub references: usize,
    pub pages: usize,
    pub variants: Vec<Variant<'a>>,
    /// From one frame on, each number of frames at which LRU's faults change.
    pub curve: Option<Vec<(usize, u64)>>,
    pub warnings: Vec<Warning>,
}

impl Report<'_> {
    pub fn print(&self, json: bool) -> Outcome<()> {
        output::warn(&self.warnings);
        if json {
            return output::json(&self.to_json());
        }
        let references = prose::counted(self.references as f64, "reference");
        output::line(&format!("{references} to {}", prose::counted(self.pages as f64, "page")))?;
        if !self.variants.is_empty() {
            let rows = self.variants.iter().map(|variant| {
                let write_backs = output::number(variant.write_backs.map(|count| count as f64));
                [vec![variant.policy.into()], self.cells(variant.frames, variant.faults), vec![write_backs]]
                    .concat()
            });
            output::line("")?;
            output::headed_table(&["Policy", "Frames", "Faults", "Fault rate", "Write-backs"], rows, 1)?;
        }
        self.curve.as_deref().map_or(Ok(()), |curve| self.print_curve(curve))
    }

    fn fault_pct(&self, faults: u64) -> f64 {
        100.0 * faults as f64 / self.references as f64
    }

    fn cells(&self, frames: usize, faults: u64) -> Vec<String> {
        let rate = format!("{}%", output::number(Some(self.fault_pct(faults))));
        vec![prose::whole(frames as f64), prose::whole(faults as f64), rate]
    }

    fn print_curve(&self, curve: &[(usize, u64)]) -> Outcome<()> {
        let mut sizes: Vec<usize> = curve.iter().map(|(frames, _)| *frames).collect();
        if let Some(&last) = sizes.last().filter(|_| curve.len() > CURVE_ROWS) {
            sizes = (0..).map(|power| 1 << power).take_while(|&frames| frames < last).chain([last]).collect();
        }
        let faults = |frames: usize| curve[curve.partition_point(|(from, _)| *from <= frames) - 1].1;
        let rows = sizes.iter().map(|&frames| self.cells(frames, faults(frames)));
        output::line("")?;
        output::headed_table(&["Frames", "LRU's faults", "Fault rate"], rows, 0)?;
        output::line(match curve.len() > CURVE_ROWS {
            true => "More frames save no more faults. --json gives every step of the curve.",
            false => {
                "Each row applies up to the next row's frames. More frames than in the last row save no more faults."
            }
        })
    }

    fn to_json(&self) -> Value {
        let one_size = self.variants.windows(2).all(|pair| pair[0].frames == pair[1].frames);
        let variants = self.variants.iter().map(|&Variant { policy, frames, faults, write_backs }| {
            json!({
                "name": if one_size { policy.to_owned() } else { format!("{policy}@{frames}") },
                "policy": policy,
                "frames": frames,
                "metrics": {
                    "faults": faults,
                    "write_backs": write_backs,
                    "references": self.references,
                    "pages": self.pages,
                    "fault_pct": self.fault_pct(faults),
                    "runtime_s": null,
                },
            })
        });
        let point = |(frames, faults): &(usize, u64)| json!({ "frames": frames, "faults": faults });
        json!({
            "variants": variants.collect::<Value>(),
            "curve": self.curve.as_ref().map(|curve| curve.iter().map(point).collect::<Value>()),
            "warnings": self.warnings,
        })
    }
}
