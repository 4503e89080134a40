//! What a branch has cost, and what it would have cost under plain pi. The footer, `/stow stats`, the report and the
//! timing of checkpoints all read this one calculation.
//!
//! [`Bill`] notes the facts of each request as entries arrive, and knows no prices. An account then goes through them
//! with a model's terms, follows plain pi's context and cache beside the real ones, and gives a [`Statement`].

mod account;
mod item;
mod plain;
mod recorder;
mod statement;
#[cfg(test)]
mod tests;

pub use recorder::Bill;
pub use statement::{Amount, Comparison, Miss, Sizes, Statement};
