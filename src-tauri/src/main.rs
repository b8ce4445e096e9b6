//! The desktop shell: the engine and the monitor run natively, and the page only draws.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod engine;
mod files;
mod live;

use numalab_host::root::Root;
use numalab_host::watch::demo;
use std::io::Write;
use std::process::ExitCode;
use tauri::{DragDropEvent, Emitter, Manager, WindowEvent};

type Outcome<T> = Result<T, String>;

fn text(error: impl ToString) -> String {
    error.to_string()
}

/// Waiting on the runtime's own threads would hold up other commands.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Outcome<T> + Send + 'static) -> Outcome<T> {
    tauri::async_runtime::spawn_blocking(work).await.map_err(text)?
}

fn on_window_event(window: &tauri::Window, event: &WindowEvent) {
    let WindowEvent::DragDrop(event) = event else { return };
    // An event that no page hears needs no answer.
    if let DragDropEvent::Drop { paths, .. } = event {
        window.state::<files::Files>().arrive(paths.iter().cloned());
        let _ = window.emit("arrived", ());
    }
    let _ =
        window.emit("hovering", matches!(event, DragDropEvent::Enter { .. } | DragDropEvent::Over { .. }));
}

/// WebKitGTK's usual renderer draws nothing with NVIDIA's driver. It reads its switch from the environment, so this starts afresh.
#[cfg(target_os = "linux")]
fn avoid_blank_window() -> Outcome<()> {
    use std::os::unix::process::CommandExt;
    const SWITCH: &str = "WEBKIT_DISABLE_DMABUF_RENDERER";
    if std::env::var_os(SWITCH).is_some() || !std::path::Path::new("/sys/module/nvidia").exists() {
        return Ok(());
    }
    let mut again = std::process::Command::new(std::env::current_exe().map_err(text)?);
    Err(text(again.args(std::env::args_os().skip(1)).env(SWITCH, "1").exec()))
}

fn run() -> Outcome<()> {
    if std::env::args_os().nth(1).is_some_and(|argument| argument == demo::ARGUMENT) {
        return demo::run().map_err(text);
    }
    if Root::default().is_superuser() {
        return Err(
            "numalab's window does not run as root. Start it as yourself. To read data that needs root, run `sudo numalab serve`, and attach to it under Live, Other sources."
                .into(),
        );
    }
    #[cfg(target_os = "linux")]
    avoid_blank_window()?;
    let files = files::Files::default();
    files.arrive(std::env::args_os().skip(1).map(Into::into));
    tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .manage(files)
        .manage(engine::Engine::start())
        .manage(live::Local::default())
        .on_window_event(on_window_event)
        .invoke_handler(tauri::generate_handler![
            engine::engine,
            engine::reset_engine,
            engine::attach_bytes,
            engine::attach_granted,
            files::pick_files,
            files::arrived_files,
            files::read_file,
            files::save_file,
            live::live,
            live::live_window,
            live::record,
            live::record_served,
            live::ask_prometheus,
        ])
        .run(tauri::generate_context!())
        .map_err(text)
}

fn main() -> ExitCode {
    run()
        .inspect_err(|message| drop(writeln!(std::io::stderr(), "error: {message}")))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
