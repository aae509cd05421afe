//! These tests install the npm tarballs with npm, pnpm and Bun.

use std::fs;

use crate::built::{PACKAGES, machine, manifest, run};
use crate::entries::{self, COPY, PROJECT_SETTINGS, USER_SETTINGS};

use crate::{ROOT, VERSION, registry};

#[test]
fn the_launcher_is_small_and_neither_package_has_an_install_script() {
    let launcher = manifest(&PACKAGES.launcher);
    let program = manifest(&PACKAGES.program);
    assert!(fs::metadata(&PACKAGES.launcher).unwrap().len() < 20_000);
    assert_eq!(launcher["optionalDependencies"][program["name"].as_str().unwrap()], VERSION);
    for package in [launcher, program] {
        assert_eq!(package["version"], VERSION);
        assert!(package.get("scripts").is_none() && package.get("dependencies").is_none(), "{package}");
    }
}

#[test]
fn a_global_install_is_named_in_place_so_that_an_upgrade_reaches_the_hooks() {
    let scratch = machine(&["node", "npm"]);
    let prefix = scratch.top.to_str().unwrap();
    run(&scratch, &["npm", "install", "--global", "--prefix", prefix, &PACKAGES.launcher, &PACKAGES.program]).exits(0);

    run(&scratch, &["inforce", "install", "claude"]).exits(0);
    assert!(entries::program(&scratch, USER_SETTINGS).starts_with(scratch.top.join("lib/node_modules")));
    assert!(!scratch.path(COPY).exists());
    entries::assert_delivers(&scratch);

    let for_project = run(&scratch, &["inforce", "install", "claude", "--scope", "project"]).exits(0);
    assert!(for_project.err.contains("launcher"), "{for_project:?}");
    entries::assert_is_native(&entries::program(&scratch, PROJECT_SETTINGS));
}

#[test]
fn hooks_from_a_projects_dependency_outlive_its_node_modules() {
    let scratch = machine(&["node", "npm", "npx"]);
    scratch.write("package.json", "{}");
    run(&scratch, &["npm", "install", "--ignore-scripts", &PACKAGES.launcher, &PACKAGES.program]).exits(0);
    run(&scratch, &["npx", "inforce", "install", "claude"]).exits(0);
    fs::remove_dir_all(scratch.path("node_modules")).unwrap();
    entries::assert_outlives_caches(&scratch);
}

#[test]
fn hooks_from_npx_outlive_its_cache_in_both_scopes() {
    let scratch = machine(&["node", "npm", "npx"]);
    let npx = ["npx", "--yes", "--package", &PACKAGES.launcher, "--package", &PACKAGES.program, "inforce"];
    run(&scratch, &[&npx[..], &["install", "claude"]].concat()).exits(0);

    // npx puts an `inforce` on PATH, which no host would find.
    let for_project = run(&scratch, &[&npx[..], &["install", "claude", "--scope", "project"]].concat()).exits(0);
    assert!(for_project.err.contains("inforce is not on PATH"), "{for_project:?}");
    assert_eq!(entries::program(&scratch, PROJECT_SETTINGS), scratch.path(COPY));
    entries::assert_outlives_caches(&scratch);
}

fn from_a_registry(tools: &[&str], runner: &[&str]) {
    let scratch = machine(tools);
    scratch.write("~/.npmrc", format!("registry={}/\naudit=false\nupdate-notifier=false\n", *registry::ADDRESS));
    run(&scratch, &[runner, &["inforce", "install", "claude"]].concat()).exits(0);
    entries::assert_outlives_caches(&scratch);
}

#[test]
fn npx_brings_the_program_from_a_registry() {
    from_a_registry(&["node", "npm", "npx"], &["npx", "--yes"]);
}

#[test]
fn pnpm_dlx_brings_the_program_from_a_registry() {
    from_a_registry(&["node", "pnpm"], &["pnpm", "dlx"]);
}

#[test]
fn bunx_brings_the_program_from_a_registry() {
    from_a_registry(&["node", "bun"], &["bun", "x"]);
}

#[test]
fn the_release_builds_and_the_action_downloads_each_platform_that_the_launcher_depends_on() {
    let read = |file: &str| fs::read_to_string(format!("{ROOT}/{file}")).unwrap();
    let triples = |text: &str| -> std::collections::BTreeSet<String> {
        let triple = regex::Regex::new(r"\b(x86_64|aarch64)(-[a-z]+){2,3}").unwrap();
        triple.find_iter(text).map(|found| found.as_str().to_owned()).collect()
    };
    let platforms = triples(&read("packaging/npm/platforms.json"));
    assert_eq!(platforms.len(), manifest(&PACKAGES.launcher)["optionalDependencies"].as_object().unwrap().len());
    assert_eq!(triples(&read(".github/workflows/release.yml")), platforms);
    assert_eq!(triples(&read("scripts/action-install.sh")), platforms);
}
