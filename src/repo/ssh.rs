//! This module reads the aliases in ssh's settings. People with two accounts write a remote as `work:acme/shop`.
//!
//! `ssh -G` would give the answer, but a hook runs no program. We read only `Host`, `HostName` and `Include`.

use std::path::{Path, PathBuf};

use gix_ignore::glob::wildmatch;

use crate::base::{User, files};

/// Files that include each other must not hold up a hook.
const MAX_FILES: usize = 64;

/// Returns the server that ssh connects to for `host`, if its settings name one.
pub fn host_name(host: &str, user: &User) -> Option<String> {
    let mut search = Search { host, user, files_left: MAX_FILES };
    let folders = [user.home()?.join(".ssh"), PathBuf::from("/etc/ssh")];
    let mut settings = folders.iter().zip(["config", "ssh_config"]);
    let name = settings.find_map(|(folder, name)| search.in_file(&folder.join(name), folder))?;
    Some(name.replace("%h", host).to_lowercase())
}

struct Search<'a> {
    host: &'a str,
    user: &'a User,
    files_left: usize,
}

impl Search<'_> {
    /// The first value that applies counts. A relative `Include` starts at `base`.
    fn in_file(&mut self, file: &Path, base: &Path) -> Option<String> {
        self.files_left = self.files_left.checked_sub(1)?;
        let text = files::read_text(file).ok()??;
        let mut applies = true;
        for line in text.lines() {
            let Some((keyword, rest)) = line.trim().split_once([' ', '\t', '=']) else { continue };
            let values = || shlex::split(rest.trim_start_matches([' ', '\t', '='])).unwrap_or_default();
            match keyword.to_ascii_lowercase().as_str() {
                "host" => applies = self.is_named_by(&values()),
                "match" => applies = false,
                "hostname" if applies => return values().into_iter().next(),
                "include" if applies => {
                    let included: Vec<PathBuf> =
                        values().iter().flat_map(|pattern| matching(&self.user.expand(pattern, base))).collect();
                    if let Some(name) = included.iter().find_map(|file| self.in_file(file, base)) {
                        return Some(name);
                    }
                }
                _ => {}
            }
        }
        None
    }

    fn is_named_by(&self, patterns: &[String]) -> bool {
        let mut exceptions = patterns.iter().filter_map(|pattern| pattern.strip_prefix('!'));
        patterns.iter().any(|pattern| matches(pattern, self.host))
            && !exceptions.any(|pattern| matches(pattern, self.host))
    }
}

/// Returns the files that a path names. Its last part may have wildcards.
fn matching(pattern: &Path) -> Vec<PathBuf> {
    let (Some(folder), Some(name)) = (pattern.parent(), pattern.file_name()) else { return Vec::new() };
    let names = files::entries(folder).into_iter().map(|(entry, _)| entry);
    names.filter(|entry| matches(&name.to_string_lossy(), entry)).map(|entry| folder.join(entry)).collect()
}

fn matches(pattern: &str, text: &str) -> bool {
    wildmatch(pattern.into(), text.into(), wildmatch::Mode::IGNORE_CASE)
}
