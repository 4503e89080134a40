//! Finds the signs of all built-in filters in one pass.

use aho_corasick::Anchored;
use aho_corasick::automaton::Automaton;
use aho_corasick::dfa::DFA;

use crate::{Error, Result};

/// Each step of the automaton waits for the one before it, so several stretches are walked side by side.
const LANES: usize = 4;

/// One automaton for many plain strings.
pub struct Signs(DFA);

impl Signs {
    pub fn new<'s>(signs: impl IntoIterator<Item = &'s str>) -> Result<Self> {
        DFA::builder().prefilter(false).build(signs).map(Self).map_err(|error| Error::invalid(error.to_string()))
    }

    /// Hands over the index of each sign in `text`, at least once and in no order.
    pub fn find(&self, text: &str, mut on_sign: impl FnMut(usize)) {
        let Self(automaton) = self;
        let start = automaton.start_state(Anchored::No).expect("it is built for unanchored searches");
        // The stretches overlap, so that no sign is split.
        let stride = text.len().div_ceil(LANES);
        let length = (stride + automaton.max_pattern_len()).min(text.len());
        let stretch = |lane: usize| &text.as_bytes()[(lane * stride).min(text.len() - length)..][..length];
        let mut lanes: [_; LANES] = std::array::from_fn(|lane| (stretch(lane), start));
        for at in 0..length {
            for (bytes, state) in &mut lanes {
                *state = automaton.next_state(Anchored::No, *state, bytes[at]);
            }
            for &(_, state) in lanes.iter().filter(|(_, state)| automaton.is_special(*state)) {
                (0..automaton.match_len(state)).for_each(|nth| on_sign(automaton.match_pattern(state, nth).as_usize()));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(512))]

        #[test]
        fn it_finds_what_a_plain_search_finds(text in "[abé]{0,80}", signs in prop::collection::vec("[abé]{1,6}", 1..6)) {
            let mut found = vec![false; signs.len()];
            Signs::new(signs.iter().map(String::as_str)).unwrap().find(&text, |sign| found[sign] = true);
            prop_assert_eq!(found, signs.iter().map(|sign| text.contains(sign)).collect::<Vec<_>>());
        }
    }
}
