//! One request to a connection, with bounds on the size, the time and the number of them.
//! The small server crates bound none of these, and the large ones bring a runtime.

use super::connections::{Connection, Connections};
use socket2::SockRef;
use std::borrow::Cow;
use std::io::{self, Read, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A client that finds the kernel's queue full tries again only a second later.
const QUEUED_CONNECTIONS: i32 = 4096;
/// The kernel would otherwise hold megabytes for each client that stops reading.
const SEND_BUFFER_BYTES: usize = 128 << 10;
/// A download shows progress each time that so much has left.
const CHUNK_BYTES: usize = 32 << 10;
const REQUEST_BYTES: usize = 16 << 10;
const REQUEST_TIME: Duration = Duration::from_secs(5);
/// Enough for the engine over a slow tunnel.
const RESPONSE_TIME: Duration = Duration::from_secs(120);
/// Prometheus may be anywhere. The editor writes its own style sheet.
const POLICY: &str = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self' 'unsafe-inline'; \
    connect-src 'self' http: https:; img-src 'self' data:; object-src 'none'; base-uri 'none'; frame-ancestors 'none'";

pub struct Request {
    pub method: String,
    pub path: String,
    headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// `None` while more is to come.
    fn parse(bytes: &[u8]) -> Result<Option<Self>, httparse::Error> {
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut head = httparse::Request::new(&mut headers);
        let httparse::Status::Complete(length) = head.parse(bytes)? else { return Ok(None) };
        let request = Self {
            method: head.method.unwrap_or_default().into(),
            path: head.path.and_then(|target| target.split('?').next()).unwrap_or_default().into(),
            headers: head
                .headers
                .iter()
                .map(|header| (header.name.into(), String::from_utf8_lossy(header.value).into()))
                .collect(),
            body: bytes[length..].into(),
        };
        let expected = request
            .header("content-length")
            .map_or(Ok(0), str::parse)
            .map_err(|_| httparse::Error::HeaderValue)?;
        Ok((request.body.len() >= expected).then_some(request))
    }
}

pub struct Response {
    pub status: u16,
    pub kind: &'static str,
    pub body: Cow<'static, [u8]>,
}

impl Response {
    pub fn text(status: u16, text: &str) -> Self {
        Self { status, kind: "text/plain; charset=utf-8", body: format!("{text}\n").into_bytes().into() }
    }
}

pub fn serve(
    listener: &TcpListener,
    has_token: impl Fn(&Request) -> bool + Send + Sync + 'static,
    answer: impl Fn(&Request) -> Response + Send + Sync + 'static,
) -> io::Result<()> {
    SockRef::from(listener).listen(QUEUED_CONNECTIONS)?;
    let converse = Arc::new(move |connection: &Connection| {
        let request = read(connection)?;
        if request.as_ref().is_ok_and(&has_token) {
            connection.note_token();
        }
        write(connection, &request.map_or_else(|refusal| refusal, |request| answer(&request)))
    });
    let mut connections = Connections::default();
    for stream in listener.incoming() {
        let Ok(stream) = stream else {
            // Out of files, most likely, which takes a moment to pass.
            std::thread::sleep(Duration::from_millis(100));
            continue;
        };
        let converse = converse.clone();
        connections
            .admit(stream, move |connection| converse(connection).unwrap_or_else(|_| connection.abort()));
    }
    Ok(())
}

fn time_left(deadline: Instant) -> io::Result<Option<Duration>> {
    deadline.checked_duration_since(Instant::now()).map(Some).ok_or(io::ErrorKind::TimedOut.into())
}

/// Part of a request is no progress, or a client could keep its place by sending a byte now and then.
fn read(connection: &Connection) -> io::Result<Result<Request, Response>> {
    let mut stream = &connection.stream;
    let (deadline, mut bytes, mut filled) = (Instant::now() + REQUEST_TIME, vec![0; REQUEST_BYTES], 0);
    while filled < REQUEST_BYTES {
        stream.set_read_timeout(time_left(deadline)?)?;
        filled += Some(stream.read(&mut bytes[filled..])?)
            .filter(|&read| read > 0)
            .ok_or(io::ErrorKind::UnexpectedEof)?;
        if let Some(parsed) = Request::parse(&bytes[..filled]).transpose() {
            return Ok(parsed.map_err(|error| Response::text(400, &format!("This is not HTTP: {error}."))));
        }
    }
    Ok(Err(Response::text(413, "A request may have at most 16 KiB.")))
}

fn write(connection: &Connection, Response { status, kind, body }: &Response) -> io::Result<()> {
    let head = format!(
        "HTTP/1.1 {status} \r\nContent-Type: {kind}\r\nContent-Length: {}\r\nConnection: close\r\nCache-Control: no-store\r\n\
         Content-Security-Policy: {POLICY}\r\nX-Content-Type-Options: nosniff\r\nReferrer-Policy: no-referrer\r\n\r\n",
        body.len()
    );
    let (mut stream, deadline) = (&connection.stream, Instant::now() + RESPONSE_TIME);
    SockRef::from(stream).set_send_buffer_size(SEND_BUFFER_BYTES)?;
    stream.set_nodelay(true)?;
    for mut part in [head.as_bytes(), body] {
        while !part.is_empty() {
            stream.set_write_timeout(time_left(deadline)?)?;
            part = &part[stream.write(&part[..part.len().min(CHUNK_BYTES)])?..];
            connection.note_progress();
        }
    }
    Ok(())
}
