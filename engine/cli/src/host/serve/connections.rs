//! The open connections, each with its thread. When there are too many, the one that matters least makes room,
//! so that clients which stall cannot keep out one that has the token.

use socket2::SockRef;
use std::net::{Shutdown, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

const MOST_CONNECTIONS: usize = 128;

/// The least of these is closed first: one without the token, and of those the one that has stalled longest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Priority {
    has_token: bool,
    last_progress: Instant,
}

pub struct Connection {
    pub stream: TcpStream,
    priority: Mutex<Priority>,
}

impl Connection {
    fn priority(&self) -> MutexGuard<'_, Priority> {
        self.priority.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn note_token(&self) {
        self.priority().has_token = true;
    }

    pub fn note_progress(&self) {
        self.priority().last_progress = Instant::now();
    }

    /// Wakes its thread, and has the kernel discard what the client has not read.
    pub fn abort(&self) {
        // Either fails only if the client has gone already.
        let _ = SockRef::from(&self.stream).set_linger(Some(Duration::ZERO));
        let _ = self.stream.shutdown(Shutdown::Both);
    }
}

#[derive(Default)]
pub struct Connections(Vec<(Weak<Connection>, JoinHandle<()>)>);

impl Connections {
    pub fn admit(&mut self, stream: TcpStream, converse: impl FnOnce(&Connection) + Send + 'static) {
        self.0.retain(|(connection, _)| connection.strong_count() > 0);
        if self.0.len() >= MOST_CONNECTIONS {
            self.close_least();
        }
        let priority = Mutex::new(Priority { has_token: false, last_progress: Instant::now() });
        let connection = Arc::new(Connection { stream, priority });
        let weak = Arc::downgrade(&connection);
        // If the system has no thread to give, the connection closes.
        if let Ok(thread) = thread::Builder::new().spawn(move || converse(&connection)) {
            self.0.push((weak, thread));
        }
    }

    fn close_least(&mut self) {
        let priority = |at: &usize| self.0[*at].0.upgrade().map(|connection| *connection.priority());
        let Some(least) = (0..self.0.len()).min_by_key(priority) else { return };
        let (connection, thread) = self.0.swap_remove(least);
        connection.upgrade().inspect(|connection| connection.abort());
        // Waiting for it keeps the number of threads bounded too.
        let _ = thread.join();
    }
}
