//! Every weight in the choice of passages. Without any one of them, briefs answer fewer questions.

/// All are shares of a score, in which the best passage has about 1.
pub struct Weights {
    /// What a passage's own words, those of its neighbours, its section's and its headings' add to its score.
    pub own: f32,
    pub neighbours: f32,
    pub section: f32,
    pub heading: f32,
    /// A match through a related word, beside one through the word itself.
    pub related: f32,
    /// The bonus for opening a page or a section, and for a listing when the question asks how.
    pub opening: f32,
    pub example: f32,
    /// How far a passage rises towards the score of the one before it: if that ends in a colon, if
    /// it is a listing, and otherwise.
    pub after_colon: f32,
    pub code_after_prose: f32,
    pub after_prose: f32,
    /// The power of its length by which a score is divided, since a short passage leaves room for another.
    pub length: f32,
    /// Below this share of the best score, a passage is no longer relevant and the brief ends.
    pub floor: f32,
}

pub const WEIGHTS: Weights = Weights {
    own: 0.45,
    neighbours: 0.2,
    section: 0.3,
    heading: 0.1,
    related: 0.7,
    opening: 0.1,
    example: 0.2,
    after_colon: 0.95,
    code_after_prose: 0.7,
    after_prose: 0.3,
    length: 0.12,
    floor: 0.35,
};
