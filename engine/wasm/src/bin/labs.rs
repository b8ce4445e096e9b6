//! Every lab, the readers and the explorer.

use numalab_session::Session;

fn main() {
    numalab_wasm::open_with(Session::default);
}
