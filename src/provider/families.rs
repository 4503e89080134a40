//! The one table of model families. It goes by a model's name, since the protocol does not tell:
//! many other models speak Anthropic's, and Claude is also served through OpenAI's.

use super::name::{Name, Version};

const MINUTE_MS: u64 = 60_000;
const HOUR_MS: u64 = 60 * MINUTE_MS;

/// What becomes of reasoning once the context before it has changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    /// It stays valid.
    #[default]
    Free,
    /// The provider leaves it out.
    Dropped,
    /// The provider may refuse the request, so we have to leave it out.
    Refused,
}

/// How a provider's prompt cache behaves.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cache {
    /// Whether the part of a prompt before an edit stays cached.
    pub keeps_prefix: bool,
    pub lifetime_ms: u64,
    /// With `PI_CACHE_RETENTION=long`.
    pub long_lifetime_ms: u64,
    /// The price of a write with long retention, relative to input, where it has its own.
    pub long_write: Option<f64>,
}

/// Where no lifetime is stated we assume a long one, because a warm cache that is taken for cold gets thrown away.
/// With long retention, pi asks for a day.
const USUAL_CACHE: Cache =
    Cache { keeps_prefix: true, lifetime_ms: HOUR_MS, long_lifetime_ms: 24 * HOUR_MS, long_write: None };
/// Finds only earlier writes near a breakpoint, and pi sets none inside the conversation.
const CLAUDE_CACHE: Cache =
    Cache { keeps_prefix: false, lifetime_ms: 5 * MINUTE_MS, long_lifetime_ms: HOUR_MS, long_write: Some(2.0) };
/// Looks back over twenty messages. With long retention, pi asks for no longer.
const GPT_CACHE: Cache =
    Cache { keeps_prefix: false, lifetime_ms: 30 * MINUTE_MS, long_lifetime_ms: 30 * MINUTE_MS, long_write: None };
const KIMI_CACHE: Cache = Cache { lifetime_ms: 5 * MINUTE_MS, long_lifetime_ms: HOUR_MS, ..USUAL_CACHE };
/// It is said to last from hours to days.
const DEEPSEEK_CACHE: Cache = Cache { lifetime_ms: 6 * HOUR_MS, ..USUAL_CACHE };

const CLAUDE: &[&str] = &["claude", "opus", "sonnet", "haiku"];
const FABLE: &[&str] = &["fable", "mythos"];
/// No rule that binds their reasoning is known.
const OTHERS: &[&str] = &[
    "kimi",
    "gemini",
    "gemma",
    "glm",
    "grok",
    "qwen",
    "qwq",
    "minimax",
    "mimo",
    "muse",
    "llama",
    "nemotron",
    "mistral",
    "magistral",
    "devstral",
    "codestral",
    "ministral",
    "o1",
    "o3",
    "o4",
];

/// The first row that fits holds, from its version on. So a newer model is taken to be like the newest.
const FAMILIES: &[(&[&str], Version, Cache, Binding)] = &[
    (&["gpt-oss", "kimi-for-coding"], (0, 0), USUAL_CACHE, Binding::Free),
    (FABLE, (5, 1), CLAUDE_CACHE, Binding::Refused),
    (FABLE, (0, 0), CLAUDE_CACHE, Binding::Free),
    (CLAUDE, (5, 5), CLAUDE_CACHE, Binding::Refused),
    (CLAUDE, (0, 0), CLAUDE_CACHE, Binding::Free),
    (&["gpt"], (6, 2), GPT_CACHE, Binding::Dropped),
    (&["gpt"], (5, 6), GPT_CACHE, Binding::Free),
    (&["gpt"], (0, 0), USUAL_CACHE, Binding::Free),
    (&["kimi", "k3"], (3, 0), KIMI_CACHE, Binding::Free),
    (&["deepseek"], (0, 0), DEEPSEEK_CACHE, Binding::Free),
    (OTHERS, (0, 0), USUAL_CACHE, Binding::Free),
];

fn family_of(id: &str) -> Option<(Cache, Binding)> {
    let name = Name::of(id);
    FAMILIES.iter().find_map(|&(spellings, since, cache, binding)| {
        let version = spellings.iter().find_map(|family| name.version_of(family))?;
        (version >= since).then_some((cache, binding))
    })
}

pub(super) fn cache_of(id: &str) -> Cache {
    family_of(id).map_or(USUAL_CACHE, |(cache, _)| cache)
}

/// How many times the usual price Claude's fast tier costs.
pub(super) fn fast_factor(id: &str) -> f64 {
    let is_early = Name::of(id).version_of("opus").is_some_and(|version| version < (4, 8));
    if is_early { 6.0 } else { 2.0 }
}

/// What the model's name says of its reasoning. That is `Free` for a name that says nothing: see [`is_known`].
pub fn binding_of(id: &str) -> Binding {
    family_of(id).map_or(Binding::Free, |(_, binding)| binding)
}

/// Whether the name is of a family in the table. Any other may be a gateway's alias for Claude.
pub fn is_known(id: &str) -> bool {
    family_of(id).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_family_is_known_by_its_name_however_a_gateway_spells_it() {
        let refused = "claude-opus-5-5 anthropic/claude-opus-5.5 us.anthropic.claude-sonnet-5-5-v1:0 claude-fable-5-1 \
            ~anthropic/claude-sonnet-latest claude-haiku-5-5@20261101 Claude-Opus-6 claude-poem-7 opus-5.5 mythos-5.1";
        let dropped = "gpt-6.2-sol openai/gpt-6.3-astra:batch us.openai.gpt-7 ~openai/gpt-sol-latest";
        let free = "claude-sonnet-4-20250514 claude-3-5-sonnet-20241022 claude-fable-5 claude-opus-5 gpt-6.1-sol gpt-4o \
            gpt-4o-2024-08-06 gpt-35-turbo gpt-oss-120b gemini-4-carbon kimi-k3 k3.1-pro kimi-k2.7-code qwen3.8-max \
            zai/glm-5.3 MiniMax-M3 deepseek-v4-pro o3-pro";
        for (ids, binding) in [(refused, Binding::Refused), (dropped, Binding::Dropped), (free, Binding::Free)] {
            ids.split(' ').for_each(|id| assert_eq!((binding_of(id), is_known(id)), (binding, true), "{id}"));
        }
        for alias in ["team-default", "mock", "", "arn:aws:bedrock:us-east-1:1234:application-inference-profile/x7"] {
            assert!(!is_known(alias), "{alias}");
        }
    }

    #[test]
    fn a_cache_lives_as_long_as_pi_asks_for() {
        let expected = [
            ("claude-opus-5-5", 5, 60),
            ("gpt-6.2-sol", 30, 30),
            ("gpt-5.5", 60, 1_440),
            ("moonshotai/kimi-k3", 5, 60),
            ("k3.1-pro", 5, 60),
            ("kimi-k2.7-code", 60, 1_440),
            ("deepseek-v4-pro", 360, 1_440),
        ];
        for (id, short, long) in expected {
            let cache = cache_of(id);
            assert_eq!((cache.lifetime_ms / MINUTE_MS, cache.long_lifetime_ms / MINUTE_MS), (short, long), "{id}");
        }
    }
}
