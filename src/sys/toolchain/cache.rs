//! Folders of generated files that are kept between runs. What is in them ends up in the user's programs, so one is
//! used only if nobody else can have written it and its checksum holds.

use std::fs::{self, DirBuilder, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, io};

use super::{Error, Result, scratch_in};

const CHECKSUM: &str = "checksum";
const PRIVATE: u32 = 0o700;
const LONGEST_UNUSED: Duration = Duration::from_secs(7 * 24 * 60 * 60);

pub(crate) struct Cache {
    /// The user's cache, or why there is none to use.
    pub(crate) home: std::result::Result<PathBuf, String>,
    /// Serves instead, for one run.
    scratch: PathBuf,
    user: u32,
}

impl Cache {
    /// `scratch` is a folder that this process has made.
    pub(super) fn open(scratch: &Path) -> Result<Cache> {
        let user = fs::metadata(scratch).map_err(Error::io("read", scratch))?.uid();
        Ok(Cache { home: trusted_home(user), scratch: scratch.to_owned(), user })
    }

    /// The folder for `key`, which must cover all that its contents depend on. If there is none, `fill` writes them.
    pub(crate) fn folder(&self, name: &str, key: impl Hash, fill: impl Fn(&Path) -> Result<()>) -> Result<PathBuf> {
        let name = folder_name(name, key);
        let kept = self.home.as_ref().ok().and_then(|home| self.folder_in(home, &name, &fill).ok());
        kept.map_or_else(|| self.folder_in(&self.scratch, &name, &fill), Ok)
    }

    /// The folder for `key`, if an earlier run has left one. This counts as a use of it.
    pub(crate) fn find(&self, name: &str, key: impl Hash) -> Option<PathBuf> {
        let folder = Some(self.home.as_ref().ok()?.join(folder_name(name, key))).filter(|it| self.is_sound(it))?;
        _ = File::open(&folder).and_then(|folder| folder.set_modified(SystemTime::now()));
        Some(folder)
    }

    /// Removes the folders called `name` that nothing has [found](Self::find) for a while.
    pub(crate) fn remove_unused(&self, name: &str) {
        let is_old = |time: SystemTime| time.elapsed().is_ok_and(|age| age > LONGEST_UNUSED);
        for entry in self.home.iter().flat_map(fs::read_dir).flatten().flatten() {
            let key =
                entry.file_name().to_str().and_then(|it| Some(it.strip_prefix(name)?.strip_prefix('-')?.to_owned()));
            let is_ours = key.is_some_and(|key| key.len() == 16 && u64::from_str_radix(&key, 16).is_ok());
            if is_ours && entry.metadata().and_then(|it| it.modified()).is_ok_and(is_old) {
                _ = fs::remove_dir_all(entry.path());
            }
        }
    }

    fn folder_in(&self, parent: &Path, name: &str, fill: impl Fn(&Path) -> Result<()>) -> Result<PathBuf> {
        let folder = parent.join(name);
        if self.is_sound(&folder) {
            return Ok(folder);
        }
        // The compilers of a parallel build take turns. Where folders cannot be locked they race, to the same end.
        let _turn = File::open(parent).inspect(|parent| _ = parent.lock());
        if !self.is_sound(&folder) {
            let draft = scratch_in(parent)?;
            fill(draft.path())?;
            let seal = checksum(draft.path()).and_then(|sum| fs::write(draft.path().join(CHECKSUM), sum));
            seal.map_err(Error::io("write to", parent))?;
            if !self.is_sound(&folder) {
                _ = fs::remove_dir_all(&folder);
                draft.persist(&folder).map_err(Error::io("make", &folder))?;
            }
        }
        Ok(folder)
    }

    fn is_sound(&self, folder: &Path) -> bool {
        let is_private = |it: fs::Metadata| it.is_dir() && it.uid() == self.user && it.mode() & 0o777 == PRIVATE;
        fs::symlink_metadata(folder).is_ok_and(is_private)
            && checksum(folder).is_ok_and(|sum| fs::read_to_string(folder.join(CHECKSUM)).is_ok_and(|old| old == sum))
    }
}

fn folder_name(name: &str, key: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    format!("{name}-{:016x}", hasher.finish())
}

fn trusted_home(user: u32) -> std::result::Result<PathBuf, String> {
    let folder = |variable| env::var_os(variable).and_then(|path| std::path::absolute(path).ok());
    let user_cache = || folder("XDG_CACHE_HOME").or_else(|| Some(folder("HOME")?.join(".cache")));
    let home = folder("ACCOLADE_CACHE").or_else(|| Some(user_cache()?.join("accolade"))).ok_or("HOME is not set")?;
    let made = DirBuilder::new().recursive(true).mode(PRIVATE).create(&home).and_then(|()| home.canonicalize());
    let home = made.map_err(Error::io("make", &home)).map_err(|error| error.to_string())?;
    match home.ancestors().find(|folder| !fs::metadata(folder).is_ok_and(|folder| is_safe(&folder, user))) {
        Some(open) => Err(format!("other users can write to `{}`", open.display())),
        None => Ok(home),
    }
}

/// Whether only `user` and root can replace the user's entries in a folder.
fn is_safe(folder: &fs::Metadata, user: u32) -> bool {
    const STICKY: u32 = 0o1000;
    // Many systems give each user a group of their own, with the user's number, and let that group write.
    let others = if folder.gid() == user { 0o002 } else { 0o022 };
    [0, user].contains(&folder.uid()) && (folder.mode() & others == 0 || folder.mode() & STICKY != 0)
}

/// Of the names and contents of the files below `folder`.
fn checksum(folder: &Path) -> io::Result<String> {
    let mut entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    let mut hasher = DefaultHasher::new();
    for entry in entries.iter().filter(|entry| entry.file_name() != CHECKSUM) {
        let contents =
            if entry.file_type()?.is_dir() { checksum(&entry.path())?.into() } else { fs::read(entry.path())? };
        (entry.file_name(), contents).hash(&mut hasher);
    }
    Ok(format!("{:016x}\n", hasher.finish()))
}
