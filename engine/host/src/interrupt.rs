//! Puts off Ctrl-C and its kin while a file is being written, so that the writer can finish it or remove it.

use crate::kernel;
use signal_hook::{consts, flag, low_level};
use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

#[cfg(unix)]
const SIGNALS: [i32; 3] = [consts::SIGINT, consts::SIGTERM, consts::SIGHUP];
#[cfg(not(unix))]
const SIGNALS: [i32; 2] = [consts::SIGINT, consts::SIGTERM];

/// The signal that was put off, or 0.
static PENDING: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
/// Whether a signal ends the process at once, as it would without a handler.
static ENDS_AT_ONCE: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
/// How many deferrals there are. `None` until the handlers are installed.
static DEFERRALS: Mutex<Option<usize>> = Mutex::new(None);

/// While one exists, a signal is only noted. It ends the process when the last one is dropped.
pub struct Deferral(());

impl Deferral {
    pub fn begin() -> io::Result<Self> {
        let mut deferrals = DEFERRALS.lock().unwrap_or_else(PoisonError::into_inner);
        if deferrals.is_none() {
            // A handler would undo `nohup`, for this process and for those that it starts.
            for signal in SIGNALS.into_iter().filter(|&signal| !kernel::is_ignored(signal)) {
                flag::register_usize(signal, PENDING.clone(), signal as usize)?;
                flag::register_conditional_default(signal, ENDS_AT_ONCE.clone())?;
            }
        }
        *deferrals.get_or_insert(0) += 1;
        ENDS_AT_ONCE.store(false, SeqCst);
        Ok(Self(()))
    }

    pub fn is_interrupted(&self) -> bool {
        PENDING.load(SeqCst) != 0
    }

    /// Takes the signal that has come, which then does not end the process.
    pub fn take_signal(&self) -> Option<i32> {
        Some(PENDING.swap(0, SeqCst) as i32).filter(|&signal| signal != 0)
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        let mut deferrals = DEFERRALS.lock().unwrap_or_else(PoisonError::into_inner);
        *deferrals = deferrals.map(|count| count - 1);
        if *deferrals == Some(0) {
            ENDS_AT_ONCE.store(true, SeqCst);
            if let Some(signal) = self.take_signal() {
                let _ = low_level::emulate_default_handler(signal);
            }
        }
    }
}
