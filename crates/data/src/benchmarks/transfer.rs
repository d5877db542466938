//! Brings the bytes at one address into a file, going on from what that file holds.

use std::error::Error;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;
use std::{iter, thread};

use reqwest::blocking::Client;
use reqwest::header::RANGE;
use reqwest::{StatusCode, Url};

use super::content::too_large;

const CHUNK_BYTES: u64 = 1 << 16;

pub(super) struct Transfer<'a> {
    pub url: &'a str,
    /// Holds what has arrived, from one process to the next.
    pub part: &'a Path,
    pub limit: u64,
    /// How long the server may stay silent.
    pub timeout: Duration,
    /// Takes the bytes so far, and the bytes in all if the server said.
    pub on_progress: &'a (dyn Fn(u64, Option<u64>) + Sync),
}

impl Transfer<'_> {
    /// Asks for the rest after each break, for as long as that brings more.
    pub fn complete(&self) -> io::Result<()> {
        let attempts = || {
            let client = self.client()?;
            let mut part = File::options().create(true).append(true).open(self.part)?;
            loop {
                let before = part.metadata()?.len();
                match self.append(&client, &mut part) {
                    Err(error)
                        if error.kind() != io::ErrorKind::FileTooLarge
                            && part.metadata()?.len() > before => {}
                    outcome => return outcome,
                }
            }
        };
        // reqwest's blocking client may not be used on a thread of an async runtime.
        thread::scope(|scope| scope.spawn(attempts).join())
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    /// It follows the proxy variables, and trusts the system's root certificates and Mozilla's.
    fn client(&self) -> io::Result<Client> {
        let builder = Client::builder()
            .user_agent(concat!("genboost/", env!("CARGO_PKG_VERSION")))
            .timeout(self.timeout);
        // A proxy cannot reach a mirror on this machine.
        let local = Url::parse(self.url)
            .is_ok_and(|url| matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")));
        let builder = if local { builder.no_proxy() } else { builder };
        builder.build().map_err(with_causes)
    }

    fn append(&self, client: &Client, part: &mut File) -> io::Result<()> {
        let mut received = part.metadata()?.len();
        let request = match received {
            0 => client.get(self.url),
            _ => (client.get(self.url)).header(RANGE, format!("bytes={received}-")),
        };
        let response = request.send().map_err(with_causes)?;
        if response.status() == StatusCode::RANGE_NOT_SATISFIABLE {
            // There is no more. The checksum tells whether that is the whole file.
            return Ok(());
        }
        let mut response =
            (response.error_for_status()).map_err(|error| with_causes(error.without_url()))?;
        if response.status() != StatusCode::PARTIAL_CONTENT {
            part.set_len(0)?;
            received = 0;
        }
        let total = (response.content_length()).map(|rest| rest.saturating_add(received));
        while total.unwrap_or(0).max(received) <= self.limit {
            match io::copy(&mut response.by_ref().take(CHUNK_BYTES), part).map_err(with_causes)? {
                0 => return Ok(()),
                more => received += more,
            }
            (self.on_progress)(received, total);
        }
        part.set_len(0)?;
        Err(too_large(self.limit))
    }
}

/// The cause, such as an unknown certificate, lies some errors deep.
fn with_causes(error: impl Error + 'static) -> io::Error {
    let chain = iter::successors(Some(&error as &dyn Error), |&error| error.source());
    io::Error::other(Vec::from_iter(chain.map(ToString::to_string)).join(": "))
}
