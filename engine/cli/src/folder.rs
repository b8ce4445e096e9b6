//! A folder, which can only be a copy of sysfs, as the text that `grep -r` would print of it.

use numalab_host::device_files;
use numalab_host::root::Root;
use numalab_readers::is_sysfs_file;
use std::io::{self, Read};
use std::path::Path;

/// Where the nodes may lie within it.
const ROOTS: [&str; 5] = ["sys/devices/system/node", "devices/system/node", "system/node", "node", "."];
const FILE_BYTES: u64 = 1 << 16;

pub fn listing(folder: &Path) -> io::Result<Vec<u8>> {
    for root in ROOTS.map(|root| folder.join(root)) {
        let mut text = String::new();
        for node in root.read_dir().into_iter().flatten().flatten() {
            let files = node.path().read_dir().into_iter().flatten().flatten();
            for file in files {
                let name = format!("{}/{}", node.file_name().display(), file.file_name().display());
                add(&name, &file.path(), &mut text)?;
            }
        }
        if text.starts_with("node") {
            add("cpu/online", &root.join("../cpu/online"), &mut text)?;
            add("cpuinfo", &folder.join("cpuinfo"), &mut text)?;
            // Only a whole path shows where its own /proc would be. That of this host must not name another's CPU.
            if root.canonicalize()?.ends_with(ROOTS[0]) {
                let top = Root(root.join("../../../.."));
                add("cpuinfo", &top.path("proc/cpuinfo"), &mut text)?;
                device_files(&top).iter().try_for_each(|path| add(path, &top.path(path), &mut text))?;
            }
            return Ok(text.into_bytes());
        }
    }
    Err(io::Error::other("this is a folder. Name a file, or a copy of /sys/devices/system/node"))
}

fn add(name: &str, file: &Path, text: &mut String) -> io::Result<()> {
    if is_sysfs_file(name) && file.is_file() {
        let mut content = String::new();
        std::fs::File::open(file)?.take(FILE_BYTES).read_to_string(&mut content)?;
        // The list of a node without CPUs is empty, and must still be seen.
        content
            .trim_end_matches(['\0', '\n'])
            .split('\n')
            .for_each(|line| text.extend([name, ":", line, "\n"]));
    }
    Ok(())
}
