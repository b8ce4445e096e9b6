//! The page can read only the files that the user has handed over, and names them by ticket, never by path.

use crate::{Outcome, blocking, text};
use numalab_host::draft::{Draft, Existing, Readers};
use std::fs::File;
use std::io::{Read, Write};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use tauri::ipc::{InvokeBody, Request, Response};
use tauri::{AppHandle, State};
use tauri_plugin_dialog::DialogExt;

#[derive(serde::Serialize)]
pub struct Granted {
    ticket: usize,
    name: String,
    size: u64,
}

#[derive(Default)]
pub struct Files {
    granted: Mutex<Vec<PathBuf>>,
    /// Dropped or named on the command line, and not yet taken by the page.
    arrived: Mutex<Vec<PathBuf>>,
    /// Who may read all that the page has been given. Any of it may be in a file that the page saves.
    readers: Mutex<Readers>,
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Files {
    pub fn arrive(&self, paths: impl Iterator<Item = PathBuf>) {
        locked(&self.arrived).extend(paths);
    }

    pub fn restrict_saves_to(&self, allowed: Readers) {
        let mut readers = locked(&self.readers);
        *readers = readers.and(allowed);
    }

    pub fn grant(&self, path: PathBuf) -> Outcome<Granted> {
        let about = path.metadata().map_err(|error| format!("{}: {error}", path.display()))?;
        if !about.is_file() {
            return Err(format!("{} is not a file.", path.display()));
        }
        self.restrict_saves_to(Readers::of(&about));
        let (name, mut granted) =
            (path.file_name().unwrap_or_default().to_string_lossy().into(), locked(&self.granted));
        granted.push(path);
        Ok(Granted { ticket: granted.len() - 1, name, size: about.len() })
    }

    pub fn open(&self, ticket: usize) -> Outcome<File> {
        let path = locked(&self.granted)
            .get(ticket)
            .cloned()
            .ok_or("That file was not opened through this window. Choose it again.")?;
        File::open(&path).map_err(|error| format!("{}: {error}", path.display()))
    }
}

/// A header, and the body, of a request that was sent as bytes.
pub fn raw(request: &Request, header: &str) -> Outcome<(String, Vec<u8>)> {
    let value = request.headers().get(header).ok_or("A header is missing.")?;
    let value = percent_encoding::percent_decode(value.as_bytes()).decode_utf8_lossy().into();
    match request.body() {
        InvokeBody::Raw(bytes) => Ok((value, bytes.clone())),
        InvokeBody::Json(_) => Err("Bytes were expected.".into()),
    }
}

#[tauri::command]
pub async fn pick_files(app: AppHandle, files: State<'_, Files>) -> Outcome<Vec<Granted>> {
    let picked = blocking(move || Ok(app.dialog().file().blocking_pick_files())).await?;
    picked.into_iter().flatten().map(|path| files.grant(path.into_path().map_err(text)?)).collect()
}

#[tauri::command]
pub fn arrived_files(files: State<'_, Files>) -> Outcome<Vec<Granted>> {
    let arrived = std::mem::take(&mut *locked(&files.arrived));
    arrived.into_iter().map(|path| files.grant(path)).collect()
}

#[tauri::command]
pub async fn read_file(files: State<'_, Files>, ticket: usize, most: u64) -> Outcome<Response> {
    let (file, mut bytes) = (files.open(ticket)?, Vec::new());
    blocking(move || file.take(most).read_to_end(&mut bytes).map(|_| Response::new(bytes)).map_err(text))
        .await
}

#[tauri::command]
pub async fn save_file(app: AppHandle, files: State<'_, Files>, request: Request<'_>) -> Outcome<()> {
    let (name, bytes) = raw(&request, "name")?;
    let readers = *locked(&files.readers);
    blocking(move || {
        let Some(path) = app.dialog().file().set_file_name(name).blocking_save_file() else { return Ok(()) };
        let path = path.into_path().map_err(text)?;
        // The dialog has asked before it names a file that exists.
        let saved = Draft::create(&path, readers, Existing::Replace)
            .and_then(|mut draft| draft.write_all(&bytes).and_then(|()| draft.publish()));
        saved.map(drop).map_err(|error| format!("{}: {error}", path.display()))
    })
    .await
}
