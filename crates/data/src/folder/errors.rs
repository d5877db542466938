//! The errors that name a path.

use std::path::Path;

use crate::Error;

pub(super) fn unusable(path: &Path, reason: impl Into<String>) -> Error {
    Error::Unusable {
        path: path.to_owned(),
        reason: reason.into(),
    }
}

pub(super) fn unreadable(path: &Path) -> impl Fn(std::io::Error) -> Error {
    move |cause| Error::Io {
        action: "read",
        path: path.to_owned(),
        cause,
    }
}
