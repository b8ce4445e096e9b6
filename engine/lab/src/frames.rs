//! A run's figures over time, packed into the one array that the app plays.

use numalab_base::Span;
use serde::Serialize;

/// Frame `i` covers the time from `i * frame_s`. Its values are the metrics, then the fields of each
/// node in turn, then those of each link.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Frames {
    pub frame_s: f64,
    pub count: u32,
    pub metrics: Vec<&'static str>,
    pub node_fields: Vec<&'static str>,
    pub link_fields: Vec<&'static str>,
    pub values: Span,
}

/// A field's name and its value, which may be unknown.
pub type Field = (&'static str, Option<f64>);

/// Takes one frame: first its metrics, then each node, then each link. Every frame must have the same fields.
pub struct FrameWriter<'a> {
    floats: &'a mut Vec<f32>,
    frames: Frames,
}

impl FrameWriter<'_> {
    pub fn metrics(&mut self, fields: impl IntoIterator<Item = Field>) {
        write(self.floats, &mut self.frames.metrics, fields);
    }

    pub fn node(&mut self, fields: impl IntoIterator<Item = Field>) {
        write(self.floats, &mut self.frames.node_fields, fields);
    }

    pub fn link(&mut self, fields: impl IntoIterator<Item = Field>) {
        write(self.floats, &mut self.frames.link_fields, fields);
    }
}

/// The names come from the first values of their kind, so the two cannot get out of step.
fn write(floats: &mut Vec<f32>, names: &mut Vec<&'static str>, fields: impl IntoIterator<Item = Field>) {
    let is_first = names.is_empty();
    Span::push(
        floats,
        fields
            .into_iter()
            .inspect(|(name, _)| names.extend(is_first.then_some(name)))
            .map(|(_, value)| value),
    );
}

impl Frames {
    /// `write_frame` is called with the index of each frame in turn.
    pub fn pack(
        frame_s: f64,
        count: usize,
        floats: &mut Vec<f32>,
        mut write_frame: impl FnMut(&mut FrameWriter, usize),
    ) -> Self {
        let (values, (metrics, node_fields, link_fields)) = (Span::push(floats, []), Default::default());
        let frames = Self { frame_s, count: count as u32, metrics, node_fields, link_fields, values };
        let mut writer = FrameWriter { floats, frames };
        (0..count).for_each(|index| write_frame(&mut writer, index));
        Self {
            values: Span { length: writer.floats.len() as u32 - values.offset, ..values },
            ..writer.frames
        }
    }
}
