//! The whole engine, with the interpreter of scripts.

use numalab_session::Session;

fn main() {
    numalab_classroom::script::install();
    numalab_wasm::open_with(Session::default);
}
