//! A folder of entries that any number of processes may share.
//!
//! No locks are needed. An entry's name is a digest of all that its contents depend on, so two
//! writers of one name write equally good contents; each is put in place by a rename; and each
//! starts with a checksum, so a damaged one is a miss. Failing to write is no error either: the
//! result is simply built again next time.

use std::cmp::Reverse;
use std::fs;
use std::hash::Hash;
use std::io::Write;
use std::path::PathBuf;

use memmap2::{Mmap, MmapOptions};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;
use treewright_generator::BUILD_ID;
use treewright_generator::inputs::Digest;

/// Every edit to a grammar adds an entry, so past these sizes the oldest are deleted.
const MAX_BYTES: u64 = 512 << 20;
const MAX_ENTRIES: usize = 2000;
const CHECKSUM_LEN: usize = 16;

pub(crate) struct Cache {
    dir: Option<PathBuf>,
    write_only: bool,
}

/// The file name of an entry.
pub(crate) struct Key(String);

impl Key {
    /// Another build of the generator never sees this entry.
    pub fn new(kind: &str, depends_on: impl Hash) -> Self {
        Self(format!(
            "{}.{kind}",
            Digest::of_value((BUILD_ID, depends_on))
        ))
    }

    fn is_key(name: &str) -> bool {
        name.split_once('.').is_some_and(|(digest, _)| {
            digest.len() == 32 && digest.bytes().all(|byte| byte.is_ascii_hexdigit())
        })
    }
}

/// An entry's file, whose checksum has been found right.
pub(crate) struct Contents<File = Vec<u8>>(File);

impl<File: AsRef<[u8]>> Contents<File> {
    fn checked(file: File) -> Option<Self> {
        let (checksum, contents) = file.as_ref().split_first_chunk::<CHECKSUM_LEN>()?;
        (Digest::of(contents).to_bytes() == *checksum).then_some(Self(file))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0.as_ref()[CHECKSUM_LEN..]
    }
}

impl Cache {
    pub fn new(dir: Option<PathBuf>, write_only: bool) -> Self {
        Self { dir, write_only }
    }

    /// An entry, if it is there and whole.
    pub fn get(&self, key: &Key) -> Option<Contents> {
        let bytes = fs::read(self.path_to_read(key)?).ok()?;
        Contents::checked(bytes)
    }

    /// The same without a copy, for a large entry.
    pub fn map(&self, key: &Key) -> Option<Contents<Mmap>> {
        let file = fs::File::open(self.path_to_read(key)?).ok()?;
        // SAFETY: an entry's file is replaced or deleted, but never written to. That is also what
        // loading a scanner's library from here relies on.
        Contents::checked(unsafe { MmapOptions::new().populate().map(&file) }.ok()?)
    }

    pub fn put(&self, key: &Key, contents: &[u8]) {
        self.put_plain(key, &[&Digest::of(contents).to_bytes(), contents]);
    }

    pub fn get_json<T: DeserializeOwned>(&self, key: &Key) -> Option<T> {
        serde_json::from_slice(self.get(key)?.bytes()).ok()
    }

    pub fn put_json(&self, key: &Key, value: &impl Serialize) {
        if let Ok(json) = serde_json::to_vec(value) {
            self.put(key, &json);
        }
    }

    /// Stores a file that the system has to read, such as a library, and gives its path. Having no
    /// room for a checksum, it is named by one.
    pub fn put_file(&self, kind: &str, contents: &[u8]) -> Option<PathBuf> {
        self.put_plain(&Key::new(kind, Digest::of(contents)), &[contents])
    }

    /// The path of the stored file whose contents have this digest.
    pub fn get_file(&self, kind: &str, digest: Digest) -> Option<PathBuf> {
        let path = self.path(&Key::new(kind, digest))?;
        (Digest::of(&fs::read(&path).ok()?) == digest).then_some(path)
    }

    fn path_to_read(&self, key: &Key) -> Option<PathBuf> {
        self.path(key).filter(|_| !self.write_only)
    }

    fn path(&self, key: &Key) -> Option<PathBuf> {
        Some(self.dir.as_ref()?.join(&key.0))
    }

    fn put_plain(&self, key: &Key, parts: &[&[u8]]) -> Option<PathBuf> {
        let (dir, path) = (self.dir.as_ref()?, self.path(key)?);
        fs::create_dir_all(dir).ok()?;
        self.prune(MAX_ENTRIES, MAX_BYTES);
        // With this prefix, a file that a killed process leaves behind is pruned like an entry.
        let mut file = NamedTempFile::with_prefix_in(format!("{}.", key.0), dir).ok()?;
        parts
            .iter()
            .try_for_each(|part| file.write_all(part))
            .ok()?;
        file.persist(&path).ok()?;
        Some(path)
    }

    fn prune(&self, max_entries: usize, max_bytes: u64) {
        let files = self.dir.iter().flat_map(fs::read_dir).flatten().flatten();
        let mut entries: Vec<_> = files
            .filter(|file| file.file_name().to_str().is_some_and(Key::is_key))
            .filter_map(|file| Some((file.metadata().ok()?, file.path())))
            .collect();
        entries.sort_by_key(|(metadata, _)| Reverse(metadata.modified().ok()));
        let mut bytes = 0;
        for (newer, (metadata, path)) in entries.iter().enumerate() {
            bytes += metadata.len();
            if newer >= max_entries || bytes > max_bytes {
                // Another process may have been quicker.
                let _ = fs::remove_file(path);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, SystemTime};

    use super::*;

    #[test]
    fn pruning_deletes_the_oldest_entries_and_nothing_else() {
        let dir = tempfile::tempdir().unwrap();
        let cache = Cache::new(Some(dir.path().to_owned()), false);
        let key = |age: u64| Key::new("test", age);
        for age in 0..4 {
            cache.put(&key(age), &[0; 84]);
            let file = fs::File::options()
                .write(true)
                .open(cache.path(&key(age)).unwrap());
            let time = SystemTime::now() - Duration::from_secs(100 * age);
            file.unwrap().set_modified(time).unwrap();
        }
        fs::write(dir.path().join("rust.so"), [0; 5000]).unwrap();
        let kept = || {
            (0..4)
                .filter(|&age| cache.get(&key(age)).is_some())
                .collect::<Vec<_>>()
        };

        cache.prune(3, 1000);
        assert_eq!(kept(), [0, 1, 2]);
        cache.prune(3, 250);
        assert_eq!(kept(), [0, 1]);
        assert!(dir.path().join("rust.so").exists());
    }
}
