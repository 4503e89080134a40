//! The core of pi-stow, which knows nothing of Node. `docs/architecture.md` is the guide to it.
//!
//! `text`, `store`, `shell`, `session`, `action`, `provider`, `transcript` and `bill` are the shared models. The
//! features depend on those and not on each other; only `report` and the bindings compose them.

pub mod action;
pub mod bill;
mod cancel;
pub mod checkpoint;
pub mod compact;
mod error;
pub mod history;
pub mod occupancy;
pub mod provider;
pub mod report;
pub mod session;
pub mod settings;
pub mod shell;
pub mod store;
pub mod text;
pub mod transcript;
pub mod web;

#[cfg(test)]
mod testing;

pub use cancel::Cancel;
pub use error::{AtPath, Error, Result};
