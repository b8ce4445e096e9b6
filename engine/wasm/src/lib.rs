//! WebAssembly bindings: the engine's API as JSON, with the clock and the files supplied by JavaScript.

use numalab_core::api::protocol::{Reply, Request};
use numalab_core::api::{self, Answer};
use numalab_core::input::ByteSource;
use numalab_core::problem::{self, Problem};
use wasm_bindgen::prelude::*;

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

    fn read_at(&mut self, offset: u64, buffer: &mut [u8]) -> problem::Result<()> {
        self.read(offset as f64, buffer).map_err(|_| {
            Problem::new("the file could not be read")
                .hint("It may be a folder, or have changed since it was chosen. Open it again.")
        })
    }
}

#[wasm_bindgen]
#[derive(Default)]
pub struct Session {
    engine: api::Session,
    floats: Vec<f32>,
}

#[wasm_bindgen]
impl Session {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        // Left alone, a panic reaches JavaScript as the one word "unreachable".
        std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
        Self::default()
    }

    pub fn attach(&mut self, file: u32, source: HostFile) {
        self.engine.attach(file, Box::new(source));
    }

    /// Works on a request for about `slice_ms` at most. Both the request and the reply are JSON.
    pub fn handle(&mut self, request: &str, slice_ms: f64) -> Result<String, JsError> {
        let deadline = now() + slice_ms;
        let Answer { reply, floats } = match serde_json::from_str::<Request>(request) {
            Ok(request) => self.engine.handle(&request, &mut || now() < deadline),
            Err(error) => {
                let problem = Problem::new(format!("malformed request: {error}"));
                Answer { reply: Reply::Failed { problem }, floats: Vec::new() }
            }
        };
        self.floats = floats;
        Ok(serde_json::to_string(&reply)?)
    }

    /// The floats that go with the latest reply.
    #[wasm_bindgen(js_name = takeFloats)]
    pub fn take_floats(&mut self) -> Vec<f32> {
        std::mem::take(&mut self.floats)
    }
}
