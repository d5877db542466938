//! Downloads through proxies on loopback, which answer for the publisher themselves.
//!
//! Proxies and root certificates are named in the environment, so each download is made by a copy
//! of the test in a process of its own.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;
use std::sync::Arc;
use std::{env, thread};

use genboost_data::Benchmark;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::download::store;
use crate::servers::{Server, ok, read_head, reply};
use crate::support::{Folder, assert_says, gzip, letter};

/// A name that no resolver knows, so only a proxy can answer for it.
const HOST: &str = "publisher.invalid";
const ADDRESS: &str = "GENBOOST_TEST_ADDRESS";
const FETCHED: &str = "matches_manifest: true";

/// In the copy, downloads and prints the outcome.
fn is_the_copy() -> bool {
    let download = |url: String| match store(&Folder::new(), &[&url]).fingerprint(Benchmark::Letter)
    {
        Ok(fingerprint) => println!("{fingerprint:?}"),
        Err(error) => println!("{error}"),
    };
    env::var(ADDRESS).map(download).is_ok()
}

fn fetch(scheme: &str, variables: &[(&str, &str)]) -> String {
    let output = Command::new(env::current_exe().unwrap())
        .args(["--exact", thread::current().name().unwrap(), "--nocapture"])
        .env_clear()
        .env(ADDRESS, format!("{scheme}://{HOST}/letter.gz"))
        .envs(variables.iter().copied())
        .output();
    String::from_utf8(output.unwrap().stdout).unwrap()
}

fn send_letter(stream: &mut impl Write) {
    let _ = stream.write_all(&ok(&gzip(letter(8))).unwrap());
}

/// Like Squid's default, this proxy opens no tunnel to port 80.
#[test]
fn plain_http_is_asked_of_the_http_proxy() {
    if is_the_copy() {
        return;
    }
    let proxy = Server::start(|mut stream| {
        if read_head(&mut stream).starts_with(&format!("GET http://{HOST}/letter.gz ")) {
            return send_letter(&mut stream);
        }
        let _ = stream.write_all(&reply("403 Forbidden", 0, b"").unwrap());
    });
    let address = format!("http://{}", proxy.address);
    assert_says(&fetch("http", &[("http_proxy", &address)]), &[FETCHED]);
}

#[test]
fn a_socks_proxy_is_used() {
    fn read(stream: &mut TcpStream, count: usize) -> Vec<u8> {
        let mut bytes = vec![0; count];
        stream.read_exact(&mut bytes).unwrap();
        bytes
    }
    if is_the_copy() {
        return;
    }
    // RFC 1928: no authentication, then a connection to a name.
    let proxy = Server::start(|mut stream| {
        let methods = read(&mut stream, 2)[1];
        read(&mut stream, methods.into());
        stream.write_all(&[5, 0]).unwrap();
        assert_eq!(read(&mut stream, 5), [5, 1, 0, 3, HOST.len() as u8]);
        assert_eq!(
            read(&mut stream, HOST.len() + 2),
            [HOST.as_bytes(), &[0, 80]].concat()
        );
        stream.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).unwrap();
        read_head(&mut stream);
        send_letter(&mut stream);
    });
    let address = format!("socks5h://{}", proxy.address);
    assert_says(&fetch("http", &[("ALL_PROXY", &address)]), &[FETCHED]);
}

#[test]
fn a_proxy_that_opens_tls_is_trusted_once_its_root_is() {
    if is_the_copy() {
        return;
    }
    let mut company = CertificateParams::default();
    company
        .distinguished_name
        .push(DnType::CommonName, "A company's root");
    company.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    let root = CertifiedIssuer::self_signed(company, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let site = CertificateParams::new([HOST.to_owned()])
        .unwrap()
        .signed_by(&key, &root);
    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange, which a test can do without"
    )]
    let config = ServerConfig::builder()
        .with_no_client_auth()
        .with_single_cert(
            vec![site.unwrap().der().clone()],
            PrivatePkcs8KeyDer::from(key.serialize_der()).into(),
        );
    let config = Arc::new(config.unwrap());
    let proxy = Server::start(move |mut stream| {
        assert!(read_head(&mut stream).starts_with(&format!("CONNECT {HOST}:443 ")));
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
        let mut opened = StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), stream);
        read_head(&mut opened);
        send_letter(&mut opened);
    });

    let (folder, address) = (Folder::new(), format!("http://{}", proxy.address));
    let through = ("HTTPS_PROXY", address.as_str());
    assert_says(&fetch("https", &[through]), &["UnknownIssuer"]);
    let roots = folder.write("roots.pem", root.pem());
    let trusted = ("SSL_CERT_FILE", roots.to_str().unwrap());
    assert_says(&fetch("https", &[through, trusted]), &[FETCHED]);
}
