//! This target parses the input as both kinds of patch.
#![no_main]

use inforce::testing::effects::patch;

libfuzzer_sys::fuzz_target!(|text: &str| {
    patch::uses(text, "/repo".as_ref());
    patch::unified_uses(text, "/repo".as_ref(), patch::Applied::default());
});
