//! The name of a stored original.

use std::fmt;

use memchr::memmem;
use sha2::{Digest, Sha256};

/// `stow` and 15 decimal digits of the content's SHA-256. Digits cost fewer tokens than hex, and
/// no entry id has this shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Handle(u64);

impl Handle {
    /// What every handle starts with.
    pub const PREFIX: &str = "stow";
    const DIGITS: usize = 15;
    pub(super) const LENGTH: usize = Self::PREFIX.len() + Self::DIGITS;

    /// The handle that `bytes` get when stored.
    pub fn of(bytes: &[u8]) -> Self {
        Self::from_digest(Sha256::digest(bytes).into())
    }

    pub(super) fn from_digest(digest: [u8; 32]) -> Self {
        let number = digest[..8].iter().fold(0, |number, &byte| number << 8 | u64::from(byte));
        Self(number % 10u64.pow(Self::DIGITS as u32))
    }

    /// The handle that `text` is, with nothing around it.
    pub fn parse(text: &str) -> Option<Self> {
        Self::at_start(text.as_bytes()).filter(|_| text.len() == Self::LENGTH)
    }

    /// The handle that `bytes` begin with.
    pub fn at_start(bytes: &[u8]) -> Option<Self> {
        let rest = bytes.strip_prefix(Self::PREFIX.as_bytes())?;
        let count = rest.iter().take(Self::DIGITS + 1).take_while(|byte| byte.is_ascii_digit()).count();
        let number = rest[..count].iter().fold(0, |number, digit| number * 10 + u64::from(digit - b'0'));
        (count == Self::DIGITS).then_some(Self(number))
    }

    /// The handles that `text` mentions, bare or in a path.
    pub fn all_in(text: &str) -> impl Iterator<Item = Self> {
        Self::all_in_bytes(text.as_bytes())
    }

    pub(super) fn all_in_bytes(bytes: &[u8]) -> impl Iterator<Item = Self> {
        memmem::find_iter(bytes, Self::PREFIX).filter_map(|at| Self::at_start(&bytes[at..]))
    }

    /// The name of its folder, one of a hundred.
    pub(super) fn shard(self) -> String {
        format!("{:02}", self.0 % 100)
    }
}

impl fmt::Display for Handle {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}{:0digits$}", Self::PREFIX, self.0, digits = Self::DIGITS)
    }
}
