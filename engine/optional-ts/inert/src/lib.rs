//! Stands in for the derive of `ts-rs`: it accepts `#[ts(...)]`, and writes nothing.

use proc_macro::TokenStream;

#[proc_macro_derive(TS, attributes(ts))]
pub fn derive(_: TokenStream) -> TokenStream {
    TokenStream::new()
}
