//! The error type that the whole library returns.

use std::{fmt::Display, io};

use crate::Message;

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The category of an error, for callers that handle some failures differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input is not a pattern, or is damaged.
    Pattern,
    /// A rule is malformed, or of a family that is not supported.
    Rule,
    /// A value is out of range, or options contradict each other.
    Invalid,
    /// The request needs more memory or wider coordinates than there are.
    Limit,
    /// There is no usable GPU adapter.
    NoAdapter,
    /// The GPU failed. The cells that it held are gone.
    Device,
    /// A file or stream could not be read.
    Read,
    /// A file or stream could not be written.
    Write,
}

/// A failure, with a message fit to show to a person.
///
/// ```
/// # use gigalife_core as gigalife;
/// let error = "B9/S23".parse::<gigalife::Rule>().unwrap_err();
/// assert_eq!(error.kind(), gigalife::ErrorKind::Rule);
/// ```
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: Message,
    place: Option<(u64, u64)>,
    /// The I/O error is not exposed as `Error::source`, because the message already includes its text.
    cause: Option<io::Error>,
    /// Whether an engine reached its memory limit, in which case another engine might still run the pattern.
    #[doc(hidden)]
    pub is_outgrown: bool,
}

impl Error {
    /// The category of an error, for callers that handle some failures differently.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Returns the message, for a program that has its own names for the settings in it.
    pub fn message(&self) -> &Message {
        &self.message
    }

    /// The line and column of the input at which the error was found, counting from 1.
    pub fn line_and_column(&self) -> Option<(u64, u64)> {
        self.place
    }

    /// The I/O error that caused this error, if there was one.
    pub fn io_error(&self) -> Option<&io::Error> {
        self.cause.as_ref()
    }

    #[doc(hidden)]
    pub fn new(kind: ErrorKind, message: impl Into<Message>) -> Self {
        Self { kind, message: message.into(), place: None, cause: None, is_outgrown: false }
    }

    #[doc(hidden)]
    pub fn invalid(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    #[doc(hidden)]
    pub fn limit(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Limit, message)
    }

    #[doc(hidden)]
    pub fn pattern(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Pattern, message)
    }

    #[doc(hidden)]
    pub fn device(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Device, message)
    }

    #[doc(hidden)]
    pub fn read(cause: io::Error) -> Self {
        Self::io(ErrorKind::Read, "cannot read", cause)
    }

    #[doc(hidden)]
    pub fn write(cause: io::Error) -> Self {
        Self::io(ErrorKind::Write, "cannot write", cause)
    }

    fn io(kind: ErrorKind, action: &str, cause: io::Error) -> Self {
        let message = format!("{action}: {cause}");
        Self { cause: Some(cause), ..Self::new(kind, message) }
    }

    /// Adds a line and column to the error, unless it already has them.
    pub(crate) fn at(mut self, (line, column): (u64, u64)) -> Self {
        if self.place.is_none() {
            self.place = Some((line, column));
            self.message = Message::from(format!("line {line}, column {column}: ")) + self.message;
        }
        self
    }

    /// Appends advice on how to proceed to the error's message.
    #[doc(hidden)]
    pub fn with_advice(mut self, words: impl Into<Message>) -> Self {
        self.message = self.message + "; " + words;
        self
    }

    /// Prefixes the error's message with the file or action that failed.
    #[doc(hidden)]
    pub fn about(mut self, subject: impl Display) -> Self {
        self.message = Message::from(format!("{subject}: ")) + self.message;
        self
    }
}
