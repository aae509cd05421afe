//! This target checks that any text either splits into frontmatter and a body, or is reported as a fault.
#![no_main]

use inforce::testing::rules::frontmatter;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = (frontmatter::opens_with_keys(text), frontmatter::split(text));
    let keys = frontmatter::read(text, 2);
    for key in ["paths", "description", "alwaysApply"] {
        let _ = (keys.list(key), keys.prose(key), keys.flag(key), keys.line(key));
    }
});
