#![allow(unsafe_code)]

use super::Subject;
use crate::kernel::ATTRIBUTE_BYTES;
use perf_event::events::Software;
use perf_event::{Builder, Counter, Sampler};
use std::fs::{File, Metadata};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::process::Child;
use std::time::Duration;

/// `_IO('$', 5)`, which differs on some architectures.
const SET_OUTPUT: libc::Ioctl = libc::_IO(b'$' as u32, 5);

pub struct Handle(Counter);

impl Handle {
    pub fn open(
        attributes: &[u8; ATTRIBUTE_BYTES],
        subject: Subject,
        cpu: u32,
        leader: Option<&mut Handle>,
    ) -> io::Result<Self> {
        let mut builder = Builder::new(Software::DUMMY);
        let target = builder.attrs_mut();
        assert!(size_of_val(target) >= ATTRIBUTE_BYTES);
        // SAFETY: `perf_event_attr` is plain integers, and at least this long.
        unsafe {
            std::ptr::copy_nonoverlapping(
                attributes.as_ptr(),
                std::ptr::from_mut(target).cast(),
                ATTRIBUTE_BYTES,
            )
        };
        match subject {
            Subject::Own => builder.observe_self(),
            Subject::Thread(tid) => builder.observe_pid(tid as i32),
            Subject::Everyone => builder.any_pid(),
        };
        builder.one_cpu(cpu as usize);
        leader.map_or_else(|| builder.build(), |leader| builder.build_with_group(&mut leader.0)).map(Self)
    }

    pub fn id(&self) -> u64 {
        self.0.id()
    }

    /// Also in the threads that have inherited it. That fails only for an event that is gone.
    pub fn turn(&mut self, on: bool) {
        _ = if on { self.0.enable() } else { self.0.disable() };
    }

    /// The count, and the nanoseconds for which it was enabled and for which it ran.
    pub fn read(&mut self) -> io::Result<[u64; 3]> {
        let read = self.0.read_count_and_time()?;
        Ok([read.count, read.time_enabled, read.time_running])
    }

    pub fn into_ring(self, bytes: usize) -> io::Result<Ring> {
        self.0.sampled(bytes).map(Ring)
    }

    pub fn write_to(&self, ring: &Ring) -> io::Result<()> {
        // SAFETY: both descriptors are open, and the request takes a descriptor, not a pointer.
        checked(unsafe { libc::ioctl(self.0.as_raw_fd(), SET_OUTPUT, ring.0.as_raw_fd()) }.into())
    }
}

pub struct Ring(Sampler);

impl Ring {
    /// Appends whole records, up to about `limit` bytes, so that a busy CPU cannot keep the reader here.
    pub fn drain(&mut self, records: &mut Vec<u8>, limit: usize) {
        let end = records.len() + limit;
        while let Some(record) = (records.len() < end).then(|| self.0.next_record()).flatten() {
            let header =
                u64::from(record.ty()) | u64::from(record.misc()) << 32 | (record.len() as u64 + 8) << 48;
            records.extend(header.to_le_bytes());
            record.data().iter().for_each(|part| records.extend_from_slice(part));
        }
    }
}

/// Lets a thread wait for rings without holding them. They must outlive it.
pub struct Alarm(Vec<libc::pollfd>);

impl Alarm {
    pub fn of(rings: &[Ring]) -> Self {
        Self(
            rings
                .iter()
                .map(|ring| libc::pollfd { fd: ring.0.as_raw_fd(), events: libc::POLLIN, revents: 0 })
                .collect(),
        )
    }

    /// Says whether a ring is filling up.
    pub fn wait(&mut self, timeout: Duration) -> bool {
        // SAFETY: the pointer and the length are those of one live vector.
        unsafe { libc::poll(self.0.as_mut_ptr(), self.0.len() as libc::nfds_t, timeout.as_millis() as i32) };
        self.0.iter().any(|ring| ring.revents & libc::POLLIN != 0)
    }
}

/// The node of the page at each address. Without target nodes, `move_pages` moves nothing.
pub fn page_nodes(pid: u32, addresses: &[u64]) -> io::Result<Vec<Option<u32>>> {
    let pages = Vec::from_iter(addresses.iter().map(|&address| address as usize));
    let mut status = vec![-1; pages.len()];
    let no_targets = std::ptr::null::<libc::c_int>();
    // SAFETY: the kernel reads `pages` and writes `status`, each for the given length.
    checked(unsafe {
        libc::syscall(
            libc::SYS_move_pages,
            pid,
            pages.len(),
            pages.as_ptr(),
            no_targets,
            status.as_mut_ptr(),
            0,
        )
    })?;
    Ok(status.into_iter().map(|node: libc::c_int| node.try_into().ok()).collect())
}

pub fn open_without_waiting(path: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY).open(path)
}

/// Gives the number of bytes read, which is 0 after an error.
pub fn read_at(file: &File, offset: u64, bytes: &mut [u8]) -> usize {
    file.read_at(bytes, offset).unwrap_or(0)
}

pub fn inode(about: &Metadata) -> u64 {
    about.ino()
}

/// Raises this process's limit on open files as far as it may.
pub fn allow_many_files() {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: both calls get a pointer to one live `rlimit`.
    unsafe {
        if libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) == 0 {
            libc::setrlimit(libc::RLIMIT_NOFILE, &libc::rlimit { rlim_cur: limit.rlim_max, ..limit });
        }
    }
}

/// Whether this process ignores the signal, as it does under `nohup`.
pub fn is_ignored(signal: i32) -> bool {
    // SAFETY: `sigaction` is plain integers, and without a new action the call only fills in the old one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Sends SIGTERM, unless the child has ended.
pub fn ask_to_end(child: &mut Child) {
    if matches!(child.try_wait(), Ok(None)) {
        // SAFETY: it takes only numbers. The id is still the child's, since nobody has reaped it.
        unsafe { libc::kill(child.id() as libc::pid_t, libc::SIGTERM) };
    }
}

/// Of the calling thread: its id, and its CPU.
pub fn whereabouts() -> (u32, u32) {
    // SAFETY: neither takes an argument.
    unsafe { (libc::syscall(libc::SYS_gettid) as u32, libc::sched_getcpu() as u32) }
}

pub fn page_bytes() -> u64 {
    // SAFETY: it takes only a number.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as u64 }
}

/// Of this process, or of the calling thread.
pub fn cpu_time(whole_process: bool) -> Option<Duration> {
    let clock = if whole_process { libc::CLOCK_PROCESS_CPUTIME_ID } else { libc::CLOCK_THREAD_CPUTIME_ID };
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it gets a pointer to one live `timespec`.
    checked(unsafe { libc::clock_gettime(clock, &mut time) }.into()).ok()?;
    Some(Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

fn checked(result: libc::c_long) -> io::Result<()> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// The records of `/dev/kmsg`, as far as they may be read. A plain read would wait for the next one.
pub fn log(path: &Path) -> Vec<String> {
    let opened = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path);
    // Each read needs room for a whole record, and the last one ends in an error.
    let lines = opened.map(|file| io::BufRead::lines(io::BufReader::with_capacity(1 << 16, file)));
    lines.into_iter().flatten().map_while(Result::ok).collect()
}
