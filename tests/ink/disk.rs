//! The files of a story, for the tests and the benchmark.

use nfg::Files;
use std::path::{Path, PathBuf};
use std::{fs, io};

pub struct Disk;

impl Files for Disk {
    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        fs::read(path)
    }
}
