//! This target checks that adding our entries to a settings file and removing them leaves the same bytes.
#![no_main]

use inforce::testing::hosts::edit::{Json, PathPart, Toml};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let entry = json!({ "command": "inforce hook", "args": ["mcp"] });
    for path in [&[][..], &[PathPart::Key("hooks")]] {
        let Ok(mut file) = Json::parse(text.to_owned(), true) else { break };
        let ours = [path, &[PathPart::Key("inforce")]].concat();
        if file.get(path).is_some_and(serde_json::Value::is_object) && file.get(&ours).is_none() {
            file.push(path, Some("inforce"), entry.clone()).unwrap();
            assert_eq!(file.get(&ours), Some(&entry));
            file.remove(&ours).unwrap();
            assert_eq!(file.text, text);
        }
    }
    let path = ["hooks", "state", "inforce"];
    if let Ok(mut file) = Toml::parse(text.to_owned())
        && file.get(&path).is_none()
        && file.push(&path, false, &entry).is_ok()
    {
        assert!(file.get(&path).is_some());
        file.remove(&path, None).unwrap();
        assert_eq!(file.text, text);
    }
});
