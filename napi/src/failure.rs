//! An error or a panic, as JavaScript gets it.

use std::any::Any;

use napi_derive::napi;

use pi_stow::Error;
use pi_stow::text::cut::{char_count, head, tail};

/// A message may quote the input, which may be huge.
const LONGEST_MESSAGE: usize = 3_000;

/// The `code` of an error.
#[napi(string_enum)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorCode {
    /// An argument or the input is at fault.
    #[napi(value = "STOW_INVALID")]
    Invalid,
    /// No entry or stored original has that id.
    #[napi(value = "STOW_NOT_FOUND")]
    NotFound,
    /// A file could not be read or written.
    #[napi(value = "STOW_IO")]
    Io,
    /// Another process kept the store locked.
    #[napi(value = "STOW_LOCKED")]
    Locked,
    #[napi(value = "STOW_ABORTED")]
    Aborted,
    /// A bug in pi-stow.
    #[napi(value = "STOW_INTERNAL")]
    Internal,
}

impl AsRef<str> for ErrorCode {
    fn as_ref(&self) -> &str {
        match self {
            Self::Invalid => "STOW_INVALID",
            Self::NotFound => "STOW_NOT_FOUND",
            Self::Io => "STOW_IO",
            Self::Locked => "STOW_LOCKED",
            Self::Aborted => "STOW_ABORTED",
            Self::Internal => "STOW_INTERNAL",
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Failure {
    pub code: ErrorCode,
    pub message: String,
}

impl Failure {
    fn new(code: ErrorCode, message: String) -> Self {
        if char_count(&message) <= LONGEST_MESSAGE {
            return Self { code, message };
        }
        Self { code, message: format!("{}…{}", head(&message, 300), tail(&message, 200)) }
    }

    pub fn of_panic(payload: &(dyn Any + Send)) -> Self {
        let cause = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Self::new(ErrorCode::Internal, format!("pi-stow hit an internal error: {}", cause.unwrap_or("unknown cause")))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let code = match error {
            Error::Invalid(_) => ErrorCode::Invalid,
            Error::NotFound(_) => ErrorCode::NotFound,
            Error::Io { .. } => ErrorCode::Io,
            Error::Locked(_) => ErrorCode::Locked,
            Error::Aborted => ErrorCode::Aborted,
        };
        Self::new(code, error.to_string())
    }
}
