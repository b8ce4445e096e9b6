//! A copy of `/sys/devices/system`: as a tar, as node_exporter's text archive, or as `grep -r .` prints it.

mod cpuinfo;
mod devices;
mod tree;

pub use devices::PCI_FILES;
pub use tree::{Tree, is_wanted};

use crate::Content;
use crate::file::File;
use crate::registry::{Format, Head, Open, Reading};
use crate::text::Text;
use crate::unpack::Stream;
use numalab_base::warning::Warning;
use numalab_base::{Problem, Result, limits};
use std::io::{self, Read};

pub const FORMAT: Format = Format {
    id: "sysfs",
    summary: "a tar of /sys/devices/system/node",
    sniff: |head| {
        let lists_file =
            |line: &str| listed(line).is_some_and(|(path, _)| is_wanted(path) && !path.ends_with("cpuinfo"));
        is_tar(head) || is_text_archive(head) || head.text.lines().take(2000).any(lists_file)
    },
    open: Open::AtOnce(read),
};

fn read(file: &mut File, head: &Head) -> Result<Reading> {
    let (mut tree, mut warnings) = (Tree::default(), Vec::new());
    if is_tar(head) {
        warnings.extend(read_tar(file, &mut tree)?);
    } else {
        let text = Text::new(file)?.whole(file, "a listing of sysfs", limits::MACHINE_BYTES)?;
        tree = if is_text_archive(head) { read_text_archive(&text) } else { Tree::of_listing(&text) };
    }
    let topology = tree.topology()?;
    warnings.extend(super::gaps(&topology));
    Ok((Content::Machine(topology), warnings))
}

fn is_tar(head: &Head) -> bool {
    head.unpacked.get(257..262) == Some(b"ustar")
}

pub fn is_text_archive(head: &Head) -> bool {
    head.text.lines().take(20).any(|line| line.starts_with("# ttar "))
}

/// Gives a warning if the archive breaks off.
fn read_tar(file: &mut File, tree: &mut Tree) -> Result<Option<Warning>> {
    let mut stream = Stream::new(file)?.take(limits::ARCHIVE_BYTES);
    let read = tar::Archive::new(&mut stream).entries().and_then(|mut entries| {
        entries.try_for_each(|entry| -> io::Result<()> {
            let entry = entry?;
            let (path, size, mut bytes) =
                (String::from_utf8_lossy(&entry.path_bytes()).into_owned(), entry.size(), Vec::new());
            if entry.header().entry_type().is_file() && is_wanted(&path) && size <= limits::TEXT_BYTES as u64
            {
                if (entry.take(size).read_to_end(&mut bytes)? as u64) < size {
                    return Err(io::ErrorKind::UnexpectedEof.into());
                }
                // sysfs calls every file a page long, and tar pads it with zeros.
                tree.add(&path, String::from_utf8_lossy(&bytes).trim_end_matches('\0'));
            }
            Ok(())
        })
    });
    if stream.limit() == 0 {
        let message =
            format!("an archive of sysfs may unpack to at most {} MiB", limits::ARCHIVE_BYTES >> 20);
        return Err(Problem::new(message).hint(tree::HINT));
    }
    Ok(read
        .is_err()
        .then(|| Warning::damage("The archive is cut off or damaged, so there may be more nodes.")))
}

fn read_text_archive(text: &str) -> Tree {
    let (mut tree, mut lines) = (Tree::default(), text.lines());
    while let Some(path) = lines.find_map(|line| line.strip_prefix("Path: ")) {
        let count = lines.next().and_then(|line| line.strip_prefix("Lines: ")?.parse().ok());
        for line in lines.by_ref().take(count.unwrap_or(0)) {
            tree.add(path, line.trim_end_matches("EOF"));
        }
    }
    tree
}

/// A line of `grep -H`, as the path and the file's line. A PCI address in the path has colons of its own.
pub fn listed(line: &str) -> Option<(&str, &str)> {
    let line = crate::prompt::unquoted(line);
    let name = line.split_whitespace().next()?.rfind('/').unwrap_or(0);
    let (path, rest) = line.split_at(name + line[name..].find(':')?);
    Some((path, &rest[1..]))
}

impl Tree {
    pub fn of_listing(text: &str) -> Self {
        let mut tree = Self::default();
        text.lines().filter_map(listed).for_each(|(path, line)| tree.add(path, line));
        tree
    }
}
