//! Whether the value of an assignment is a secret. The hard part is to leave code alone.

use super::names::{Holds, holds, is_variable, words};
use super::syntax::Form;
use super::values::{
    SHORTEST_KEY, is_generated, is_identifier, is_number, is_placeholder, is_scrambled, is_sentence, is_type,
    mixes_digits,
};

/// Below these lengths a value is more often a word of the code around it. The surer the place, the less is asked.
const SHORTEST_SETTING: usize = 4;
const SHORTEST_PASSWORD: usize = 6;
const SHORTEST_TOKEN: usize = 8;

/// A value that is given to a name which may hold a secret.
#[derive(Clone, Copy)]
pub struct Assignment<'a> {
    /// With the dashes of a flag.
    pub name: &'a str,
    pub holds: Holds,
    /// What stands between the name and the value.
    pub sign: &'a str,
    pub form: Form,
    /// Without quotes. Of a long value it may be only the start.
    pub value: &'a str,
}

impl Assignment<'_> {
    /// Whether the value is a secret, as opposed to code, prose or a placeholder.
    pub fn holds_secret(&self) -> bool {
        let Self { value, holds, form, .. } = *self;
        let first_word = value.split(' ').next().unwrap_or_default();
        let is_bare = !matches!(form, Form::Quoted | Form::Element);
        if holds == Holds::Password && form != Form::Inline && is_scrambled(value) {
            return true;
        }
        if is_placeholder(value) || (is_bare && is_expression(value, form)) || value.contains("://") || self.is_tag() {
            return false;
        }
        // Minified code goes on after a number with no space.
        if holds != Holds::Password && is_bare && value.split([',', ';']).next().is_some_and(is_number) {
            return false;
        }
        if is_generated(first_word) && (holds != Holds::Perhaps || first_word.len() >= SHORTEST_KEY) {
            return true;
        }
        match (holds, form) {
            (Holds::Perhaps, _) => false,
            (_, Form::Quoted | Form::Element) => self.is_secret_string(),
            (_, Form::Flag) => self.is_flag_value(),
            (Holds::Password, Form::Setting | Form::Parameter(_)) => {
                !value.starts_with('/') && value.len() >= SHORTEST_SETTING
            }
            (Holds::Token, Form::Setting | Form::Parameter(_)) => !is_number(value) && !self.repeats_name(),
            (_, Form::Line | Form::Inline) => {
                !self.is_code() && (self.is_secret_word(first_word) || self.is_passphrase())
            }
        }
    }

    /// As in `image: vault-secret:1.2.3`.
    fn is_tag(&self) -> bool {
        self.sign == ":"
            && self.value.trim_start_matches('v').split('-').next().is_some_and(|it| it.contains('.') && is_number(it))
    }

    /// What follows `--token ` may be the next flag, or prose about the flag.
    fn is_flag_value(&self) -> bool {
        let is_prose = ["option", "argument", "parameter", "instead", "switch", "flag"]
            .contains(&self.value.trim_end_matches(['s', '.']))
            || self.repeats_name();
        let shortest = if self.holds == Holds::Password { SHORTEST_PASSWORD } else { SHORTEST_KEY };
        !self.value.starts_with('-') && !is_prose && (mixes_digits(self.value) || self.value.len() >= shortest)
    }

    /// A lexer's `token = "identifier"`, a route and a label are ordinary code.
    fn is_secret_string(&self) -> bool {
        let Self { name, value, .. } = *self;
        let is_setting = self.sign == "=" && (is_variable(name) || name.starts_with("--"));
        if self.holds == Holds::Password && is_setting {
            return true;
        }
        let names_variable = is_variable(value) && value.contains('_') && holds(value).is_some();
        if self.repeats_name()
            || names_variable
            || is_sentence(value)
            || is_type(value)
            || value.starts_with(['/', '.', '['])
        {
            return false;
        }
        let is_words = value.contains(['_', '-', '.', ':', '/']) && !mixes_digits(value) && !is_setting;
        let is_long_key = value.len() >= SHORTEST_KEY
            && !name.eq_ignore_ascii_case("token")
            && value.starts_with(char::is_alphanumeric);
        self.holds == Holds::Password
            || (value.len() >= SHORTEST_TOKEN
                && !value.contains(' ')
                && !is_words
                && (mixes_digits(value) || is_setting || is_long_key))
    }

    /// `ACCESS_TOKEN = "access_token"` and `API_KEY = "x-api-key"` give a secret's name, not the secret.
    fn repeats_name(&self) -> bool {
        let name = words(self.name);
        let value = words(self.value);
        let is_phrase = self.value.contains(['_', '-', '.', '/']) && !mixes_digits(self.value) && name.len() > 1;
        !value.is_empty()
            && (value.iter().all(|word| name.contains(word))
                || (is_phrase && name.iter().all(|word| value.contains(word))))
    }

    fn is_code(&self) -> bool {
        const OBJECTS: &[&str] =
            &["self", "this", "process", "env", "config", "settings", "options", "opts", "args", "req", "props", "var"];
        let value = self.value;
        let is_path = value.split('.').all(is_identifier);
        let names_a_secret = value.split('.').any(|part| holds(part).is_some());
        let is_member = value.split_once('.').is_some_and(|(object, _)| OBJECTS.contains(&object) || names_a_secret);
        let is_local = names_a_secret && !value.contains('.') && value.starts_with(|c: char| !c.is_ascii_uppercase());
        let is_yaml = self.form == Form::Line && self.sign.contains(':');
        value.split(' ').next().is_some_and(is_type)
            || self.repeats_name()
            || is_sentence(value)
            || (self.form == Form::Line && value.ends_with([',', ';', ':', '{', '(', '[']))
            || (is_path && (is_member || (value.contains('.') && !is_yaml)))
            || (is_path && names_a_secret && !mixes_digits(value) && (!is_yaml || value.contains('_')))
            || (is_path && is_local && !is_yaml && !mixes_digits(value))
    }

    /// Three or more plain words on a line of their own. Code would have a keyword or punctuation among them.
    fn is_passphrase(&self) -> bool {
        let is_plain = self.value.chars().all(|c| c == ' ' || c.is_ascii_lowercase() || c.is_ascii_digit());
        self.holds == Holds::Password && self.form == Form::Line && is_plain && self.value.split(' ').count() >= 3
    }

    fn is_secret_word(&self, word: &str) -> bool {
        if self.holds == Holds::Token {
            return mixes_digits(word)
                && word.len() >= SHORTEST_TOKEN
                && !words(word).iter().any(|part| part == "token");
        }
        let is_config = self.form == Form::Line && (self.sign.contains(':') || self.sign == "=");
        let is_pin =
            self.form == Form::Line && word.bytes().all(|byte| byte.is_ascii_digit()) && !is_variable(self.name);
        word.len() >= SHORTEST_SETTING
            && ((is_config && !is_number(word)) || (word.len() >= SHORTEST_PASSWORD && (is_pin || mixes_digits(word))))
    }
}

/// A call, an index, a generic type or a path, as opposed to a password with a bracket in it.
fn is_expression(value: &str, form: Form) -> bool {
    let Some(at) = value.find(['(', '[', '<', '{']).or(value.find("::")) else { return false };
    let (callee, inside) = value.split_at(at);
    let is_name = callee
        .trim_start_matches(['&', '*', '!'])
        .split(['.', ':', ' ', '!'])
        .all(|part| part.is_empty() || is_identifier(part));
    let is_whole_call = inside.len() == 1 || inside.contains(['"', '\'']) || inside.ends_with([')', ']']);
    match form {
        Form::Line | Form::Inline => is_name && !value.split(['(', '[', '<', '{']).take(2).any(is_random_word),
        _ => is_name && is_whole_call && !is_generated(callee),
    }
}

fn is_random_word(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric()) && text.len() >= SHORTEST_KEY && is_generated(text)
}
