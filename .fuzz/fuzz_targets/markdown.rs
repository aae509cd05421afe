//! This target parses a rule's body for its imports and its sections.
#![no_main]

use inforce::testing::rules::imports;
use inforce::testing::rules::sections::Outline;

libfuzzer_sys::fuzz_target!(|text: &str| {
    imports::tokens(text);
    let outline = Outline::new(text);
    for at in 0..outline.sections.len() {
        let _ = (outline.section_text(at), outline.digest(at), outline.title(at));
        let _ = (outline.lineage(at), outline.has_body(at));
    }
});
