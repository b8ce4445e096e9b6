//! Reading the TOML files that teachers write.

use numalab_base::{Problem, Result};
use numalab_lab::Document;
use numalab_lab::scenario::{schema, typed};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// Of lessons, assignments and answer files.
pub const VERSION: u32 = 1;

/// Checks keys, types and ranges. Problems have keys, which `locate` turns into lines.
pub fn read<T: DeserializeOwned + JsonSchema>(text: &str, kind: &str) -> Result<T> {
    let json = Document::parse(text)?.to_json();
    if json["kind"] != kind {
        return Err(Problem::at_key("kind", format!("expected `kind = \"{kind}\"` at the top")));
    }
    check_version(&json)?;
    let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    schema::check(&json, &settings.into_generator().into_root_schema_for::<T>().to_value())?;
    typed(json)
}

pub fn check_version(json: &Value) -> Result<()> {
    match json["version"].as_u64() {
        Some(version) if version > VERSION.into() => {
            let message = format!("it has format version {version}, and this numalab reads up to {VERSION}");
            Err(Problem::at_key("version", message).hint("Open it in a newer numalab."))
        }
        _ => Ok(()),
    }
}
