//! An engine's structures in words, read from the device's bytes: as the CPU sees them, and as they would survive.

use crate::engines::{DIRECTORY, PAGES};
use crate::nvm::{Action, Address, Area, LINE, Memory, Moment, PAGE, State};
use crate::statement::in_words;
use crate::structures::patch::{FIELD_BYTES, HEADER_BYTES, Patch, TUPLE_BYTES};
use crate::structures::table::{self, INDEX, OF_A_FIELD, RECORD_BYTES};
use crate::structures::tree::Shape;
use crate::structures::{INODES, MASTER_RECORD, MOST_FILES, UNDO_HEAD, word_at};
use crate::views::BlockView;
use itertools::Itertools;
use numalab_base::prose;

/// What the bytes say, and how many of them say it.
type Reading = (String, usize);

pub fn blocks(moment: &Moment) -> Vec<(Area, BlockView)> {
    let durable = moment.survivors(|_| false);
    let has = |area: Area| moment.heap.bytes[area as usize] > 0;
    let uses_files = has(Area::Checkpoint) || has(Area::Runs);
    let words = [
        (MASTER_RECORD, 8, !uses_files),
        (UNDO_HEAD, 8, has(Area::Index)),
        (INODES, 8 * MOST_FILES, uses_files),
    ];
    let words = words
        .into_iter()
        .filter(|(.., is_used)| *is_used)
        .map(|(address, bytes, _)| (Area::Root, vec![address], bytes));
    let others = moment.heap.blocks().filter_map(|(address, area, bytes)| match area {
        Area::Root | Area::FileTable => None,
        Area::LogBuffer | Area::Wal | Area::Checkpoint | Area::Runs | Area::Filters => {
            moment.heap.streams.get(&address).map(|(pages, length)| (area, pages.clone(), *length))
        }
        _ => Some((area, vec![address], bytes)),
    });
    words
        .chain(others)
        .map(|(area, pages, length)| (area, block(moment, &durable, area, &pages, length)))
        .collect()
}

fn block(moment: &Moment, durable: &Memory, area: Area, pages: &[Address], length: usize) -> BlockView {
    let read = |memory: &Memory| {
        let bytes: Vec<u8> =
            pages.iter().flat_map(|&page| memory.bytes(page, length.min(PAGE))).take(length).collect();
        reading(area, pages[0], &bytes).unwrap_or(("nothing whole".into(), LINE))
    };
    let ((text, used), (durable_text, _)) = (read(&moment.memory), read(durable));
    let lines =
        || (0..used.div_ceil(LINE)).map(|line| pages[line * LINE / PAGE] / LINE + line % (PAGE / LINE));
    let letter =
        |line: usize| match moment.unsafe_lines.iter().find(|one| one.line == line).map(|one| one.state) {
            Some(State::Dirty) => 'd',
            Some(State::Flushing) => 'f',
            _ => 's',
        };
    let touched = match &moment.action {
        Action::Store(range) | Action::Flush(range) | Action::NoFlush(range) => {
            pages.iter().any(|&page| (page..page + length.min(PAGE)).contains(&range.start))
        }
        _ => false,
    };
    let durable_text = Some(durable_text).filter(|durable| *durable != text && area.is_trusted());
    BlockView {
        line: (pages[0] / LINE) as u32,
        text,
        durable_text,
        lines: lines().map(letter).collect(),
        touched,
    }
}

fn pointer(word: u64) -> String {
    if word == 0 { "none".into() } else { format!("@{}", word / LINE as u64) }
}

fn keyed(patch: &Patch) -> String {
    format!("{} {}", patch.key, in_words(patch))
}

fn reading(area: Area, address: Address, bytes: &[u8]) -> Option<Reading> {
    let word = |index: usize| word_at(bytes, 8 * index);
    Some(match area {
        Area::Root if address == MASTER_RECORD => (format!("master record → {}", pointer(word(0))), 8),
        Area::Root if address == UNDO_HEAD => (format!("undo log → {}", pointer(word(0))), 8),
        Area::Root | Area::FileTable => {
            let files = (0..MOST_FILES).filter(|&inode| word(inode) != 0).collect_vec();
            let file = |&inode: &usize| {
                format!(
                    "{} has {}",
                    pointer((word(inode) >> 32) * PAGE as u64),
                    prose::counted((word(inode) as u32).into(), "byte")
                )
            };
            (
                format!("files: {}", files.iter().map(file).join(", ")),
                8 * files.last().map_or(1, |last| last + 1),
            )
        }
        Area::HeapTuples | Area::Memtable | Area::Tuples | Area::Entries => {
            Patch::decode(bytes).map(|patch| (keyed(&patch), patch.size()))?
        }
        Area::HeapIndex | Area::Index => node(&INDEX, bytes)?,
        Area::Directory => node(&DIRECTORY, bytes)?,
        Area::DirtyBranches | Area::DirtyLeaves | Area::FileBranches | Area::FileLeaves => {
            node(&PAGES, bytes)?
        }
        Area::LogBuffer | Area::Wal => {
            let record = |pair: &[Patch]| {
                let before = pair
                    .get(1)
                    .filter(|before| before.key != 0)
                    .map(|before| format!(" (was {})", in_words(before)));
                keyed(&pair[0]) + &before.unwrap_or_default()
            };
            (
                Some(Patch::decode_all(bytes).chunks(2).map(record).join("; "))
                    .filter(|text| !text.is_empty())?,
                bytes.len(),
            )
        }
        Area::Checkpoint | Area::Runs => (
            Some(Patch::decode_all(bytes).iter().map(keyed).join("; ")).filter(|text| !text.is_empty())?,
            bytes.len(),
        ),
        Area::Filters => {
            (format!("{} bits set", bytes.iter().map(|byte| byte.count_ones()).sum::<u32>()), bytes.len())
        }
        Area::Undo => (undo_record(bytes)?, table::record_size(word(1)).min(bytes.len())),
        Area::Manifest => (
            format!(
                "memtables {}",
                (1..=word(0).min(63) as usize).map(|index| pointer(word(index))).join(" ")
            ),
            8 + 8 * word(0).min(63) as usize,
        ),
        Area::Tables => (format!("root → {}", pointer(word(0))), 16),
    })
}

fn node(shape: &Shape, bytes: &[u8]) -> Option<Reading> {
    let (level, count) = shape.header(word_at(bytes, 0))?;
    let entry = |index: usize| {
        let at = shape.entry(0, level, index);
        match level == 0 && shape.value_bytes == TUPLE_BYTES {
            true => keyed(&Patch::tuple(word_at(bytes, at), bytes[at + 8..][..TUPLE_BYTES].to_vec())),
            false => format!(
                "{}{}→{}",
                if level > 0 { "≥" } else { "" },
                word_at(bytes, at),
                pointer(word_at(bytes, at + 8))
            ),
        }
    };
    let text =
        (0..count).map(entry).join(if shape.value_bytes == TUPLE_BYTES && level == 0 { "; " } else { " " });
    Some((if count == 0 { "empty".into() } else { text }, shape.entry(0, level, count)))
}

fn undo_record(bytes: &[u8]) -> Option<String> {
    let (second, old) = (Some(word_at(bytes, 8)).filter(|word| *word != 0)?, pointer(word_at(bytes, 16)));
    if second & OF_A_FIELD == 0 {
        return Some(format!("key {second} pointed to {old}"));
    }
    let field =
        ((second ^ OF_A_FIELD).checked_sub(HEADER_BYTES as u64)? / FIELD_BYTES as u64).min(9) as usize;
    Some(format!(
        "{old} held {}",
        in_words(&Patch::field(0, field, bytes.get(RECORD_BYTES..RECORD_BYTES + FIELD_BYTES)?.to_vec()))
    ))
}
