//! A model's id, however a gateway spells it.

/// Major and minor.
pub(super) type Version = (u8, u8);

/// The words of an id in lower case, without the date or revision at its end:
/// `us.anthropic.claude-opus-4-5-20251101-v1:0` gives `us anthropic claude opus 4 5`.
#[derive(Debug)]
pub(super) struct Name(Vec<String>);

impl Name {
    pub fn of(id: &str) -> Self {
        let mut words: Vec<String> = Vec::new();
        for word in id.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
            let is_date = word.len() >= 4 && word.bytes().all(|byte| byte.is_ascii_digit());
            // Before the family's name, the same digits are an account or a route.
            if (is_date || word == "v1") && words.iter().any(|word| word == "claude" || word == "gpt") {
                break;
            }
            words.push(word.to_ascii_lowercase());
        }
        Self(words)
    }

    /// Whether this is `other`, perhaps behind a gateway's prefix.
    pub fn ends_with(&self, other: &Self) -> bool {
        self.0.ends_with(&other.0)
    }

    pub fn word_count(&self) -> usize {
        self.0.len()
    }

    /// The version that follows `family`, if the name has it. An alias with no version is the newest.
    pub fn version_of(&self, family: &str) -> Option<Version> {
        // The version may be joined to the family, as in `qwen3`.
        let is_same = |(word, wanted): (&String, &str)| {
            word == wanted || word.trim_end_matches(|c: char| c.is_ascii_digit()) == wanted
        };
        let length = family.bytes().filter(|&byte| byte == b'-').count() + 1;
        let start = self.0.windows(length).position(|words| words.iter().zip(family.split('-')).all(is_same))?;
        // `gpt-4o` is version 4, and `kimi-k3` is version 3.
        let number = |word: &String| word.trim_start_matches('k').trim_end_matches('o').parse::<u8>().ok();
        let mut numbers = self.0[start..].iter().map(number).skip_while(Option::is_none);
        Some(match numbers.next().flatten() {
            // Azure's `gpt-35-turbo` is 3.5.
            Some(major @ 30..) => (major / 10, major % 10),
            Some(major) => (major, numbers.next().flatten().unwrap_or(0)),
            None => (u8::MAX, 0),
        })
    }
}
