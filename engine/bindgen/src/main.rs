//! Generates the JavaScript side of engine/wasm. It stands in for the `wasm-bindgen` command, which
//! takes minutes to install and would have to be kept at the library's version by hand.

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, modules @ ..] = arguments.as_slice() else {
        return Err("usage: numalab-bindgen FOLDER MODULE.wasm...".into());
    };
    for module in modules {
        Bindgen::new()
            .input_path(module)
            .web(true)?
            .typescript(false)
            .remove_name_section(true)
            .omit_default_module_path(false)
            .generate(folder)?;
    }
    Ok(())
}
