//! The engine of the first screen.

use numalab_session::Session;

fn main() {
    numalab_wasm::open_with(Session::starter);
}
