//! The first line is a pattern, and the rest a path.
#![no_main]

use inforce::testing::rules::glob::{self, Glob};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (pattern, path) = text.split_once('\n').unwrap_or((text, "src/a.rs"));
    let _ = (glob::split_list(pattern), glob::matches_name(pattern, path, true));
    if let Ok(glob) = Glob::new(pattern) {
        let _ = (glob.matches(path), glob.is_about(path), glob.matches_everything(), glob.examples().count());
    }
});
