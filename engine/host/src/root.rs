//! Where `/proc` and `/sys` are. Tests put a tree of their own there.

use std::fs;
use std::io::Read;
use std::path::PathBuf;

const CPUS: &str = "sys/devices/system/cpu";

#[derive(Debug, Clone)]
pub struct Root(pub PathBuf);

impl Default for Root {
    fn default() -> Self {
        Self("/".into())
    }
}

impl Root {
    pub fn path(&self, path: &str) -> PathBuf {
        self.0.join(path.trim_start_matches('/'))
    }

    /// A process may give itself a name that is not UTF-8.
    pub fn text(&self, path: &str) -> Option<String> {
        let mut bytes = Vec::with_capacity(4096);
        // `take` hides the file's size, which costs two calls to ask and is always 0 here.
        fs::File::open(self.path(path)).ok()?.take(u64::MAX).read_to_end(&mut bytes).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    pub fn value<T: std::str::FromStr>(&self, path: &str) -> Option<T> {
        self.text(path)?.trim().parse().ok()
    }

    /// The `status` in a folder of `/proc`, without its first line. That is the name, which could imitate any other.
    pub fn status(&self, folder: &str) -> Option<String> {
        Some(self.text(&format!("{folder}/status"))?.split_once('\n')?.1.into())
    }

    pub fn cpu_file(&self, cpu: u32, file: &str) -> Option<String> {
        self.text(&format!("{CPUS}/cpu{cpu}/{file}"))
    }

    pub fn socket_of(&self, cpu: u32) -> Option<u32> {
        self.cpu_file(cpu, "topology/physical_package_id")?.trim().parse().ok()
    }

    /// The index and the bytes of each cache that the CPU has.
    pub fn caches_of(&self, cpu: u32) -> impl Iterator<Item = (u32, u64)> {
        self.numbered(&format!("{CPUS}/cpu{cpu}/cache"), "index").into_iter().filter_map(move |index| {
            let size = self.cpu_file(cpu, &format!("cache/index{index}/size"))?;
            Some((index, size.trim().strip_suffix('K')?.parse::<u64>().ok()? << 10))
        })
    }

    /// The major and minor version of Linux.
    pub fn kernel(&self) -> Option<(u32, u32)> {
        numalab_readers::perf::kernel_version(&self.text("proc/sys/kernel/osrelease")?)
    }

    /// Of this process.
    pub fn is_superuser(&self) -> bool {
        self.text("proc/self/status").and_then(|status| number_after(&status, "Uid:")) == Some(0)
    }

    pub fn names(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten().flatten();
        let mut names = Vec::from_iter(entries.filter_map(|entry| entry.file_name().into_string().ok()));
        names.sort();
        names
    }

    /// The numbers of the entries called `prefix` and a number, ascending.
    pub fn numbered(&self, folder: &str, prefix: &str) -> Vec<u32> {
        let names = self.names(folder);
        let mut ids = Vec::from_iter(names.iter().filter_map(|name| name.strip_prefix(prefix)?.parse().ok()));
        ids.sort_unstable();
        ids
    }
}

/// The word after the word `key`, as in `meminfo`, `vmstat` and `status`.
pub fn word_after<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let mut places = text.match_indices(key).map(|(at, _)| (&text[..at], &text[at + key.len()..]));
    let (_, rest) = places.find(|(before, rest)| {
        before.chars().next_back().is_none_or(|c| c == '\n' || c == ' ') && rest.starts_with([' ', '\t'])
    })?;
    rest.lines().next()?.split_whitespace().next()
}

pub fn number_after(text: &str, key: &str) -> Option<u64> {
    word_after(text, key)?.parse().ok()
}

pub fn kib_after(text: &str, key: &str) -> Option<u64> {
    number_after(text, key)?.checked_mul(1024)
}
