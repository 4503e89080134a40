//! What a provider's error says of the request that it refused.

use regex::regex;

/// A smaller number in an error is a status, a line or a year.
const SMALLEST_WINDOW: f64 = 4_000.0;
/// Our estimate of a request is never wrong by more than this factor.
const MOST_ERROR: f64 = 4.0;
/// A number of at least this share of the estimate may be the provider's count of the request.
const REQUEST_SHARE: f64 = 0.9;

/// Why a request was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// Thinking that is no longer valid.
    Thinking,
    /// The size in bytes.
    Bytes,
    /// The key or a quota.
    Access,
    /// Something else in the request, so sending it again is no use.
    Shape,
}

impl Refusal {
    pub fn of(error: &str) -> Option<Self> {
        let wordings = [
            (Self::Thinking, regex!(r"(?i-u)signature`? in `?thinking|thinking`? block is bound|prefix_binding")),
            (Self::Bytes, regex!(r"(?i-u)\b413\b|(?:request|payload|entity)[ _]too[ _]large")),
            (
                Self::Access,
                regex!(
                    r"(?i-u)\A(?:40[12]|429)\b|api[ _-]?key|unauthori[sz]ed|authenticat|quota|\b(?:credits?|billing|balance)\b|usage limit|rate[ _]?limit"
                ),
            ),
            // Local servers and gateways report a refusal further on as their own fault, with status 500 or 502.
            (Self::Shape, regex!(r"(?i-u)\A(?:40[03]|422|50[02])\b|jinja|template")),
        ];
        wordings.into_iter().find(|(_, wording)| wording.is_match(error)).map(|(refusal, _)| refusal)
    }
}

/// The window of a model that took a request of `accepted` tokens, and refused one of about `refused` as too long.
/// Providers word this in dozens of ways, but nearly all give the request's size and the limit, which is the smaller.
pub fn real_window(error: &str, accepted: f64, refused: f64) -> usize {
    let words = regex!(r"(?-u)[0-9]{1,3}(?:,[0-9]{3})+\b|[\w.-]*\w").find_iter(error);
    let numbers = words.filter_map(|word| word.as_str().replace(',', "").parse::<u32>().ok().map(f64::from));
    let plausible = SMALLEST_WINDOW.max(accepted / MOST_ERROR)..=refused * MOST_ERROR;
    let mut sizes: Vec<f64> = numbers.filter(|number| plausible.contains(number)).collect();
    sizes.sort_by(|a, b| b.total_cmp(a));
    sizes.dedup();
    let window = match sizes[..] {
        [request, limit, ..] if request >= refused * REQUEST_SHARE => limit,
        [limit, ..] => limit.min(refused),
        [] => accepted.clamp(refused / 2.0, refused),
    };
    window.max(SMALLEST_WINDOW) as usize
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_window_is_read_from_the_error_or_else_is_what_was_last_accepted() {
        for (error, window) in [
            (r#"400 request (35120 tokens) is too large {"n_prompt_tokens":35120,"n_ctx":32768}"#, 32_768),
            ("prompt is too long: 36,001 tokens > 32,768 maximum (req_4412345, 2026-12-31)", 32_768),
            ("the maximum is 32768 tokens. You requested 43000 (31000 in messages, 12000 to write)", 32_768),
            ("This model's maximum prompt length is 30000", 30_000),
            ("400 context length exceeded", 28_000),
        ] {
            assert_eq!(real_window(error, 28_000.0, 35_000.0), window, "{error}");
        }
    }

    #[test]
    fn a_key_or_a_quota_is_told_from_a_request_that_is_not_valid() {
        for (error, refusal) in [
            ("400: {\"message\":\"the conversation is not valid\"}", Some(Refusal::Shape)),
            ("500 Jinja Exception: roles must alternate", Some(Refusal::Shape)),
            ("400 Your credit balance is too low", Some(Refusal::Access)),
            ("401 status code (no body)", Some(Refusal::Access)),
            ("413 Payload Too Large", Some(Refusal::Bytes)),
            ("400 unbalanced tool calls", Some(Refusal::Shape)),
            ("529 overloaded", None),
        ] {
            assert_eq!(Refusal::of(error), refusal, "{error}");
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn any_error_gives_a_window_of_a_possible_size(error in "[0-9 ,.a-]{0,40}", refused in 8e3..1e6) {
            let window = real_window(&error, refused * 0.8, refused) as f64;
            prop_assert!((SMALLEST_WINDOW..=refused * MOST_ERROR).contains(&window));
        }
    }
}
