//! Searching, listing and fetching what sessions have said.

mod candidate;
mod estimate;
mod get;
mod ids;
mod judge;
mod list;
mod pool;
mod prefilter;
mod ranking;
mod reply;
mod request;
mod result;
mod search;
mod searchable;
mod snippet;
mod stowed;
mod touches;
mod turns;
mod view;

pub use get::{Fetched, FetchedKind, Image, get, get_session};
pub use ids::session_named;
pub use list::{Listing, Overview, Said, list, list_reply};
pub use reply::search_reply;
pub use request::{Filter, GetRequest, ListRequest, Period, Scope, SearchRequest, Secrets};
pub use result::{Hit, LeftOut, SearchResult};
pub use search::{count_elsewhere, search};

#[cfg(test)]
mod tests;
