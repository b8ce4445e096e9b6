//! An engine's structures as rows of blocks with pointers between them, all read from the device's bytes.

mod block;
mod reading;
mod redo_log;

use crate::nvm::{Address, Area, Moment};
use crate::structures::{INODES, MASTER_RECORD, MOST_FILES, REDO_HEAD, UNDO_HEAD, wal};
use crate::views::StructureRow;
use block::Block;
use numalab_base::Order;
use reading::Reader;
use std::collections::BTreeMap;

type Blocks = BTreeMap<Address, Block>;

const WAL_INODE: Address = INODES + 8 * wal::INODE;

/// One row or more for each of `areas`: a row for each level of a tree, and for each file.
pub fn rows(moment: &Moment, areas: &[Area]) -> Vec<StructureRow> {
    let blocks = read_blocks(moment, areas);
    let (reached, memtables) = (reached_on_device(&blocks), memtable_numbers(&blocks));
    let mut rows: BTreeMap<(usize, usize), Vec<&Block>> = BTreeMap::new();
    for block in blocks.values() {
        let (area, row) = row_of(block, &blocks, areas);
        let position = areas.iter().position(|&listed| listed == area);
        rows.entry((position.unwrap_or(areas.len() - 1), row)).or_default().push(block);
    }
    for position in 0..areas.len() {
        if rows.range((position, 0)..(position + 1, 0)).next().is_none() {
            rows.insert((position, 0), Vec::new());
        }
    }
    let view = |((position, _), mut row): ((usize, usize), Vec<&Block>)| {
        let area = areas[position];
        row.order_by_key(|block| place_in_row(block, &blocks, &memtables));
        let view = |block: &&Block| block.view(moment, reached.get(&block.address()).copied().unwrap_or(0));
        StructureRow {
            name: area.name(),
            traffic: area.traffic().name(),
            volatile: !area.is_trusted(),
            sequential: is_sequential(area),
            blocks: row.iter().map(view).collect(),
        }
    };
    rows.into_iter().map(view).collect()
}

fn is_sequential(area: Area) -> bool {
    matches!(area, Area::LogBuffer | Area::Wal | Area::Checkpoint | Area::Runs | Area::Redo)
}

/// The words of the root block that the engine uses, and all that it has allocated.
fn read_blocks(moment: &Moment, areas: &[Area]) -> Blocks {
    let (durable, heap) = (moment.survivors(|_| false), &moment.heap);
    let readers = [&moment.memory, &durable].map(|memory| Reader { memory, heap });
    let is_set = |word: &Address| readers.iter().any(|reader| reader.memory.word(*word) != 0);
    let words = [
        (Area::Root, MASTER_RECORD),
        (Area::Undo, UNDO_HEAD),
        (Area::Wal, WAL_INODE),
        (Area::Redo, REDO_HEAD),
    ]
    .into_iter()
    .filter_map(|(area, word)| areas.contains(&area).then_some(word))
    .chain((0..MOST_FILES).map(|inode| INODES + 8 * inode).filter(is_set))
    .map(|word| (Area::Root, vec![word], 8));
    let allocated = heap.blocks().filter_map(|(address, area, bytes)| match area {
        Area::Root | Area::FileTable => None,
        _ if is_sequential(area) || area == Area::Filters => {
            heap.streams.get(&address).map(|(pages, length)| (area, pages.clone(), *length))
        }
        _ => Some((area, vec![address], bytes)),
    });
    words
        .chain(allocated)
        .map(|(area, pages, bytes)| (pages[0], Block::read(&readers, area, pages, bytes)))
        .collect()
}

/// For each block that the device's own pointers lead to from the root block, how many of its bytes count.
fn reached_on_device(blocks: &Blocks) -> BTreeMap<Address, usize> {
    let roots = blocks.values().filter(|block| block.area == Area::Root);
    let mut next: Vec<(Address, usize)> = roots.map(|root| (root.address(), usize::MAX)).collect();
    let mut reached = BTreeMap::new();
    while let Some((address, extent)) = next.pop() {
        if let Some(block) = blocks.get(&address).filter(|_| reached.insert(address, extent).is_none()) {
            let counted = block.durable.items.iter().filter(|item| item.is_counted);
            next.extend(counted.filter_map(|item| Some((item.target?, item.extent))));
        }
    }
    reached
}

/// The memtable that each block belongs to, oldest first, so that their trees stand side by side.
fn memtable_numbers(blocks: &Blocks) -> BTreeMap<Address, usize> {
    let manifest = blocks.get(&MASTER_RECORD).and_then(|master| blocks.get(&master.targets().next()?));
    let listed = manifest.filter(|block| block.area == Area::Manifest).into_iter().flat_map(Block::targets);
    let all = blocks.values().filter(|block| block.area == Area::Tables).map(Block::address);
    let mut numbers = BTreeMap::new();
    let mut number = 0;
    for head in listed.chain(all) {
        number += usize::from(!numbers.contains_key(&head));
        let mut next = vec![head];
        while let Some(address) = next.pop() {
            if let Some(block) = blocks.get(&address).filter(|_| !numbers.contains_key(&address)) {
                numbers.insert(address, number);
                next.extend(block.seen.items.iter().filter_map(|item| item.target));
            }
        }
    }
    numbers
}

/// The area in whose rows a block is drawn, and a number that orders those rows.
fn row_of(block: &Block, blocks: &Blocks, areas: &[Area]) -> (Area, usize) {
    match (block.area, block.address()) {
        (Area::Root, MASTER_RECORD) | (Area::Manifest, _) => (Area::Root, 0),
        (Area::Root, UNDO_HEAD) | (Area::Undo, _) => (Area::Undo, 0),
        (Area::Root, REDO_HEAD) | (Area::Redo, _) => (Area::Redo, 0),
        (Area::Root, WAL_INODE) | (Area::Wal, _) => (Area::Wal, 0),
        (Area::Tables | Area::Filters, _) => (Area::Tables, 0),
        // The engines that have files list those other than the log last.
        (Area::Root, inode) => (areas[areas.len() - 1], 2 * inode),
        (area @ (Area::Checkpoint | Area::Runs), file) => {
            let inodes = || blocks.range(INODES..INODES + 8 * MOST_FILES);
            let named = |(&inode, word): (&Address, &Block)| {
                // While an inode changes files, the old file has a row of its own above the new one's.
                Some(2 * inode - word.targets().position(|target| target == file)?)
            };
            (area, inodes().find_map(named).unwrap_or(usize::MAX - file))
        }
        (area, _) => (area, usize::from(u8::MAX - block.level)),
    }
}

/// Left to right: a pointer from the root block, then by memtable and by key. The undo log goes from its head on.
fn place_in_row(block: &Block, blocks: &Blocks, memtables: &BTreeMap<Address, usize>) -> (usize, u64) {
    let memtable = memtables.get(&block.address()).or(memtables.values().max()).copied().unwrap_or(1);
    match block.area {
        Area::Root => (0, 0),
        Area::Filters => (memtable, 1),
        Area::Undo => {
            let earlier = |record: &&Block| blocks.get(&record.seen.items.get(1)?.target?);
            (1, u64::MAX - std::iter::successors(Some(block), earlier).take(blocks.len()).count() as u64)
        }
        _ => (memtable, block.seen.items.first().and_then(|item| item.key).unwrap_or(0)),
    }
}
