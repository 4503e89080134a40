//! What a model charges, what its cache keeps and for how long, and whether its reasoning is bound.

mod catalogue;
mod families;
mod model;
mod name;
mod prices;
mod warming;

pub use catalogue::known_models;
pub use families::{Binding, binding_of, is_known};
pub use model::{Evidence, Model, Terms};
pub use prices::{Prices, Rates, Tariff, Tier, Tokens};
pub use warming::{Pause, Wait, Warming};
