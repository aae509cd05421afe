//! Cuts this process and its children off from every network but loopback, and keeps track of the children so that they
//! can be ended.

use std::path::Path;

/// Moves this process into a new network namespace, or returns why it could not. It must be called before any thread is
/// started.
///
/// Anyone but root needs a user namespace for that, in which root's files seem to belong to nobody. Some hosts then skip
/// the administrator's settings. So if `roots_folder` is given, the user is root in the namespace, and a copy of that
/// folder is made in `scratch` and mounted over it.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
pub fn isolate(roots_folder: Option<&Path>, scratch: &Path) -> Result<(), String> {
    use std::io::Error;
    use std::os::fd::AsRawFd;

    let (user, group) = (rustix::process::geteuid().as_raw(), rustix::process::getegid().as_raw());
    // Orphans become our children, so that `end_descendants` finds those that left their group.
    let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
    // SAFETY: the call takes no pointer, and these flags leave memory and descriptors alone.
    let unshare = |flags| unsafe { libc::unshare(flags) } == 0;
    if !unshare(libc::CLONE_NEWNET) {
        if !unshare(libc::CLONE_NEWUSER | libc::CLONE_NEWNET) {
            return Err(format!("this system allows no network namespace ({})", Error::last_os_error()));
        }
        let (inner_user, inner_group) = if roots_folder.is_some() { (0, 0) } else { (user, group) };
        let maps = [
            ("setgroups", "deny".to_owned()),
            ("uid_map", format!("{inner_user} {user} 1")),
            ("gid_map", format!("{inner_group} {group} 1")),
        ];
        maps.iter()
            .try_for_each(|(name, map)| std::fs::write(format!("/proc/self/{name}"), map))
            .map_err(|cause| cause.to_string())?;
        if let Some(folder) = roots_folder
            && unshare(libc::CLONE_NEWNS)
        {
            // If this fails, the host skips the files, and the probe shows which rules are then missing.
            let _ = mount_a_copy(folder, &scratch.join("administrator"));
        }
    }
    let socket = std::os::unix::net::UnixDatagram::unbound().map_err(|cause| cause.to_string())?;
    // SAFETY: zeroes are a valid `ifreq`, and it outlives the call that reads it.
    let raised = unsafe {
        let mut request: libc::ifreq = std::mem::zeroed();
        request.ifr_name[..2].copy_from_slice(&[b'l' as libc::c_char, b'o' as libc::c_char]);
        request.ifr_ifru.ifru_flags = (libc::IFF_UP | libc::IFF_RUNNING) as libc::c_short;
        libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request) == 0
    };
    if raised { Ok(()) } else { Err(format!("loopback cannot be raised ({})", Error::last_os_error())) }
}

/// Copies a folder's files with their modes, and mounts the copy in the folder's place.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn mount_a_copy(folder: &Path, copy: &Path) -> std::io::Result<()> {
    use std::ffi::CString;
    use std::os::unix::ffi::OsStrExt;

    use crate::base::files;

    for file in files::below(folder, usize::MAX) {
        let copied = copy.join(file.strip_prefix(folder).map_err(std::io::Error::other)?);
        files::create_private_folder(copied.parent().unwrap_or(copy))?;
        std::fs::copy(&file, copied)?;
    }
    let (source, target) = (CString::new(copy.as_os_str().as_bytes())?, CString::new(folder.as_os_str().as_bytes())?);
    // SAFETY: both strings outlive the call, and a bind mount reads neither of the null pointers.
    let status =
        unsafe { libc::mount(source.as_ptr(), target.as_ptr(), std::ptr::null(), libc::MS_BIND, std::ptr::null()) };
    if status == 0 { Ok(()) } else { Err(std::io::Error::last_os_error()) }
}

#[cfg(not(target_os = "linux"))]
pub fn isolate(_roots_folder: Option<&Path>, _scratch: &Path) -> Result<(), String> {
    Err("only Linux has network namespaces".to_owned())
}

/// Ends every process that this one started, directly or not.
#[cfg(target_os = "linux")]
pub fn end_descendants() {
    use rustix::process::{Pid, Signal, WaitOptions};

    let own = std::process::id().to_string();
    let is_child = |pid: &String| {
        let status = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
        status.rsplit(')').next().and_then(|fields| fields.split_whitespace().nth(1)) == Some(&own)
    };
    // Each round orphans the next generation, which then become our children.
    for _ in 0..100 {
        let names = crate::base::files::entries("/proc".as_ref()).into_iter().map(|(name, _)| name);
        let children: Vec<Pid> = names.filter(is_child).filter_map(|pid| Pid::from_raw(pid.parse().ok()?)).collect();
        if children.is_empty() {
            return;
        }
        for child in children {
            let _ = rustix::process::kill_process(child, Signal::KILL);
            let _ = rustix::process::waitpid(Some(child), WaitOptions::empty());
        }
    }
}

/// Does nothing, because on other systems we can only end the host's process group.
#[cfg(not(target_os = "linux"))]
pub fn end_descendants() {}
