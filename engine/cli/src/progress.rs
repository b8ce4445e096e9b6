//! A progress line on standard error, shown only on a terminal and only once work has proved slow.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

const INTERVAL: Duration = Duration::from_millis(300);

pub struct ProgressLine {
    next: Instant,
    shown: bool,
}

impl ProgressLine {
    pub fn start() -> Self {
        Self { next: Instant::now() + INTERVAL, shown: false }
    }

    pub fn is_due(&self) -> bool {
        Instant::now() >= self.next
    }

    pub fn show(&mut self, what: &str, share: f64) {
        if self.is_due() {
            self.next = Instant::now() + INTERVAL;
            if io::stderr().is_terminal() {
                let _ =
                    write!(io::stderr(), "\r{} {:.0}%\x1b[K", crate::output::printable(what), 100.0 * share);
                self.shown = true;
            }
        }
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        if self.shown {
            let _ = write!(io::stderr(), "\r\x1b[K");
        }
    }
}
