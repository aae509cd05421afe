//! A shell line is parsed for its paths, and never run.
#![no_main]

use inforce::testing::effects::shell;

libfuzzer_sys::fuzz_target!(|line: &str| {
    shell::effects(line, "/repo".as_ref(), Some("/home".as_ref()));
});
