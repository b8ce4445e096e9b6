//! The tables of a scenario's file.

/// Declares a table whose keys may all be left out. Each default stands beside its key.
///
/// Its doc comments become the labels and help of the forms. A table refuses unknown keys, unless it is marked
/// `flattened`: its keys then stand among those of another table.
#[macro_export]
macro_rules! table {
    (flattened $(#[$about:meta])* $name:ident { $($(#[$meta:meta])* $key:ident: $kind:ty = $default:expr,)* }) => {
        #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(default)]
        $(#[$about])*
        pub struct $name { $($(#[$meta])* pub $key: $kind,)* }

        impl Default for $name {
            fn default() -> Self {
                Self { $($key: $default,)* }
            }
        }
    };
    ($(#[$about:meta])* $name:ident { $($keys:tt)* }) => {
        $crate::table! { flattened $(#[$about])* #[serde(deny_unknown_fields)] $name { $($keys)* } }
    };
}
