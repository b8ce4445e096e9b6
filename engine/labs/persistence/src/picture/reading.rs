//! What the bytes of one block say: its tuples, keys, records and pointers.

use crate::engines::{DIRECTORY, PAGES};
use crate::nvm::{Address, Area, Heap, Memory, PAGE};
use crate::statement::in_words;
use crate::structures::patch::{FIELD_BYTES, FIELDS, HEADER_BYTES, Patch, TUPLE_BYTES};
use crate::structures::redo_log::Link;
use crate::structures::table::{INDEX, OF_A_FIELD, RECORD_BYTES, record_size};
use crate::structures::tree::Shape;
use crate::structures::{MASTER_RECORD, REDO_HEAD, UNDO_HEAD, word_at};
use numalab_base::prose;
use std::ops::Range;

/// One tuple, key, record or pointer.
#[derive(Debug, Clone, PartialEq)]
pub struct Item {
    /// Within its block.
    pub bytes: Range<usize>,
    pub text: String,
    pub key: Option<u64>,
    pub target: Option<Address>,
    /// How many bytes of the target count. Only a file's length limits that.
    pub extent: usize,
    /// False for an entry that lies in its node before the node's header counts it, and for what recovery would not redo.
    pub is_counted: bool,
}

impl Item {
    pub fn new(bytes: Range<usize>, text: impl Into<String>) -> Self {
        Self { bytes, text: text.into(), key: None, target: None, extent: usize::MAX, is_counted: true }
    }

    fn of_patch(bytes: Range<usize>, patch: &Patch) -> Self {
        Self { key: Some(patch.key), ..Self::new(bytes, format!("{} {}", patch.key, in_words(patch))) }
    }

    /// Stale bytes may point anywhere, and are cut to an address that no block has.
    fn pointing(self, word: u64) -> Self {
        Self { target: (word != 0).then_some(word.min(u32::MAX.into()) as Address), ..self }
    }
}

/// Reads blocks from one version of memory: the CPU's or the device's.
pub struct Reader<'a> {
    pub memory: &'a Memory,
    pub heap: &'a Heap,
}

fn shape_of(area: Area) -> Option<Shape> {
    match area {
        Area::HeapIndex | Area::Index => Some(INDEX),
        Area::Directory => Some(DIRECTORY),
        Area::DirtyBranches | Area::DirtyLeaves | Area::FileBranches | Area::FileLeaves => Some(PAGES),
        _ => None,
    }
}

impl Reader<'_> {
    /// A tree node's height above the leaves.
    pub fn level(&self, area: Area, address: Address) -> Option<u8> {
        Some(shape_of(area)?.header(self.memory.word(address))?.0)
    }

    /// Empty if the bytes make no sense, as before they have been written.
    pub fn items(&self, area: Area, address: Address, bytes: &[u8]) -> Vec<Item> {
        let word = |index: usize| word_at(bytes, 8 * index);
        let pointer = |index: usize, text| Item::new(8 * index..8 * index + 8, text).pointing(word(index));
        match area {
            Area::Root if address == MASTER_RECORD => vec![pointer(0, "master record")],
            Area::Root if address == UNDO_HEAD => {
                vec![pointer(0, if word(0) == 0 { "head: none" } else { "head" })]
            }
            Area::Root if address == REDO_HEAD => {
                vec![Item::new(0..8, "head").pointing(Link::decode(word(0)).group as u64)]
            }
            Area::Root => vec![file_length(word(0))],
            Area::HeapTuples | Area::Memtable | Area::Tuples | Area::Entries => {
                Patch::decode(bytes).iter().map(|patch| Item::of_patch(0..patch.size(), patch)).collect()
            }
            Area::LogBuffer | Area::Wal => with_rest(log_records(bytes), bytes, "incomplete"),
            Area::Checkpoint => with_rest(tuples(bytes), bytes, "incomplete"),
            Area::Runs => with_rest(tuples(bytes), bytes, "…"),
            Area::Filters => with_rest(Vec::new(), bytes, "Bloom filter"),
            Area::Undo => self.undo_record(bytes).unwrap_or_default(),
            Area::Manifest => {
                let count = word(0).min(bytes.len() as u64 / 8 - 1) as usize;
                (1..=count)
                    .map(|index| pointer(index, if index < count { "frozen" } else { "open" }))
                    .collect()
            }
            Area::Tables => {
                // Until the memtable is frozen, its second word holds whatever was there before.
                let is_filter = |page: Address| self.heap.area_in_use(page) == Some(Area::Filters);
                let filter = Some(pointer(1, "filter")).filter(|item| item.target.is_some_and(is_filter));
                (word(0) != 0).then(|| pointer(0, "index")).into_iter().chain(filter).collect()
            }
            _ => shape_of(area).and_then(|shape| self.node(area, &shape, bytes)).unwrap_or_default(),
        }
    }

    fn node(&self, area: Area, shape: &Shape, bytes: &[u8]) -> Option<Vec<Item>> {
        let (level, count) = shape.header(word_at(bytes, 0))?;
        let entry = |index: usize| {
            let range = shape.entry(0, level, index)..shape.entry(0, level, index + 1);
            let (key, value) = (word_at(bytes, range.start), range.start + 8);
            if level == 0 && shape.value_bytes == TUPLE_BYTES {
                return Item::of_patch(range, &Patch::tuple(key, bytes[value..][..TUPLE_BYTES].to_vec()));
            }
            let text = if level > 0 { format!("≥ {key}") } else { key.to_string() };
            Item { key: Some(key), ..Item::new(range, text).pointing(word_at(bytes, value)) }
        };
        let mut items: Vec<Item> = (0..count).map(entry).collect();
        if area == Area::DirtyBranches {
            // A sync frees the children before their parent, and their pages may be in other use by now.
            for index in 0..count {
                let from = items[index].key.filter(|_| index > 0).unwrap_or(0);
                let keys = from..items.get(index + 1).and_then(|next| next.key).unwrap_or(u64::MAX);
                items[index].target.take_if(|child| !self.is_child(shape, *child, level, &keys));
            }
        }
        if area == Area::Index && level == 0 && count < shape.capacity(0) {
            // A durable leaf takes a new entry first, and counts it only once that has arrived.
            let next = entry(count);
            let is_new = items.iter().all(|item| item.key != next.key);
            if is_new && next.target.is_some_and(|tuple| Some(self.memory.word(tuple)) == next.key) {
                items.push(Item { is_counted: false, ..next });
            }
        }
        Some(if items.is_empty() { vec![Item::new(0..8, "no keys")] } else { items })
    }

    fn is_child(&self, shape: &Shape, node: Address, parent_level: u8, keys: &Range<u64>) -> bool {
        shape.header(self.memory.word(node)).is_some_and(|(level, count)| {
            let first_key = self.memory.word(shape.entry(node, level, 0));
            level.checked_add(1) == Some(parent_level) && (count == 0 || keys.contains(&first_key))
        })
    }

    /// What the record undoes, and its link to the record before.
    fn undo_record(&self, bytes: &[u8]) -> Option<Vec<Item>> {
        let (before, second, old) = (word_at(bytes, 0), word_at(bytes, 8), word_at(bytes, 16));
        let change = Item::new(8..record_size(second), "").pointing(old);
        let text = match second {
            0 => return None,
            key if key & OF_A_FIELD == 0 && old == 0 => format!("{key} had no entry"),
            key if key & OF_A_FIELD == 0 => format!("old {key}"),
            offset => {
                let field = (offset ^ OF_A_FIELD).checked_sub(HEADER_BYTES as u64)? / FIELD_BYTES as u64;
                let value = bytes.get(RECORD_BYTES..RECORD_BYTES + FIELD_BYTES)?.to_vec();
                let patch = Patch::field(0, field.min(FIELDS as u64 - 1) as usize, value);
                format!("{} was {}", self.memory.word(change.target?), in_words(&patch))
            }
        };
        let link = (before != 0).then(|| Item::new(0..8, "next").pointing(before));
        Some([Item { text, ..change }].into_iter().chain(link).collect())
    }
}

fn file_length(word: u64) -> Item {
    let length = word as u32;
    let item = Item::new(0..8, prose::counted(length.into(), "byte")).pointing((word >> 32) * PAGE as u64);
    Item { extent: length as usize, ..item }
}

/// Each patch of a file, with its place.
fn patches(bytes: &[u8]) -> Vec<(Range<usize>, Patch)> {
    let mut end = 0;
    let placed = |patch: Patch| {
        end += patch.size();
        (end - patch.size()..end, patch)
    };
    Patch::decode_all(bytes).into_iter().map(placed).collect()
}

fn tuples(bytes: &[u8]) -> Vec<Item> {
    patches(bytes).into_iter().map(|(range, patch)| Item::of_patch(range, &patch)).collect()
}

fn log_records(bytes: &[u8]) -> Vec<Item> {
    let record = |[(first, change), (second, before)]: &[(Range<usize>, Patch); 2]| {
        let item = Item::of_patch(first.start..second.end, change);
        match before.key {
            0 => item,
            _ => Item { text: format!("{} (was {})", item.text, in_words(before)), ..item },
        }
    };
    patches(bytes).as_chunks().0.iter().map(record).collect()
}

/// Adds one item for whatever has been written after the others.
fn with_rest(mut items: Vec<Item>, bytes: &[u8], text: &str) -> Vec<Item> {
    let end = items.last().map_or(0, |item| item.bytes.end);
    if bytes[end..].iter().any(|&byte| byte != 0) {
        items.push(Item::new(end..bytes.len(), text));
    }
    items
}
