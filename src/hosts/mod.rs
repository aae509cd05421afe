//! Each supported host has a folder here that translates between it and inforce. None of them decides which rules to
//! send.
//!
//! To add a host, add a folder and put its name in the base module's list of hosts. Nothing outside that folder tests
//! its name. Its `mod` line is written out, because rustfmt skips a module that a macro declares.
//!
//! In a host's folder, `about.rs` has the basic facts, `hooks.rs` the table of events, and `tools.rs` the table of
//! tools. `setup.rs` installs the hooks, `loads.rs` models what the host loads, and `script.rs` drives the real host.

mod claude;
mod cline;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod grok;
mod guests;
pub mod installation;
mod kilo;
mod kimi;
mod opencode;
mod pi;
mod qwen;
pub mod recipients;
mod shared;
mod vscode;

use std::path::PathBuf;

use serde_json::Value;

pub use self::shared::hooks::payload::Payload;
pub use self::shared::hooks::protocol;
use self::shared::hooks::protocol::Protocol;
use self::shared::install::launch::{Launch, Launched};
use self::shared::install::managed::Managed;
pub use self::shared::install::obstacle::{Hindrance, Obstacle};
use self::shared::install::setup::{ProjectHooks, Setup};
pub use self::shared::install::{edit, lasting, launch, managed, program, setup, version};
use self::shared::script::Script;
use self::shared::skill_flags::Flag;
pub use self::shared::{script, skill_flags, skill_flaws};
use crate::base::{Error, Result, User, hosts, text};
use crate::delivery::{Capabilities, Event, Native, Reach, Reply};
use crate::repo::Project;
use crate::rules::Rule;

macro_rules! as_hosts {
    ($($name:ident),*) => {
        [$(&$name::HOST),*]
    };
}

pub static ALL: [&Host; hosts::COUNT] = hosts::with_host_names!(as_hosts);

/// These programs run another host's entries, and we have measured them. Each uses that host's name.
pub static BORROWERS: [&Host; 1] = [&grok::HOST];

/// Builds the model of what a host loads by itself at one place.
type Model = for<'a> fn(Place<'a>) -> Box<dyn Native + 'a>;

/// A host consists of its tables and two pieces of code: the model of what it loads, and the script that drives it.
pub struct Host {
    pub about: &'static About,
    pub protocol: &'static Protocol,
    pub installer: &'static Installer,
    /// This is `None` for a host in which an administrator cannot set hooks for all users.
    pub managed: Option<&'static Managed>,
    model: Model,
    /// This is `None` for a host that cannot run without an account.
    pub script: Option<&'static dyn Script>,
    /// If a host's major versions differ, each has its own tables here, oldest first. They all share the host's name.
    majors: &'static [&'static Host],
}

impl Host {
    /// Returns the model of what the host loads by itself at this place.
    pub fn native<'a>(&self, place: Place<'a>) -> Box<dyn Native + 'a> {
        (self.on_machine(place.user).model)(place)
    }

    /// Returns the tables of each major version that we know.
    pub fn majors(&self) -> Vec<&Self> {
        if self.majors.is_empty() { vec![self] } else { self.majors.to_vec() }
    }

    /// Returns the tables for the version on the user's `PATH`.
    ///
    /// This may run the host's program, so a hook never calls it on a listed host. In a hook, [`caller`] has already
    /// chosen a major version.
    pub fn on_machine(&self, user: &User) -> &Self {
        if self.majors.is_empty() {
            return self;
        }
        self.for_major(version::of(self, user).as_deref().and_then(version::major))
    }

    /// Returns the newest tables that are not newer than this major version, or else the oldest.
    fn for_major(&self, major: Option<u64>) -> &Self {
        let majors = self.majors();
        majors.iter().rfind(|host| host.measured_major() <= major).unwrap_or(&majors[0])
    }

    fn measured_major(&self) -> Option<u64> {
        version::major(self.about.measured?.1)
    }

    pub fn name(&self) -> &'static str {
        self.about.name
    }

    /// Returns a name that also tells a borrower from the host whose entries it runs.
    pub fn own_name(&self) -> &'static str {
        let is_listed = ALL.iter().any(|host| host.about.title == self.about.title);
        if is_listed { self.name() } else { self.about.programs.first().copied().unwrap_or(self.name()) }
    }

    /// Returns the host's folder in the user's home.
    pub fn home(&self, user: &User) -> Option<PathBuf> {
        (self.about.home)(user)
    }

    pub fn program(&self, user: &User) -> Option<PathBuf> {
        self.about.programs.iter().find_map(|name| user.program(name))
    }

    pub fn is_found(&self, user: &User) -> bool {
        let signs = self.about.signs.unwrap_or(self.about.programs);
        signs.iter().any(|name| user.program(name).is_some()) || self.home(user).is_some_and(|home| home.is_dir())
    }

    /// Parses a payload into an event. Returns `None` for an event that we ignore.
    pub fn event(&self, payload: &Payload<'_>) -> Option<Event> {
        self.protocol.event(payload, &ALL.map(|host| host.protocol))
    }

    /// Counts the conversation's rewinds, for an event with a `prompt_id`. This may read a whole log, so it is called
    /// only once per prompt.
    pub fn rewinds(&self, payload: &Payload<'_>) -> Option<usize> {
        self.protocol.rewinds.and_then(|count| count(payload))
    }

    /// Checks whether a reply to this payload can carry a notice for the user.
    pub fn shows_notice(&self, payload: &Payload<'_>) -> bool {
        self.protocol.hook(payload).is_some_and(|hook| hook.shows_notice)
    }

    /// Returns everything that a hook prints: the reply, and a notice for the user if the host can show one.
    pub fn output(&self, payload: &Payload<'_>, reply: &Reply, notice: Option<&str>) -> Option<String> {
        let shown = if self.shows_notice(payload) { notice } else { None };
        (self.protocol.print)(payload, reply, shown)
    }

    pub fn has_project_hooks(&self) -> bool {
        self.installer.project_hooks.is_some()
    }

    /// Checks whether the administrator's file on this machine has our entries.
    pub fn has_managed_hooks(&self) -> bool {
        self.managed.is_some_and(|managed| managed.is_installed(self.name()))
    }

    /// Returns what prevents the hooks of `inforce run` from running here.
    pub fn obstacles_of_run(&self, place: Place<'_>) -> Vec<Obstacle> {
        let mut obstacles = (self.on_machine(place.user).installer.obstacles)(place);
        obstacles.retain(|obstacle| obstacle.cause != Hindrance::SettingForEntries);
        obstacles
    }

    /// Returns what prevents the installed hooks from running here.
    pub fn obstacles_of_install(&'static self, place: Place<'_>) -> Vec<Obstacle> {
        let mut obstacles = (self.on_machine(place.user).installer.obstacles)(place);
        obstacles.extend(setup::project_obstacle(self, place));
        let Some(managed) = self.managed.filter(|_| self.has_managed_hooks()) else { return obstacles };
        match managed.why_unread(place.user) {
            // A setting that stops only the entries of the user or the project no longer matters.
            None => obstacles.retain(|obstacle| obstacle.cause != Hindrance::SettingForEntries),
            Some(_) if setup::has_user_entries(self, place) || setup::has_project_entries(self, place) => {}
            Some(unread) => obstacles.push(unread),
        }
        obstacles
    }

    /// Returns which agents a text given at this launch would reach, or `None` if the host cannot take one.
    pub fn launch_reach(&self, arguments: &[String]) -> Option<Reach> {
        (self.installer.launch_reach)(arguments)
    }

    pub fn launch(&self, launch: &Launch<'_>) -> Result<Launched> {
        (self.on_machine(launch.place.user).installer.launch)(launch)
    }
}

pub struct About {
    pub name: &'static str,
    pub title: &'static str,
    /// The host's program may be on `PATH` under any of these names.
    pub programs: &'static [&'static str],
    /// These programs show that the host is installed. `None` means the same as `programs`.
    pub signs: Option<&'static [&'static str]>,
    /// This names the npm package, and the version on which every fact in the host's folder was observed.
    pub measured: Option<(&'static str, &'static str)>,
    /// Returns the host's folder in the user's home.
    pub home: fn(&User) -> Option<PathBuf>,
    pub capabilities: Capabilities,
    /// This environment variable tells a hook where the session started.
    pub start_variable: Option<&'static str>,
    /// The host lists the skills in these project folders. `skills sync` links into the first.
    pub skill_folders: &'static [&'static str],
    /// This flag tells the host that only a person may invoke a skill.
    pub manual_flag: Option<Flag>,
    /// The host never lists a skill whose `type` is one of these.
    pub unlisted_skill_types: &'static [&'static str],
    /// If this is true, `inforce export` writes for the host when no host is named.
    pub is_export_default: bool,
}

/// Describes how our hooks get into a host, either permanently or for one run.
pub struct Installer {
    /// Adds our entries to the host's settings or removes them, as the setup asks.
    pub register: fn(&mut Setup<'_>) -> Result<()>,
    pub project_hooks: Option<ProjectHooks>,
    pub obstacles: fn(Place<'_>) -> Vec<Obstacle>,
    pub launch: fn(&Launch<'_>) -> Result<Launched>,
    pub launch_reach: fn(&[String]) -> Option<Reach>,
}

/// Describes where a host runs.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub project: &'a Project,
    pub user: &'a User,
    /// The host's process started at this Unix time, in milliseconds. Some hosts read path rules only at startup.
    pub since: u64,
    /// These rules have just been read. A host's model may go by their frontmatter, and leave their files unread.
    pub known_rules: &'a [Rule],
}

impl<'a> Place<'a> {
    /// Returns the place for a session that would start now.
    pub fn new(project: &'a Project, user: &'a User) -> Self {
        Self { project, user, since: u64::MAX, known_rules: &[] }
    }
}

/// Returns the host that sent a payload to an entry that was installed for `named`.
pub fn caller(named: &'static Host, payload: &Value, user: &User) -> &'static Host {
    let is_caller = |host: &&Host| {
        let guest = host.protocol.guest.as_ref();
        guest.is_some_and(|guest| guest.of == named.name() && (guest.recognises)(payload))
    };
    let host = guests::caller(named, payload, user, ALL.into_iter().rfind(is_caller));
    // Our plugins say which major version has loaded them.
    host.for_major(payload["host_major"].as_u64())
}

/// Returns every program that has a pinned version: each major version of each host, and the programs that run another
/// host's entries.
pub fn pinned() -> impl Iterator<Item = &'static Host> {
    ALL.into_iter().flat_map(Host::majors).chain(BORROWERS).filter(|host| host.about.measured.is_some())
}

/// Returns the listed hosts, and then the programs that run their entries.
pub fn with_borrowers() -> impl Iterator<Item = &'static Host> {
    ALL.into_iter().chain(BORROWERS).chain([&vscode::HOST])
}

/// Returns the policies that keep other programs on this machine from running this host's entries.
pub fn obstacles_of_borrowers(host: &Host, user: &User) -> Vec<Error> {
    let found = [(&grok::HOST, grok::managed::obstacle(user)), (&vscode::HOST, vscode::policy::obstacle())];
    found.into_iter().filter(|(borrower, _)| borrower.name() == host.name()).filter_map(|(_, error)| error).collect()
}

/// Returns the policy that keeps `inforce run` from starting a host in which installed hooks work.
pub fn obstacle_of_launch(host: &Host) -> Option<Error> {
    if host.name() == claude::HOST.name() { claude::settings::check_sideloading().err() } else { None }
}

/// Returns notes for the user about other programs on this machine that also run this host's entries.
pub fn notes_on_borrowers(host: &Host, user: &User) -> Vec<String> {
    let found = BORROWERS.into_iter().filter(|borrower| borrower.name() == host.name() && borrower.is_found(user));
    let note = |borrower: &Host| {
        format!(
            "{} runs the hooks of {} too. Guards hold there, but rules do not arrive at the start or before a write: \
             they come only after a tool call has run",
            borrower.about.title, host.about.title
        )
    };
    found.map(note).collect()
}

pub fn named(name: &str) -> Result<&'static Host> {
    let is_named = |host: &&Host| {
        host.name().eq_ignore_ascii_case(name) || host.about.title.replace(' ', "-").eq_ignore_ascii_case(name)
    };
    ALL.into_iter().find(is_named).ok_or_else(|| {
        let names = ALL.map(Host::name);
        let near = text::nearest(name, names).map(|near| format!("did you mean `{near}`? ")).unwrap_or_default();
        Error::new(format!("there is no host `{name}`")).help(format!("{near}the hosts are {}", names.join(", ")))
    })
}
