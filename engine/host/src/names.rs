//! Finds on this host the binaries and the sources of a trace's code, and names that code.
//!
//! A trace may come from anywhere and name any path. So a binary is used only if its build id is the trace's, and a
//! source file only as `numalab_symbols` allows.

use crate::file::open_regular;
use crate::refine::images::Image;
use crate::root::Root;
use numalab_base::limits;
use numalab_base::warning::Warning;
use numalab_model::trace::Trace;
use numalab_model::trace::code::{Binary, file_name};
use numalab_symbols::{Elf, ReadCache, hash_source, is_source_name, name_generated_code};
use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

const DEBUG_FOLDER: &str = "/usr/lib/debug";
const MOST_MAP_BYTES: u64 = 256 << 20;
/// Some file systems keep times only this well.
const CLOCK_STEP: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Search {
    /// The user's own, with binaries, debug information, maps of generated code or sources.
    pub folders: Vec<PathBuf>,
    /// The files that the recorded processes ran, which need no build id to be trusted.
    pub(crate) images: Vec<Arc<Image>>,
}

impl Search {
    pub fn within(folders: Vec<PathBuf>) -> Self {
        Self { folders, images: Vec::new() }
    }

    /// Names what is not named yet, and reads the sources that are at hand.
    pub fn name(&self, trace: &mut Trace) -> Vec<Warning> {
        let mut warnings = Vec::new();
        for at in 0..trace.code.binaries.len() {
            let binary = trace.code.binaries[at].clone();
            if binary.generated_by().is_some() && !binary.is_resolved {
                let is_local = trace.code.host.is_some()
                    && trace.code.host == Root::default().value("proc/sys/kernel/hostname");
                let places =
                    self.in_folders(&binary.path).chain(is_local.then(|| binary.path.clone().into()));
                // Anyone may write to /tmp, so a link there is not followed.
                let mut maps = places
                    .filter(|place| !place.is_symlink())
                    .filter_map(|place| text(&open_regular(&place)?, MOST_MAP_BYTES));
                maps.any(|map| name_generated_code(&mut trace.code, at, &map));
            } else if !self.name_binary(trace, at)
                && !binary.is_resolved
                && binary.build_id.is_some()
                && Path::new(&binary.path).is_file()
            {
                warnings.push(Warning::quoting(&binary.path, "A binary", |path| {
                    format!("{path} is not the build that was recorded, so its code has no names. Pass the folder of the recorded build with --symbols.")
                }));
            }
        }
        self.read_sources(trace);
        warnings
    }

    /// Under its whole path, as in a copy of the host's files, and under its name.
    fn in_folders(&self, path: &str) -> impl Iterator<Item = PathBuf> {
        self.folders
            .iter()
            .flat_map(move |folder| [folder.join(path.trim_start_matches('/')), folder.join(file_name(path))])
    }

    /// Where perf's build-id cache and the packages of debug information keep a file.
    fn by_build_id(&self, id: &str) -> Vec<PathBuf> {
        let Some((first, rest)) =
            id.split_at_checked(2).filter(|_| id.chars().all(|c| c.is_ascii_hexdigit()))
        else {
            return Vec::new();
        };
        let cache = std::env::home_dir().map(|home| home.join(".debug"));
        let folders = self.folders.iter().cloned().chain(cache).chain([DEBUG_FOLDER.into()]);
        let within = |folder: PathBuf| {
            ["/elf", "/debug", ".debug"].map(|end| folder.join(format!(".build-id/{first}/{rest}{end}")))
        };
        folders.flat_map(within).collect()
    }

    /// Says whether its file was found. One that was named without lines gets them if debug information turns up.
    fn name_binary(&self, trace: &mut Trace, at: usize) -> bool {
        let Binary { path, build_id, is_resolved } = trace.code.binaries[at].clone();
        if is_resolved && (build_id.is_none() || trace.code.has_lines(at)) {
            return true;
        }
        let ran = self.images.iter().find(|image| (&image.path, &image.build_id) == (&path, &build_id));
        let matching = |places: Vec<PathBuf>, suits: fn(&Elf<&ReadCache<&File>>) -> bool| {
            let wanted = build_id.as_deref()?;
            let fits = |file: &File| {
                Elf::parse(&ReadCache::new(file)).is_ok_and(|elf| elf.has_build_id(wanted) && suits(&elf))
            };
            places.iter().filter_map(|place| open_regular(place)).find(fits)
        };
        let cached = self.by_build_id(build_id.as_deref().unwrap_or_default());
        let places = Vec::from_iter(self.in_folders(&path).chain([path.clone().into()]).chain(cached));
        let Some(file) = ran
            .and_then(|image| image.file.try_clone().ok())
            .or_else(|| matching(places.clone(), |elf| elf.has_code()))
        else {
            return false;
        };
        let bytes = ReadCache::new(&file);
        let Ok(elf) = Elf::parse(&bytes) else { return false };
        let beside = |link: &str| {
            let own = Path::new(&path).with_file_name(file_name(link));
            let copies = [
                own.with_file_name(".debug").join(file_name(link)),
                format!("{DEBUG_FOLDER}{}", own.display()).into(),
                own,
            ];
            Vec::from_iter(self.in_folders(link).chain(copies))
        };
        let debug_places = [places, elf.debug_link().map(beside).unwrap_or_default()].concat();
        let debug_file = (!elf.has_lines()).then(|| matching(debug_places, |elf| elf.has_lines())).flatten();
        let debug_bytes = debug_file.as_ref().map(ReadCache::new);
        elf.name(trace, at, debug_bytes.as_ref().and_then(|bytes| Elf::parse(bytes).ok()).as_ref());
        modified(&file).into_iter().for_each(|built| hash_sources(trace, at, built));
        true
    }

    fn read_sources(&self, trace: &mut Trace) {
        for (path, hash) in trace.code.sources.iter().filter(|(path, _)| is_source_name(path)) {
            let places = [path.into()].into_iter().chain(self.in_folders(path));
            let found =
                places.filter_map(|place| source_text(&place)).find(|(text, _)| hash_source(text) == *hash);
            trace.code.texts.extend(found.map(|(text, _)| (path.clone(), text)));
        }
    }
}

/// Of the files that the binary's own debug information names. One that was edited after the build has other lines.
fn hash_sources(trace: &mut Trace, binary: usize, built: SystemTime) {
    let points = trace.code.points.iter().filter(|point| point.binary == Some(binary as u32));
    let frames = points
        .flat_map(|point| point.frames.iter().filter(|frame| !trace.code.is_runtime(point, Some(frame))));
    let paths = BTreeSet::from_iter(frames.filter_map(|frame| frame.file.clone()));
    let hashed = |path: String| {
        let (text, edited) = source_text(Path::new(&path))?;
        (edited <= built + CLOCK_STEP).then(|| (path, hash_source(&text)))
    };
    trace.code.sources.extend(paths.into_iter().filter_map(hashed));
}

/// A link with the name of source code may lead to any file, so the name that counts is that of its target.
fn source_text(path: &Path) -> Option<(String, SystemTime)> {
    let file = open_regular(
        &path.canonicalize().ok().filter(|target| target.to_str().is_some_and(is_source_name))?,
    )?;
    text(&file, limits::SOURCE_BYTES).zip(modified(&file))
}

fn modified(file: &File) -> Option<SystemTime> {
    file.metadata().ok()?.modified().ok()
}

fn text(file: &File, most_bytes: u64) -> Option<String> {
    let mut bytes = Vec::new();
    (file.take(most_bytes + 1).read_to_end(&mut bytes).ok()? as u64 <= most_bytes)
        .then(|| String::from_utf8_lossy(&bytes).into_owned())
}
