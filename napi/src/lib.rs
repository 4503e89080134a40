//! The boundary with Node: type conversion and the panic guard. Doc comments here become the
//! TypeScript documentation.

pub mod agents;
pub mod checkpoint;
pub mod compact;
pub mod compare;
pub mod context;
pub mod failure;
pub mod guard;
pub mod hand_over;
pub mod history;
pub mod model;
pub mod read;
pub mod replay;
pub mod report;
pub mod sessions;
pub mod shell;
pub mod stats;
pub mod store;
pub mod text;
pub mod tools;
pub mod transcript;
pub mod web;
