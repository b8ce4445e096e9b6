//! Cuts the data section into records, unpacking compressed ones and stepping over payloads.

use super::Records;
use super::bytes::Bytes;
use super::recording::Recording;
use super::spe::Chunk;
use crate::file::{CHUNK_BYTES, File, Queue};
use crate::zstd::{Damaged, Unpacker};
use numalab_base::Result;
use std::ops::Range;

const TRACING_DATA: u32 = 66;
const AUXTRACE: u32 = 71;
const COMPRESSED: u32 = 81;
const COMPRESSED2: u32 = 83;
/// What a step of the unpacker counts for in a slice, so that even empty blocks use it up.
const UNPACK_STEP_BYTES: usize = 16 << 10;

pub struct Record<'a> {
    pub kind: u32,
    pub misc: u16,
    pub body: &'a [u8],
}

pub struct Stream {
    /// What has not been read from the file yet.
    unread: Range<u64>,
    stored: Queue,
    unpacker: Unpacker,
    unpacked: Queue,
    /// The records have been read, and only Arm SPE's packets are left.
    has_ended: bool,
    /// Of those packets: the bytes in all, and those that have been decoded.
    packet_bytes: [u64; 2],
}

impl Records for Stream {
    fn advance(&mut self, file: &mut File, recording: &mut Recording) -> Result<bool> {
        self.has_ended = self.has_ended || !self.read_records(file, recording)?;
        Ok(!self.has_ended || self.read_packets(file, recording)?)
    }

    fn progress(&self, _: &File) -> f64 {
        let [all, decoded] = self.packet_bytes;
        (self.offset().saturating_sub(all) + decoded) as f64 / self.unread.end.max(1) as f64
    }
}

impl Stream {
    pub fn new(data: Range<u64>) -> Self {
        let (stored, unpacker, unpacked) = Default::default();
        Self { unread: data, stored, unpacker, unpacked, has_ended: false, packet_bytes: [0; 2] }
    }

    /// Says whether there are more.
    fn read_packets(&mut self, file: &mut File, recording: &mut Recording) -> Result<bool> {
        let Some(mut chunk) = recording.spe.chunks.pop_front() else { return Ok(false) };
        let length = (chunk.bytes.end - chunk.bytes.start).min(CHUNK_BYTES as u64);
        recording.add_packets(&chunk, &file.read(chunk.bytes.start, length as usize)?)?;
        chunk.bytes.start += length;
        self.packet_bytes[1] += length;
        if !chunk.bytes.is_empty() {
            recording.spe.chunks.push_front(chunk);
        }
        Ok(true)
    }

    /// Says whether there are more.
    fn read_records(&mut self, file: &mut File, recording: &mut Recording) -> Result<bool> {
        let mut work = 0;
        while work < CHUNK_BYTES {
            let Ok(unpacked) = next_record(&mut self.unpacked) else { return Ok(self.give_up(recording)) };
            if let Some(record) = unpacked {
                work += 8 + record.body.len();
                recording.add(&record)?;
                continue;
            }
            match self.unpacker.pull(&mut self.unpacked) {
                Ok(true) => work += UNPACK_STEP_BYTES,
                Ok(false) => match self.next_stored(file, recording)? {
                    Some(bytes) => work += bytes,
                    None if self.unpacker.close() => {}
                    None => {
                        let leftovers = self.stored.waiting().len() + self.unpacked.waiting().len();
                        recording.cut_off |= leftovers > 0 || self.unpacker.has_leftovers();
                        return Ok(false);
                    }
                },
                Err(Damaged) => return Ok(self.give_up(recording)),
            }
        }
        Ok(true)
    }

    fn offset(&self) -> u64 {
        self.unread.start - self.stored.waiting().len() as u64
    }

    fn give_up(&self, recording: &mut Recording) -> bool {
        recording.damaged_at.get_or_insert(self.offset());
        false
    }

    /// Handles one record of the file itself, or reads on. Gives the work done, or `None` at the end.
    fn next_stored(&mut self, file: &mut File, recording: &mut Recording) -> Result<Option<usize>> {
        let record = match next_record(&mut self.stored) {
            Ok(Some(record)) => record,
            Ok(None) => {
                let length = (self.unread.end - self.unread.start).min(CHUNK_BYTES as u64);
                file.read_onto(self.unread.start, length as usize, &mut self.stored)?;
                self.unread.start += length;
                return Ok((length > 0).then_some(length as usize / 8));
            }
            Err(Damaged) => {
                self.give_up(recording);
                return Ok(None);
            }
        };
        let (mut body, work) = (Bytes(record.body), 8 + record.body.len());
        // Two kinds are followed by a payload that their size leaves out.
        let (mut payload, mut packets) = (0, None);
        match record.kind {
            COMPRESSED => self.unpacker.push(record.body),
            COMPRESSED2 => self.unpacker.push(body.u64().and_then(|n| body.take(n)).unwrap_or(record.body)),
            TRACING_DATA => payload = u64::from(body.u32().unwrap_or(0)).next_multiple_of(8),
            AUXTRACE => {
                (payload, recording.has_aux_data) = (body.u64().unwrap_or(0), true);
                let ids = body.skip(16).and_then(|mut ids| Some([ids.u32()?, ids.u32()?, ids.u32()?]));
                packets = ids.filter(|_| recording.spe.is_announced);
            }
            _ => recording.add(&record)?,
        }
        if let Some([queue, tid, cpu]) = packets {
            let bytes = self.offset()..self.offset().saturating_add(payload).min(self.unread.end);
            self.packet_bytes[0] += bytes.end - bytes.start;
            recording.spe.chunks.push_back(Chunk { bytes, queue, tid, cpu });
        }
        payload -= self.stored.take(usize::try_from(payload).unwrap_or(usize::MAX)).len() as u64;
        recording.cut_off |= payload > self.unread.end - self.unread.start;
        self.unread.start = self.unread.start.saturating_add(payload).min(self.unread.end);
        Ok(Some(work))
    }
}

/// `None` until a whole record is waiting.
fn next_record(queue: &mut Queue) -> std::result::Result<Option<Record<'_>>, Damaged> {
    let Some(header) = Bytes(queue.waiting()).u64() else { return Ok(None) };
    let (kind, misc, size) = (header as u32, (header >> 32) as u16, (header >> 48) as usize);
    // Kinds are small numbers, so anything else means that we have lost the framing.
    if size < 8 || !(1..256).contains(&kind) {
        return Err(Damaged);
    }
    Ok((size <= queue.waiting().len()).then(|| Record { kind, misc, body: &queue.take(size)[8..] }))
}
