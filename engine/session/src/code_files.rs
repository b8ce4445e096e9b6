//! Files that name the code of the trace on screen: binaries, debug information, maps of generated code, and sources.

use numalab_base::{Problem, Result, limits, prose};
use numalab_model::trace::Trace;
use numalab_model::trace::code::{Binary, file_name};
use numalab_readers::ByteSource;
use numalab_symbols::{Elf, hash_source, is_elf, is_source_name, name_generated_code};
use std::collections::BTreeSet;

pub enum CodeFile {
    Elf(Vec<u8>),
    Map(String),
    Source(String),
}

impl CodeFile {
    /// `None` if it is a file of another kind.
    pub fn read(name: &str, source: &mut dyn ByteSource) -> Result<Option<Self>> {
        let mut read = |length: u64, most: u64| {
            if length > most {
                return Err(Problem::new(format!(
                    "such a file may be at most {}",
                    prose::bytes(most as f64)
                )));
            }
            let mut bytes = vec![0; length.min(source.size()) as usize];
            source.read_at(0, &mut bytes).map(|()| (bytes, source.size()))
        };
        let text = |(bytes, _): (Vec<u8>, u64)| String::from_utf8_lossy(&bytes).into_owned();
        let (start, size) = read(4, 4)?;
        Ok(if is_elf(&start) {
            Some(Self::Elf(read(size, limits::BINARY_BYTES)?.0))
        } else if (Binary { path: format!("/tmp/{name}"), ..Binary::default() }).generated_by().is_some() {
            Some(Self::Map(text(read(size, limits::BINARY_BYTES)?)))
        } else if is_source_name(name) {
            Some(Self::Source(text(read(size, limits::SOURCE_BYTES)?)))
        } else {
            None
        })
    }

    /// Says what became of it. `half` is a stripped binary or its debug information, which waits for the other.
    pub fn add_to(self, trace: &mut Trace, name: &str, half: &mut Option<Vec<u8>>) -> Result<String> {
        match self {
            Self::Elf(bytes) => {
                let (text, is_half) = add_binary(trace, &Elf::parse(bytes.as_slice())?, half.as_deref());
                *half = is_half.then_some(bytes).or(half.take());
                Ok(text.into())
            }
            Self::Map(map) => {
                let at = trace
                    .code
                    .binaries
                    .iter()
                    .position(|own| own.generated_by().is_some() && own.name() == name);
                Ok(match at.map(|at| name_generated_code(&mut trace.code, at, &map)) {
                    Some(true) => "The generated code now has its names.",
                    Some(false) => {
                        "It has no line of the form `START SIZE name`, so no names were read from it."
                    }
                    None => "The trace has no generated code of that process.",
                }
                .into())
            }
            Self::Source(text) => Ok(add_source(trace, name, text).into()),
        }
    }
}

/// Also tells whether it is only one half of what naming takes.
fn add_binary(trace: &mut Trace, elf: &Elf, other_half: Option<&[u8]>) -> (&'static str, bool) {
    let is_this = |own: &Binary| own.build_id.as_ref().is_some_and(|id| elf.has_build_id(id));
    let places =
        Vec::from_iter((0..trace.code.binaries.len()).filter(|&at| is_this(&trace.code.binaries[at])));
    if places.is_empty() {
        return (
            "It is not used, because its build id matches no binary in the trace. Add the exact build that was recorded.",
            false,
        );
    }
    let other = other_half
        .and_then(|bytes| Elf::parse(bytes).ok())
        .filter(|other| other.build_id() == elf.build_id());
    let both = || [Some(elf), other.as_ref()].into_iter().flatten();
    let Some(code) = both().find(|own| own.has_code()) else {
        return ("It holds only debug information. Add the binary itself too.", true);
    };
    let debug = both().find(|own| own.has_lines());
    for at in places {
        // A stripped copy must not take away the lines that the recording came with.
        if debug.is_some() || !trace.code.has_lines(at) {
            code.name(trace, at, debug);
        }
    }
    match debug {
        Some(_) => ("Its code and its variables now have their names.", !elf.has_code() || !elf.has_lines()),
        None => (
            "It has no line numbers, so it names only functions. Add its debug information, or build it with `-g`.",
            true,
        ),
    }
}

fn add_source(trace: &mut Trace, name: &str, text: String) -> &'static str {
    let code = &mut trace.code;
    let files = code.points.iter().flat_map(|point| &point.frames).filter_map(|frame| frame.file.as_ref());
    let paths = BTreeSet::from_iter(files.filter(|path| file_name(path) == name));
    let hash = hash_source(&text);
    let unchecked = Vec::from_iter(paths.iter().filter(|path| !code.sources.contains_key(**path)));
    let (path, remark) = match (
        paths.iter().find(|path| code.sources.get(**path) == Some(&hash)),
        &unchecked[..],
    ) {
        (Some(path), _) => (path, "Its lines are now shown with their shares of the traffic."),
        (None, [only]) => (
            *only,
            "Its lines are now shown with their shares of the traffic. If it was edited after the build, the shares may be on the wrong lines.",
        ),
        (None, []) if paths.is_empty() => {
            return "It is not shown, because no line of the trace is in a file of that name.";
        }
        (None, []) => {
            return "It is not shown, because it has been edited since the program was built, and its lines may have moved.";
        }
        (None, _) => return "It is not shown, because the program has several files of that name.",
    };
    code.texts.insert((*path).clone(), text);
    remark
}
