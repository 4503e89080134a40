//! What a model charges, what its cache keeps and for how long, and whether its reasoning is bound.

mod cache;
mod catalogue;
mod families;
mod model;
mod name;
mod prices;
mod refusal;
mod warming;

pub use cache::{CacheWatch, Cause, Sighting, is_miss};
pub use catalogue::known_models;
pub use families::{Binding, binding_of, is_known};
pub use model::{Evidence, Model, Terms};
pub use prices::{Prices, Rates, Tariff, Tier, Tokens};
pub use refusal::{Refusal, real_window};
pub use warming::{Pause, Wait, Warming};
