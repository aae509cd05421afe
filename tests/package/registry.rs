//! This module serves our two tarballs from a registry on loopback, so that a client has to follow the optional
//! dependency.
//!
//! It closes each connection. `tiny_http` cannot, and leaves one of Bun's waiting behind an idle one.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::LazyLock;
use std::{fs, thread};

use serde_json::json;

use crate::VERSION;
use crate::built::{PACKAGES, manifest};

/// This maps a path to its body.
type Pages = HashMap<String, Vec<u8>>;

/// The registry serves until the tests end.
pub static ADDRESS: LazyLock<String> = LazyLock::new(|| {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let pages: Pages = [&PACKAGES.launcher, &PACKAGES.program].iter().flat_map(|file| pages(&address, file)).collect();
    thread::spawn(move || {
        thread::scope(|scope| {
            for client in listener.incoming().flatten() {
                scope.spawn(|| answer(client, &pages));
            }
        })
    });
    address
});

fn pages(address: &str, tarball: &str) -> Pages {
    let mut manifest = manifest(tarball);
    let name = manifest["name"].as_str().unwrap().to_owned();
    let path = format!("/{name}/-/{name}-{VERSION}.tgz");
    manifest["dist"] = json!({ "tarball": format!("{address}{path}"), "integrity": integrity(tarball) });
    let listing = json!({
        "name": name,
        "dist-tags": { "latest": VERSION },
        "versions": { VERSION: manifest },
        // pnpm holds back a package that is only hours old.
        "time": { VERSION: "2020-01-01T00:00:00.000Z" },
    });
    Pages::from([(format!("/{name}"), listing.to_string().into_bytes()), (path, fs::read(tarball).unwrap())])
}

fn integrity(tarball: &str) -> String {
    let script = "'sha512-' + crypto.hash('sha512', fs.readFileSync(process.argv[1]), 'base64')";
    let printed = Command::new("node").args(["-p", script, tarball]).output().unwrap();
    String::from_utf8_lossy(&printed.stdout).trim().to_owned()
}

fn answer(mut client: TcpStream, pages: &Pages) -> io::Result<()> {
    let lines = BufReader::new(&client).lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let path = head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or_default();
    let (status, body) = match pages.get(path) {
        Some(body) => ("200 OK", body.as_slice()),
        None => ("404 Not Found", b"{}".as_slice()),
    };
    write!(client, "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len())?;
    client.write_all(body)
}
