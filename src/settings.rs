//! Defaults and ranges of the settings. `lib/schemas/settings.ts` owns them, and they come here by way of the JSON
//! Schema that is generated from it. Keys are constants, and one that the schema lacks is a bug.

use std::sync::LazyLock;

use serde_json::Value;

use crate::{Error, Result};

fn described(key: &str) -> &'static Value {
    static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
        serde_json::from_str(include_str!("../config/config.schema.json")).expect("the schema is generated as JSON")
    });
    key.split('.').fold(&*SCHEMA, |group, name| &group["properties"][name])
}

fn number(key: &str, field: &str) -> usize {
    described(key)[field].as_u64().expect("the key of a number") as usize
}

/// The default of a switch, by its dotted key.
pub fn default_flag(key: &str) -> bool {
    described(key)["default"].as_bool().expect("the key of a switch")
}

/// The default of a number, by its dotted key.
pub fn default_number(key: &str) -> usize {
    number(key, "default")
}

/// The error names the key without its outermost group, as the Node API's options do.
pub fn within_range(key: &str, chosen: usize) -> Result<usize> {
    let least = number(key, "minimum");
    let most = number(key, "maximum");
    if (least..=most).contains(&chosen) {
        return Ok(chosen);
    }
    let name = key.split_once('.').map_or(key, |(_, name)| name);
    Err(Error::invalid(format!("{name} must be from {least} to {most}, not {chosen}.")))
}
