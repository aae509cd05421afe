//! A removal is the exact inverse of its insertion.

use inforce::testing::hosts::edit::{Json, PathPart, Toml};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::*;

fn seeded() -> Config {
    Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn gap() -> impl Strategy<Value = &'static str> {
    select(&["", "", " ", "\n", "\n  ", "\r\n\t", " // a, }\n", "/* ] */", "\n\n"][..])
}

/// Generates a list, or with `keyed` an object, with anything between its members.
fn container(keyed: bool) -> impl Strategy<Value = String> {
    let member = (gap(), select(&["1", "\"é,\"", "[]", "{ \"a\": [1,\n2] }"][..]), gap());
    (prop::collection::vec(member, 0..4), any::<bool>(), gap()).prop_map(move |(members, has_comma, last)| {
        let key = |at: usize| if keyed { format!("\"k{at}\": ") } else { String::new() };
        let members: Vec<String> = members
            .iter()
            .enumerate()
            .map(|(at, (before, value, after))| format!("{before}{}{value}{after}", key(at)))
            .collect();
        let inside = members.join(",") + if has_comma && !members.is_empty() { "," } else { "" } + last;
        if keyed { format!("{{{inside}}}") } else { format!("[{inside}]") }
    })
}

fn toml() -> impl Strategy<Value = String> {
    let hooks = [
        "",
        "hooks = {}",
        "hooks = { a = 1 }",
        "hooks.state.a = 1",
        "hooks = { state = { } }",
        "[hooks]",
        "[hooks.state.a]",
    ];
    let lines = ["", "# [a]", "  b = 'é' # c", "c = [\n1,\n]", "[d]", "[[e]]", "  "];
    let parts = (select(hooks.to_vec()), prop::sample::subsequence(lines.to_vec(), 0..7), select(&["\n", "\r\n"][..]));
    parts.prop_map(|(hooks, lines, ending)| [vec![hooks], lines].concat().join(ending))
}

fn entry() -> Value {
    json!({ "command": "it's \"a\"", "args": ["mcp"] })
}

/// Pushes two tables and removes them, in either order.
fn toml_round_trip(text: &str, last_first: bool) -> String {
    let mut file = Toml::parse(text.to_owned()).unwrap();
    let mut paths = [["hooks", "state", "/a:0"], ["hooks", "state", "b"]];
    for path in &paths {
        file.push(path, false, &entry()).unwrap();
        assert_eq!(file.get(path).unwrap()["command"].as_str(), entry()["command"].as_str());
    }
    paths.rotate_left(usize::from(last_first));
    paths.iter().for_each(|path| file.remove(path, None).unwrap());
    file.text
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_json_member_comes_out_as_it_went_in(text in container(true), around in gap(), last_first in any::<bool>()) {
        let text = format!("{around}{text}{around}");
        let mut file = Json::parse(text.clone(), true).unwrap();
        let mut keys = ["first", "second"];
        for key in keys {
            file.push(&[], Some(key), entry()).unwrap();
            prop_assert_eq!(file.get(&[PathPart::Key(key)]), Some(&entry()));
        }
        keys.rotate_left(usize::from(last_first));
        keys.iter().for_each(|key| file.remove(&[PathPart::Key(key)]).unwrap());
        prop_assert_eq!(file.text, text);
    }

    #[test]
    fn a_json_item_comes_out_as_it_went_in(list in container(false), around in gap()) {
        let text = format!("{{{around}\"list\":{around}{list}{around}}}");
        let mut file = Json::parse(text.clone(), true).unwrap();
        let last = [PathPart::Key("list"), PathPart::Index(file.get(&[PathPart::Key("list")]).unwrap().as_array().unwrap().len())];
        file.push(&last[..1], None, entry()).unwrap();
        prop_assert_eq!(file.get(&last), Some(&entry()));
        file.remove(&last).unwrap();
        prop_assert_eq!(file.text, text);
    }

    #[test]
    fn a_toml_table_comes_out_as_it_went_in(text in toml(), last_first in any::<bool>()) {
        prop_assert_eq!(toml_round_trip(&text, last_first), text);
    }
}

#[test]
fn a_removal_never_puts_a_neighbour_behind_a_comment() {
    let mut file = Json::parse("{ // a\n\"ours\": 1, \"theirs\": 2\n}".to_owned(), true).unwrap();
    file.remove(&[PathPart::Key("ours")]).unwrap();
    assert_eq!(file.get(&[]), Some(&json!({ "theirs": 2 })));
}

#[test]
fn a_toml_table_that_was_rewritten_with_dotted_keys_is_removed() {
    let mut file =
        Toml::parse("[servers]\ninforce.command = 'a'\n\"inforce\" . args = []\nother = 1\n".to_owned()).unwrap();
    file.remove(&["servers", "inforce"], None).unwrap();
    assert_eq!(file.keys(&["servers"]), ["other"]);
}
