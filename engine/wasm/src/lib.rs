//! WebAssembly bindings: the engine's API as JSON, with the clock and the files supplied by JavaScript.
//! Each program in `bin/` has these bindings over a larger part of the engine.

use numalab_base::Problem;
use numalab_base::problem::Part;
use numalab_classroom::protocol::{AnyReply, AnyRequest};
use numalab_readers::ByteSource;
use numalab_session::protocol::Reply;
use std::sync::OnceLock;
use wasm_bindgen::prelude::*;

static OPEN: OnceLock<fn() -> numalab_session::Session> = OnceLock::new();

/// The linker keeps only what `open` leads to.
pub fn open_with(open: fn() -> numalab_session::Session) {
    OPEN.get_or_init(|| open);
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;

    #[wasm_bindgen(typescript_type = "{ size: number; read(offset: number, into: Uint8Array): void }")]
    pub type HostFile;

    #[wasm_bindgen(method, getter, js_name = size)]
    fn length(this: &HostFile) -> f64;

    #[wasm_bindgen(method, catch)]
    fn read(this: &HostFile, offset: f64, into: &mut [u8]) -> Result<(), JsValue>;
}

impl ByteSource for HostFile {
    fn size(&self) -> u64 {
        self.length() as u64
    }

    fn read_at(&mut self, offset: u64, buffer: &mut [u8]) -> numalab_base::Result<()> {
        self.read(offset as f64, buffer).map_err(|_| {
            Problem::new("the file could not be read")
                .hint("It may be a folder, or have changed since it was chosen. Open it again.")
        })
    }
}

#[wasm_bindgen]
pub struct Session {
    engine: numalab_session::Session,
    floats: Vec<f32>,
    lacks: Option<&'static str>,
}

#[wasm_bindgen]
impl Session {
    #[wasm_bindgen(constructor)]
    pub fn open() -> Self {
        // Left alone, a panic reaches JavaScript as the one word "unreachable".
        std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
        Self { engine: OPEN.get().expect("`main` has run")(), floats: Vec::new(), lacks: None }
    }

    pub fn attach(&mut self, file: u32, source: HostFile) {
        self.engine.attach(file, Box::new(source));
    }

    /// Works on a request for about `slice_ms` at most. Both the request and the reply are JSON.
    pub fn handle(&mut self, request: &str, slice_ms: f64) -> Result<String, JsError> {
        let deadline = now() + slice_ms;
        let (reply, floats) = match AnyRequest::parse(request) {
            Ok(request) => request.answer(&mut self.engine, &mut || now() < deadline),
            Err(error) => {
                let problem = Problem::new(format!("malformed request: {error}"));
                (AnyReply::Engine(Box::new(Reply::Failed { problem })), Vec::new())
            }
        };
        (self.floats, self.lacks) = (floats, reply.missing_part().map(Part::id));
        Ok(serde_json::to_string(&reply)?)
    }

    /// The program that could have answered the latest request, if this one could not.
    pub fn lacks(&self) -> Option<String> {
        self.lacks.map(String::from)
    }

    /// The floats that go with the latest reply.
    #[wasm_bindgen(js_name = takeFloats)]
    pub fn take_floats(&mut self) -> Vec<f32> {
        std::mem::take(&mut self.floats)
    }
}
