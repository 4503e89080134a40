//! Runs the stages that suit an output, in order, and records what each saved.

use std::borrow::Cow;

use super::command::Kind;
use super::{Saving, Settings, limit, repeats, terminal};
use crate::text::cut::char_count;
use crate::{Cancel, Result};

#[derive(Clone, Copy)]
pub struct Pipeline<'a> {
    pub settings: &'a Settings,
    pub kind: Kind,
    /// What is left of the limit beside the marker and pi's status line.
    pub budget: usize,
    pub cancel: &'a Cancel,
}

pub struct Reduced<'a> {
    pub text: Cow<'a, str>,
    /// Characters removed, by stage.
    pub savings: Vec<(&'static str, usize)>,
}

impl Pipeline<'_> {
    /// The part of the work that needs no marker.
    pub fn without_colour<'a>(&self, text: &'a str) -> Reduced<'a> {
        let mut output = Reduced::new(text);
        if self.settings.strip_ansi && !self.kind.is_data() {
            output.apply("ansi", |text| Some(terminal::without_colour(text).into_owned()));
        }
        output
    }

    /// `is_oversized` says that the result would pass the limit, so data need not stay exact.
    pub fn run<'a>(&self, text: &'a str, is_oversized: bool) -> Result<Reduced<'a>> {
        let mut output = Reduced::new(text);
        if terminal::is_binary(text) {
            output.apply("binary", |text| Some(format!("[Binary output, {} characters]", char_count(text))));
            return Ok(output);
        }
        if !self.kind.is_data() || is_oversized {
            self.stage(&mut output, "ansi", self.settings.strip_ansi, terminal::strip_escapes)?;
            self.stage(&mut output, "progress", self.settings.collapse_progress, terminal::collapse_progress)?;
            self.stage(&mut output, "repeats", self.settings.fold_repeated_lines, repeats::fold)?;
        }
        self.stage(&mut output, "limit", true, |text| limit::enforce(text, self.budget))?;
        Ok(output)
    }

    fn stage(
        &self,
        output: &mut Reduced,
        name: &'static str,
        is_on: bool,
        stage: impl FnOnce(&str) -> Option<String>,
    ) -> Result<()> {
        if is_on {
            output.apply(name, stage);
        }
        self.cancel.check()
    }
}

impl<'a> Reduced<'a> {
    fn new(text: &'a str) -> Self {
        Self { text: text.into(), savings: Vec::new() }
    }

    /// Takes a stage's result only if it is shorter.
    fn apply(&mut self, name: &'static str, stage: impl FnOnce(&str) -> Option<String>) {
        let Some(text) = stage(&self.text) else { return };
        let saved = char_count(&self.text).saturating_sub(char_count(&text));
        if saved > 0 {
            self.savings.push((name, saved));
            self.text = text.into();
        }
    }

    /// Splits `total` among the stages by what each removed. The stages may have worked on more
    /// than pi would have sent, and the marker has a cost, so their own figures would overstate.
    pub fn shares_of(&self, total: i64) -> Vec<Saving> {
        let mut shares: Vec<Saving> = Vec::new();
        let removed: i128 = self.savings.iter().map(|&(_, saved)| saved as i128).sum();
        for &(name, saved) in &self.savings {
            let saved = (i128::from(total) * saved as i128 / removed) as i64;
            match shares.iter_mut().find(|share| share.name == name) {
                Some(share) => share.saved += saved,
                None => shares.push(Saving { name, saved }),
            }
        }
        let remainder = total - shares.iter().map(|share| share.saved).sum::<i64>();
        match shares.iter_mut().max_by_key(|share| share.saved) {
            Some(largest) => largest.saved += remainder,
            None => shares.push(Saving { name: "limit", saved: total }),
        }
        shares
    }
}
