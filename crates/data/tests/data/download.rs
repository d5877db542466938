//! Downloads from servers on loopback.

use std::io::Write;
use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fs, thread};

use genboost_data::{Benchmark, DownloadEvent, Error, Sample, Store};
use sha1::{Digest, Sha1};

use crate::publishers::{CONVEX, amat_files, lay_out, zip};
use crate::servers::{Server, ok, read_head, reply, serve};
use crate::support::{Folder, assert_says, connect4, gzip, letter, sha256};

fn manifest(benchmark: &str, content: &str, urls: &[&str], fields: &str) -> String {
    format!(
        "version = 1\n[benchmarks.{benchmark}]\ncredit = 'test'\n[[benchmarks.{benchmark}.files]]\n\
         sha256 = '{}'\nurls = {urls:?}\nmax_bytes = 10_000\n{fields}",
        sha256(content)
    )
}

/// A store that expects `letter(8)`, gzipped, at `urls`.
pub fn store(folder: &Folder, urls: &[&str]) -> Store {
    let manifest = manifest("letter", &letter(8), urls, "name = 'letter.gz'");
    let store = folder.store().with_offline(false);
    store.with_manifest(&manifest).unwrap()
}

fn cached(folder: &Folder) -> Vec<PathBuf> {
    fs::read_dir(folder.0.path().join("cache/datasets/letter"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|end| end == "gz"))
        .collect()
}

#[test]
fn a_download_is_reported_cached_and_then_works_offline() {
    let (folder, body) = (Folder::new(), gzip(letter(8)));
    let server = serve(ok(&body));
    let events = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&events);
    let store = store(&folder, &[&server.url])
        .with_observer(move |event| log.lock().unwrap().push(format!("{event:?}")));

    let data = store.load(Benchmark::Letter, Sample::all()).unwrap();
    assert!(data.fingerprint.matches_manifest);
    assert_eq!(data.train.len(), 6);
    let offline = store.with_offline(true);
    assert_eq!(
        offline.load(Benchmark::Letter, Sample::all()).unwrap(),
        data
    );

    let (file, url, received) = ("letter.gz", &server.url, body.len() as u64);
    let total = Some(received);
    let expected = [
        DownloadEvent::Started { file, url },
        DownloadEvent::Progress { received, total },
        DownloadEvent::Finished,
    ];
    assert_eq!(*events.lock().unwrap(), expected.map(|e| format!("{e:?}")));
}

#[test]
fn a_bad_mirror_gives_no_file_and_the_next_is_tried() {
    let body = gzip(letter(8));
    let good = serve(ok(&body));
    let endless = [&b"HTTP/1.1 200 OK\r\n\r\n"[..], &[0; 20_000]].concat();
    for (reply, fault) in [
        (reply("200 OK", body.len(), &body[..40]), "end of file"),
        (ok(&gzip(letter(9))), "wrong checksum"),
        (reply("404 Not Found", 4, b"gone"), "404"),
        (ok(b"<html>Please sign in</html>"), "gzip header"),
        (reply("200 OK", 1 << 30, &body), "limit of 10000 bytes"),
        (Some(endless), "limit of 10000 bytes"),
        (ok(&gzip([0; 20_000])), "limit of 10000 bytes"),
        (Some(Vec::new()), "connection closed"),
    ] {
        let (folder, bad) = (Folder::new(), serve(reply));
        let result = store(&folder, &[&bad.url]).fingerprint(Benchmark::Letter);
        let error = result.unwrap_err();
        assert!(matches!(error, Error::Missing { .. }));
        assert_says(&error, &[&bad.url, fault, "data/letter/letter.gz"]);
        assert!(cached(&folder).is_empty());

        let result = store(&folder, &[&bad.url, &good.url]).fingerprint(Benchmark::Letter);
        assert!(result.unwrap().matches_manifest);
    }
}

/// Serves `body` from any offset, and breaks off after `most` bytes while `allowed` says so.
/// The list gets each request's offset.
fn ranged(
    body: Vec<u8>,
    most: usize,
    allowed: Arc<Mutex<usize>>,
) -> (Server, Arc<Mutex<Vec<usize>>>) {
    let offsets = Arc::new(Mutex::new(Vec::new()));
    let seen = Arc::clone(&offsets);
    let server = Server::start(move |mut stream| {
        let head = read_head(&mut stream).to_lowercase();
        let range = head
            .split_once("range: bytes=")
            .and_then(|(_, rest)| rest.split_once('-'));
        let offset = range.map_or(0, |(offset, _)| offset.parse().unwrap());
        seen.lock().unwrap().push(offset);
        let status = if offset == 0 {
            "200 OK"
        } else {
            "206 Partial Content"
        };
        let end = body.len().min(offset + most).min(*allowed.lock().unwrap());
        let sent = reply(status, body.len() - offset, &body[offset..end]);
        let _ = stream.write_all(&sent.unwrap());
    });
    (server, offsets)
}

#[test]
fn a_broken_download_goes_on_from_where_it_stopped_even_in_a_later_call() {
    let (folder, body) = (Folder::new(), gzip(letter(8)));
    let allowed = Arc::new(Mutex::new(50));
    let (server, offsets) = ranged(body.clone(), 20, Arc::clone(&allowed));
    let fetch = || store(&folder, &[&server.url]).fingerprint(Benchmark::Letter);
    assert!(fetch().is_err());
    assert_eq!(
        offsets.lock().unwrap().drain(..).as_slice(),
        [0, 20, 40, 50]
    );

    *allowed.lock().unwrap() = body.len();
    assert!(fetch().unwrap().matches_manifest);
    assert_eq!(offsets.lock().unwrap()[..2], [50, 70]);
    let kept = fs::read_dir(folder.0.path().join("cache/datasets/letter")).unwrap();
    assert_eq!(kept.count(), ["letter.gz", ".lock"].len());
}

#[test]
fn a_spoilt_part_or_a_server_without_ranges_only_costs_a_fresh_start() {
    let body = gzip(letter(8));
    for honours_ranges in [true, false] {
        let (folder, sent) = (Folder::new(), body.clone());
        let answers = Mutex::new(0);
        let server = Server::start(move |mut stream| {
            let is_ranged = read_head(&mut stream).contains("bytes=30-");
            let mut answers = answers.lock().unwrap();
            *answers += 1;
            let answer = match *answers {
                1 => reply("200 OK", sent.len(), &[0; 30]),
                2 => reply("503 Service Unavailable", 0, b""),
                _ if is_ranged && honours_ranges => {
                    reply("206 Partial Content", sent.len() - 30, &sent[30..])
                }
                _ => ok(&sent),
            };
            let _ = stream.write_all(&answer.unwrap());
        });
        let fetch = || store(&folder, &[&server.url]).fingerprint(Benchmark::Letter);
        assert_says(&fetch().unwrap_err(), &["503"]);
        assert!(fetch().unwrap().matches_manifest);
    }
}

#[test]
fn a_file_is_taken_out_of_a_mirrors_zip() {
    let files = [
        ("Index", b"two files".to_vec()),
        ("letter.gz", gzip(letter(8))),
    ];
    let [whole, lacking] =
        [&files[..], &files[..1]].map(|files| serve(ok(&zip(&files.to_vec()))).url + ".zip");
    let folder = Folder::new();
    let error = store(&folder, &[&lacking])
        .fingerprint(Benchmark::Letter)
        .unwrap_err();
    assert_says(&error, &["does not hold letter.gz", "unzip http"]);
    let fetched = store(&folder, &[&whole]).fingerprint(Benchmark::Letter);
    assert!(fetched.unwrap().matches_manifest);
    assert_eq!(fs::read(&cached(&folder)[0]).unwrap(), files[1].1);
}

#[test]
fn a_dead_first_mirror_is_passed_over() {
    let (folder, good) = (Folder::new(), serve(ok(&gzip(letter(8)))));
    // The client's end of an open connection holds a port on which nothing can listen.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let holder = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let dead = format!("https://{}/file", holder.local_addr().unwrap());
    let result = store(&folder, &[&dead, &good.url]).fingerprint(Benchmark::Letter);
    assert!(result.unwrap().matches_manifest);
}

#[test]
fn a_silent_mirror_times_out_with_or_without_tls() {
    for scheme in ["http", "https"] {
        let (folder, url) = (Folder::new(), serve(None).url.replace("http", scheme));
        let store = store(&folder, &[&url]).with_timeout(Duration::from_millis(100));
        let error = store.fingerprint(Benchmark::Letter).unwrap_err();
        assert_says(&error, &["timed out"]);
    }
}

#[test]
fn offline_asks_no_server() {
    let (folder, server) = (Folder::new(), serve(ok(&gzip(letter(8)))));
    let store = store(&folder, &[&server.url]).with_offline(true);
    assert!(store.fingerprint(Benchmark::Letter).is_err());
    assert_eq!(server.requests.load(Ordering::SeqCst), 0);
}

#[test]
fn a_damaged_cache_is_never_read_and_mends_itself() {
    let (folder, server) = (Folder::new(), serve(ok(&gzip(letter(8)))));
    let store = store(&folder, &[&server.url]);
    let good = store.fingerprint(Benchmark::Letter).unwrap();
    fs::write(&cached(&folder)[0], gzip(letter(4))).unwrap();
    let offline = store.clone().with_offline(true);
    let error = offline.fingerprint(Benchmark::Letter).unwrap_err();
    assert_says(&error, &["is damaged"]);
    assert_eq!(store.fingerprint(Benchmark::Letter).unwrap(), good);
    assert_eq!(offline.fingerprint(Benchmark::Letter).unwrap(), good);
}

#[test]
fn stores_that_share_a_cache_download_once() {
    let (folder, server) = (Folder::new(), serve(ok(&gzip(letter(8)))));
    thread::scope(|scope| {
        for _ in 0..8 {
            let store = store(&folder, &[&server.url]);
            scope.spawn(move || store.fingerprint(Benchmark::Letter).unwrap());
        }
    });
    assert_eq!(server.requests.load(Ordering::SeqCst), 1);
    assert_eq!(cached(&folder).len(), 1);
}

/// A Unix `compress` stream of under 255 bytes: each as its own 9-bit code, low bit first.
fn unix_compress(text: &str) -> Vec<u8> {
    let bits: Vec<u8> = (text.bytes())
        .flat_map(|byte| (0..9).map(move |bit| (u16::from(byte) >> bit) as u8 & 1))
        .collect();
    let pack = |bits: &[u8]| bits.iter().rfold(0, |byte, bit| byte << 1 | bit);
    let header = [0x1f, 0x9d, 0x90].into_iter();
    header.chain(bits.chunks(8).map(pack)).collect()
}

#[test]
fn a_unix_compress_download_is_checked_then_unpacked() {
    let body = unix_compress(&connect4());
    let server = serve(ok(&body));
    let load = |digest: String| {
        let fields = format!("name = 'c4'\nserved_as = 'c4.Z'\nserved_sha256 = '{digest}'");
        let manifest = manifest("connect4", &connect4(), &[&server.url], &fields);
        let folder = Folder::new();
        let store = folder.store().with_offline(false).with_manifest(&manifest);
        store.unwrap().load(Benchmark::Connect4, Sample::all())
    };
    assert_says(&load(sha256("other")).unwrap_err(), &["wrong checksum"]);
    let data = load(sha256(&body)).unwrap();
    let loss = [data.train, data.test].map(|rows| (rows.labels()[0], rows));
    let (_, row) = loss.iter().find(|(label, _)| *label == 1).unwrap();
    assert_eq!(row.features().row(0).to_vec()[..3], [0.0, 1.0, 2.0]);
}

#[test]
fn a_bad_manifest_is_refused() {
    let good = manifest("letter", "", &[], "name = 'letter'");
    for (text, fault) in [
        (good.replace("version = 1", "version = 2"), "version is 2"),
        (good.replace("'letter'", "'../letter'"), "not a file name"),
        (good.replace(".letter", ".mnist"), "with 4 files"),
        (good.replace("urls", "url"), "url"),
    ] {
        let error = Folder::new().store().with_manifest(&text).unwrap_err();
        assert_says(&error, &[fault]);
    }
}

#[test]
fn an_archive_is_verified_as_a_whole_and_its_unpacked_files_by_their_rows() {
    let files = amat_files(CONVEX, &[0]);
    let archive = zip(&files);
    let (good, bad) = (serve(ok(&archive)), serve(ok(&archive[1..])));
    let member = |name| {
        format!("[[benchmarks.convex.files]]\nname = '{name}'\nlines = 1\nmax_bytes = 99_999\n")
    };
    let manifest = format!(
        "version = 1\n[benchmarks.convex]\ncredit = ''\n[benchmarks.convex.archive]\n\
         name = 'convex.zip'\nsha1 = '{}'\nurls = {:?}\nmax_bytes = 99_999\n{}",
        hex::encode(Sha1::digest(&archive)),
        [&bad.url, &good.url],
        CONVEX.map(member).concat()
    );
    let verify = |folder: &Folder, offline| {
        let store = folder.store().with_manifest(&manifest).unwrap();
        store.with_offline(offline).verify(Benchmark::Convex)
    };
    let folder = Folder::new();
    let downloaded = verify(&folder, false).unwrap();
    assert!(downloaded.matches_manifest && downloaded.verified);
    assert_eq!(verify(&folder, true).unwrap(), downloaded);

    let unpacked = verify(&lay_out("convex", &files), true).unwrap();
    assert!(unpacked.matches_manifest && !unpacked.verified);
    assert_eq!(unpacked.checksum, downloaded.checksum);

    let cached = folder.0.path().join("cache/datasets/convex/convex.zip");
    fs::write(cached, &archive[..99]).unwrap();
    let error = verify(&folder, true).unwrap_err();
    assert!(matches!(error, Error::Missing { files, .. } if files[0].damaged));
    assert_eq!(verify(&folder, false).unwrap(), downloaded);
}
