//! The story's folder. Nothing outside it is read or written, even through a link.

use crate::files;
use crate::limits::watchdog;
use nfg::workbench::Folder;
use nfg::{Files, medium_type};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;
use walkdir::WalkDir;

#[derive(Clone)]
pub struct StoryFolder {
    root: PathBuf,
}

impl StoryFolder {
    pub fn around(story: &Path) -> io::Result<StoryFolder> {
        Ok(StoryFolder { root: std::path::absolute(story)?.with_file_name("").canonicalize()? })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    fn inside(&self, path: &Path) -> io::Result<PathBuf> {
        let real = self.root.join(path).canonicalize()?;
        if real.starts_with(&self.root) { Ok(real) } else { Err(io::Error::other("it is outside the story's folder")) }
    }

    /// Where a file really is. A link must not pass one kind of file off as another.
    fn file(&self, path: &Path) -> io::Result<PathBuf> {
        let (real, kind) =
            (self.inside(path)?, |path: &Path| path.extension().map(|ending| ending.to_ascii_lowercase()));
        if real.is_file() && kind(&real) == kind(path) {
            Ok(real)
        } else {
            Err(io::Error::other("it is not a file of that kind"))
        }
    }

    pub fn open(&self, name: &str) -> io::Result<File> {
        File::open(self.file(name.as_ref())?)
    }

    pub fn has(&self, name: &str) -> bool {
        self.path(name).symlink_metadata().is_ok()
    }

    pub fn stories(&self) -> Vec<String> {
        self.names(1)
            .filter(|name| files::ENDINGS.iter().any(|ending| files::has_ending(name.as_ref(), ending)))
            .collect()
    }

    fn names(&self, depth: usize) -> impl Iterator<Item = String> {
        /// A story may be kept in a folder that has very much else.
        const MOST: usize = 10_000;
        let paths = files::walk(WalkDir::new(&self.root).max_depth(depth)).take(MOST).filter(|path| path.is_file());
        paths.filter_map(|path| {
            Some(path.strip_prefix(&self.root).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
        })
    }

    /// A finished copy beside where a file is or will be, and that place.
    fn prepare(&self, name: &str, bytes: &[u8]) -> io::Result<(NamedTempFile, PathBuf)> {
        let (path, mut builder) = (Path::new(name), tempfile::Builder::new());
        let target = match path.file_name() {
            Some(own) if !self.has(name) => self.inside(&path.with_file_name(""))?.join(own),
            _ => self.file(path)?,
        };
        let permissions = fs::metadata(&target).ok().map(|old| old.permissions());
        if permissions.as_ref().is_some_and(|permissions| permissions.readonly()) {
            return Err(io::Error::other(format!("{name} is read-only")));
        }
        let mut copy = builder.prefix(".nfg-").make_in(target.with_file_name(""), |path| File::create_new(path))?;
        permissions.into_iter().try_for_each(|permissions| copy.as_file().set_permissions(permissions))?;
        copy.write_all(bytes)?;
        copy.as_file().sync_data()?;
        Ok((copy, target))
    }

    /// Fails if there is such a file.
    pub fn create(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        watchdog::unbroken(|| {
            let (copy, target) = self.prepare(name, bytes)?;
            copy.persist_noclobber(target).map(drop).map_err(|failure| failure.error)
        })
    }

    /// Keeps a copy of a picture, a sound or a film, and returns its name.
    pub fn add_medium(&self, name: &str, bytes: &[u8]) -> io::Result<String> {
        let is_plain = |c: char| c.is_alphanumeric() || "._- ".contains(c);
        let name = name.replace(|c| !is_plain(c), "_");
        let (stem, ending) = name.trim_start_matches('.').rsplit_once('.').unwrap_or_default();
        if medium_type(&format!("{stem}.{ending}")).is_none() {
            return Err(io::Error::other("it is not a picture, a sound or a film"));
        } else if !self.has("media") {
            fs::create_dir(self.path("media"))?;
        }
        let mut names = [String::new()]
            .into_iter()
            .chain((2..).map(|number| format!("-{number}")))
            .map(|number| format!("media/{stem}{number}.{ending}"));
        let name = names.find(|name| !self.has(name)).unwrap_or_default();
        self.create(&name, bytes).map(|()| name)
    }
}

impl Files for StoryFolder {
    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        self.inside(path)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        files::within_reason(File::open(self.file(path)?)?)
    }
}

impl Folder for StoryFolder {
    /// All are made ready before any takes its place.
    fn write(&self, files: &[(&str, &str)], is_wanted: &dyn Fn() -> bool) -> io::Result<bool> {
        watchdog::unbroken(|| {
            let copies: Vec<_> =
                files.iter().map(|(name, text)| self.prepare(name, text.as_bytes())).collect::<Result<_, _>>()?;
            if !is_wanted() {
                return Ok(false);
            }
            for (copy, target) in copies {
                copy.persist(&target).map_err(|failure| failure.error)?;
                // Not every system can sync a folder.
                _ = File::open(target.with_file_name("")).and_then(|folder| folder.sync_all());
            }
            Ok(true)
        })
    }

    fn media(&self) -> Vec<String> {
        self.names(4).filter(|name| medium_type(name).is_some()).collect()
    }
}
