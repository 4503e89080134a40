//! What a name says of the value that is given to it.

const PASSWORDS: &[&str] = &["password", "passwd", "passphrase", "secret"];
const KEY_KINDS: &[&str] =
    &["api", "access", "secret", "private", "auth", "encryption", "signing", "account", "master", "license"];
/// `SECRET_KEY_PROD` is still a secret key.
const QUALIFIERS: &[&str] = &[
    "prod",
    "production",
    "dev",
    "development",
    "stage",
    "staging",
    "test",
    "live",
    "local",
    "base",
    "data",
    "value",
    "b",
    "hex",
    "old",
    "new",
    "v",
];
/// `token_url` and `public_key` are about a secret, and are none.
const HARMLESS: &[&str] = &[
    "id",
    "ids",
    "name",
    "path",
    "file",
    "dir",
    "url",
    "uri",
    "endpoint",
    "type",
    "arn",
    "prefix",
    "pattern",
    "regex",
    "chars",
    "fingerprint",
    "public",
    "pub",
    "cache",
    "idempotency",
    "page",
];

/// What kind of secret a name announces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Holds {
    /// People choose passwords, so they need not look random.
    Password,
    /// A token or key, which a service issues.
    Token,
    /// A secret only if the value looks generated.
    Perhaps,
}

/// `None` for a name that has nothing to do with a secret.
pub fn holds(name: &str) -> Option<Holds> {
    // `secrets` and `max_tokens` mostly hold names and counts, so a plural proves less.
    let of_plural = || holds_one(name.strip_suffix(['s', 'S'])?).filter(|&one| one != Holds::Perhaps);
    let is_passwords = name.to_ascii_lowercase().ends_with("passwords");
    holds_one(name).or_else(|| of_plural().map(|one| if is_passwords { one } else { Holds::Perhaps }))
}

fn holds_one(name: &str) -> Option<Holds> {
    let mut words = words(name);
    let is_qualifier = |word: &String| QUALIFIERS.contains(&&**word) || word.starts_with(|c: char| c.is_ascii_digit());
    while words.len() > 1 && words.pop_if(|word| is_qualifier(word)).is_some() {}
    let (last, others) = words.split_last()?;
    let is_password = |word: &str| PASSWORDS.iter().any(|known| word.ends_with(known));
    let is_token = |word: &str| word.ends_with("token") || word.strip_suffix("key").is_some_and(is_key_kind);
    let is_short_password = (last == "pwd" && name != "PWD") || (name.ends_with("_PASS") && others.len() <= 2);
    if is_password(last) || is_short_password {
        Some(Holds::Password)
    } else if words.iter().any(|word| HARMLESS.contains(&&**word)) && !is_token(last) && !ends_in_key_kind(&words) {
        None
    } else if is_token(last) || ends_in_key_kind(&words) {
        Some(Holds::Token)
    } else {
        let hints = |word: &String| is_password(word) || is_token(word) || word.starts_with("credential");
        let ends_so = matches!(&**last, "auth" | "pass") || (last == "key" && !others.is_empty());
        (ends_so || words.iter().any(hints) || (1..words.len()).any(|end| ends_in_key_kind(&words[..end])))
            .then_some(Holds::Perhaps)
    }
}

/// Written as an environment variable or a constant is.
pub fn is_variable(name: &str) -> bool {
    !name.contains(|c: char| c.is_ascii_lowercase())
}

/// Whether `key` after this word names a secret.
pub fn is_key_kind(word: &str) -> bool {
    KEY_KINDS.contains(&word)
}

fn ends_in_key_kind(words: &[String]) -> bool {
    matches!(words, [.., kind, key] if key == "key" && is_key_kind(kind))
}

/// The words and numbers of an identifier in any style, in lower case.
pub fn words(text: &str) -> Vec<String> {
    let bytes = text.as_bytes();
    let mut words = Vec::<String>::new();
    for (at, &byte) in bytes.iter().enumerate().filter(|(_, byte)| byte.is_ascii_alphanumeric()) {
        let previous = at.checked_sub(1).map_or(b' ', |before| bytes[before]);
        let opens_capitalised = previous.is_ascii_lowercase() || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        let starts = !previous.is_ascii_alphanumeric()
            || previous.is_ascii_digit() != byte.is_ascii_digit()
            || (byte.is_ascii_uppercase() && opens_capitalised);
        let letter = char::from(byte.to_ascii_lowercase());
        match words.last_mut() {
            Some(word) if !starts => word.push(letter),
            _ => words.push(letter.into()),
        }
    }
    words
}
